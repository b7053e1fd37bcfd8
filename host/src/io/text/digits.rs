//! Bare decimal numbers, eight digits at a time: with its end known, a number needs no loop over its bytes.

use std::ops::Range;

use crate::io::Decimal;

/// So many digits always fit a `u64`.
const MOST_DIGITS: usize = 19;
/// So many are always exact in an `f64`.
const EXACT_DIGITS: usize = 15;
const EACH_BYTE: u64 = u64::MAX / 0xff;
const POWERS: [u64; MOST_DIGITS] = {
    let (mut powers, mut at) = ([1; MOST_DIGITS], 1);
    while at < MOST_DIGITS {
        powers[at] = 10 * powers[at - 1];
        at += 1;
    }
    powers
};

/// The nearest value to a field like `-12.345`, with 1 to 8 digits before the mark. No digit may follow the field.
#[inline(always)]
pub fn parse(text: &[u8], field: Range<usize>, decimal: Decimal) -> Option<f64> {
    let (bytes, length) = (text.get(field.start..)?.first_chunk::<32>()?, field.end - field.start);
    let sign = usize::from(bytes[0] == b'-');
    let whole = word_at(bytes, sign)?;
    let whole_digits = above_nine(whole).trailing_zeros() as usize / 8;
    let mark = sign + whole_digits;
    let places = length.saturating_sub(mark + 1);
    let is_marked = bytes[mark] == if decimal == Decimal::Point { b'.' } else { b',' };
    if whole_digits == 0 || whole_digits + places > MOST_DIGITS || (!is_marked && mark != length) {
        return None;
    }
    let whole = first(whole, whole_digits);
    let mut scaled;
    if whole_digits + places <= 8 {
        scaled = join(whole >> (8 * places) | digits_at(bytes, mark + 1, places)?);
    } else {
        let mut done = 0;
        scaled = join(whole);
        while done < places {
            let count = (places - done).min(8);
            scaled = scaled * POWERS[count] + join(digits_at(bytes, mark + 1 + done, count)?);
            done += 8;
        }
    }
    let value = if whole_digits + places <= EXACT_DIGITS {
        scaled as i64 as f64 / POWERS[places] as i64 as f64
    } else {
        quotient(scaled, POWERS[places])
    };
    Some(f64::from_bits(value.to_bits() | (sign as u64) << 63))
}

/// Eight bytes with the first lowest, in which a digit is its value.
#[inline(always)]
fn word_at(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?) ^ (0x30 * EACH_BYTE))
}

/// The top bit of each byte that is no digit. Only the lowest of them is sure.
#[inline(always)]
fn above_nine(word: u64) -> u64 {
    (word.wrapping_add(0x76 * EACH_BYTE) | word) & (0x80 * EACH_BYTE)
}

/// A word's first `count` digits, behind leading zeros.
#[inline(always)]
fn first(word: u64, count: usize) -> u64 {
    word.unbounded_shl(64 - 8 * count as u32)
}

/// The word of `count` bytes, if all are digits.
#[inline(always)]
fn digits_at(bytes: &[u8], at: usize, count: usize) -> Option<u64> {
    let word = first(word_at(bytes, at)?, count);
    (above_nine(word) == 0).then_some(word)
}

/// The number that a word's eight digits spell.
#[inline(always)]
fn join(word: u64) -> u64 {
    let twos = (word.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(1 + (10_000 << 32)) >> 32
}

/// The nearest value to a ratio. It is found to 62 bits or 63, and the lowest is set if more would follow, so that the
/// one rounding to 53 bits goes the right way.
#[inline(always)]
fn quotient(above: u64, below: u64) -> f64 {
    let (above_shift, below_shift) = ((above | 1).leading_zeros(), below.leading_zeros());
    let (above, below) = (u128::from(above << above_shift) << 62, u128::from(below << below_shift));
    let bits = above / below;
    let scale = f64::from_bits(u64::from(1023 - 62 + below_shift - above_shift) << 52);
    (bits as i64 | i64::from(bits * below != above)) as f64 * scale
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    #[test]
    fn numbers_have_the_bits_that_the_standard_library_gives() {
        let (mut random, mut taken) = (StdRng::seed_from_u64(5), 0);
        for _ in 0..500_000 {
            // Runs of zeros lead to zero itself and to ratios with no remainder.
            let top = *b"0199".choose(&mut random).unwrap();
            let mut field: Vec<u8> = (0..random.random_range(0..22)).map(|_| random.random_range(b'0'..=top)).collect();
            for (odds, byte) in [(0.8, b'.'), (0.1, *b"./:-+e, \xb5\xff".choose(&mut random).unwrap())] {
                if random.random_bool(odds) {
                    field.insert(random.random_range(0..=field.len()), byte);
                }
            }
            field.splice(..0, random.random_bool(0.5).then_some(b'-'));
            let text = [&field[..], b";", &[b'7'; 32]].concat();
            if let Some(value) = parse(&text, 0..field.len(), Decimal::Point) {
                let field = String::from_utf8_lossy(&field);
                assert_eq!(field.parse().map(f64::to_bits), Ok(value.to_bits()), "{field}");
                taken += 1;
            }
        }
        assert!(taken > 150_000, "only {taken} numbers were taken");
    }
}
