//! Numbers as people and spreadsheets spell them.

use std::ops::Range;

use crate::io::Decimal;

/// How R, spreadsheets, databases and Microsoft's C library write a value that is not there.
const MISSING: [&str; 8] = ["", "NA", "N/A", "#N/A", "<NA>", "null", "None", "-nan(ind)"];

/// What may stand between thousands, besides the mark that is not the decimal one.
const GAPS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '\u{2019}'];

pub fn is_missing(field: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(field))
}

/// A field's value, or NaN if it says that it has none.
#[inline]
pub fn parse(field: &str, decimal: Decimal) -> Option<f64> {
    let plain = if decimal == Decimal::Point { fast_float2::parse(field).ok() } else { parse_swapped(field) };
    plain.or_else(|| is_missing(field).then_some(f64::NAN)).or_else(|| parse_local(field, decimal))
}

/// Swapping the two marks makes a comma decimal, and a point a fault.
fn parse_swapped(field: &str) -> Option<f64> {
    let mut buffer = [0; 32];
    buffer.get_mut(..field.len())?.copy_from_slice(field.as_bytes());
    let swapped = buffer.map(|byte| if byte | 2 == b'.' { byte ^ 2 } else { byte });
    fast_float2::parse(&swapped[..field.len()]).ok()
}

/// The value of a field like `-12.345`, with at most 8 digits on either side of the mark and 15 in all.
///
/// The digits and a power of ten are then exact in `f64`, so their quotient is rounded as [`parse`] rounds. This
/// takes the digits eight at a time, with no loop whose end would be mispredicted. No digit may follow the field.
#[inline(always)]
pub fn parse_short(text: &[u8], field: Range<usize>, decimal: Decimal) -> Option<f64> {
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    const POWERS: [f64; 9] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8];
    let (bytes, length) = (text.get(field.start..)?.first_chunk::<18>()?, field.end - field.start);
    let digits_at = |at: usize| Some(u64::from_le_bytes(*bytes[at..].first_chunk()?) ^ (0x30 * EACH_BYTE));
    let above_nine = |digits: u64| (digits.wrapping_add(0x76 * EACH_BYTE) | digits) & (0x80 * EACH_BYTE);
    let first = |digits: u64, count: usize| digits.unbounded_shl(64 - 8 * count as u32);

    let sign = usize::from(bytes[0] == b'-');
    let whole = digits_at(sign)?;
    let whole_digits = above_nine(whole).trailing_zeros() as usize / 8;
    let mark = sign + whole_digits;
    let places = length.saturating_sub(mark + 1);
    let is_marked = bytes[mark] == if decimal == Decimal::Point { b'.' } else { b',' };
    if whole_digits == 0 || places > 8 || whole_digits + places > 15 || (!is_marked && mark != length) {
        return None;
    }
    let (whole, fraction) = (first(whole, whole_digits), first(digits_at(mark + 1)?, places));
    let scaled = if whole_digits + places <= 8 {
        join_digits(whole >> (8 * places) | fraction)
    } else {
        join_digits(whole) * POWERS[places] + join_digits(fraction)
    };
    let value = scaled / POWERS[places];
    (above_nine(fraction) == 0).then_some(f64::from_bits(value.to_bits() | (sign as u64) << 63))
}

/// The number that eight digits spell, given one in each byte with the first lowest.
#[inline(always)]
fn join_digits(digits: u64) -> f64 {
    let twos = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as i64 as f64
}

/// Takes a decimal comma, marks between thousands, and a typographic minus.
fn parse_local(field: &str, decimal: Decimal) -> Option<f64> {
    let (mark, other) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let unsigned = field.strip_prefix(['-', '\u{2212}']);
    let negative = unsigned.is_some();
    let unsigned = unsigned.or(field.strip_prefix('+')).unwrap_or(field);
    let is_gap = |letter: char| letter == other || GAPS.contains(&letter);
    let (whole, fraction) = unsigned.split_once(mark).unwrap_or((unsigned, ""));
    if unsigned.starts_with(['-', '+']) || fraction.contains(is_gap) {
        return None;
    } else if whole.contains(is_gap) {
        let mut groups = whole.split(is_gap).map(|group| (group, group.bytes().all(|byte| byte.is_ascii_digit())));
        let leads = |(group, digits): (&str, bool)| digits && (1..=3).contains(&group.len()) && !group.starts_with('0');
        if !groups.next().is_some_and(leads) || !groups.all(|(group, digits)| digits && group.len() == 3) {
            return None;
        }
    }
    let (mut plain, mut length) = ([0; 96], 0);
    for letter in unsigned.chars().filter(|&letter| !is_gap(letter)) {
        *plain.get_mut(length)? = if letter == mark { b'.' } else { u8::try_from(letter).ok()? };
        length += 1;
    }
    fast_float2::parse(&plain[..length]).ok().map(|value: f64| if negative { -value } else { value })
}

/// What a field looks like before its file's habits are known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    Missing,
    Number,
    /// A number with a unit or a slip of the finger, such as `12 m` or `1O`. Its column must not pass for text.
    Spoilt,
    Text,
}

impl Look {
    pub fn of(field: &str) -> Self {
        if is_missing(field) {
            return Self::Missing;
        } else if parse(field, Decimal::Point).or_else(|| parse(field, Decimal::Comma)).is_some() {
            return Self::Number;
        }
        let body = field.trim_start_matches(|letter: char| !letter.is_alphanumeric() && letter != '#');
        let unit = body
            .trim_start_matches(|letter: char| letter.is_numeric() || ".,".contains(letter) || GAPS.contains(&letter));
        let digits = &body[..body.len() - unit.len()];
        let is_date = digits.matches('.').count() > 1 && !digits.contains([',', ' ']);
        let is_unit = unit.chars().count() <= 4 && !unit.contains(|letter: char| letter.is_ascii_digit());
        if !digits.is_empty() && !is_date && is_unit { Self::Spoilt } else { Self::Text }
    }

    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Spoilt)
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn short_numbers_have_the_bits_that_the_standard_library_gives() {
        let (mut random, mut short) = (StdRng::seed_from_u64(5), 0);
        for _ in 0..200_000 {
            let mut field: Vec<u8> =
                (0..random.random_range(0..19)).map(|_| random.random_range(b'0'..=b'9')).collect();
            for (odds, byte) in [(0.8, b'.'), (0.1, *b"./:-+e, \xb5\xff".choose(&mut random).unwrap())] {
                if random.random_bool(odds) {
                    field.insert(random.random_range(0..=field.len()), byte);
                }
            }
            field.splice(..0, random.random_bool(0.5).then_some(b'-'));
            let text = [&field[..], b";12345678901234567890"].concat();
            if let Some(value) = parse_short(&text, 0..field.len(), Decimal::Point) {
                let field = String::from_utf8_lossy(&field);
                assert_eq!(field.parse().map(f64::to_bits), Ok(value.to_bits()), "{field}");
                short += 1;
            }
        }
        assert!(short > 60_000, "only {short} numbers were short");
    }
}
