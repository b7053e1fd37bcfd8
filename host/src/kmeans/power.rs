//! Powers of fractions, in plain arithmetic that vectorises and that gives the same bits on every system.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Adding this leaves the nearest whole number in the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;
const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// Results below 2 to this power are 0, so that products of two of them are seldom subnormal, which is slow.
const LEAST_EXPONENT: f64 = -1000.0;

/// Raises values from 0 to 1 to a positive power. Subnormal values count as 0.
#[inline(always)]
pub fn raise<const N: usize>(values: &mut [f64; N], power: f64) {
    // The usual fuzziness of 2 needs only the powers 1 and 2.
    if power == 2.0 {
        for value in values {
            *value *= *value;
        }
    } else if power != 1.0 {
        // Two short loops keep more values in flight than one long one.
        for value in &mut *values {
            *value = if *value < f64::MIN_POSITIVE { f64::MIN } else { power * log2(*value) };
        }
        for value in values {
            *value = if *value < LEAST_EXPONENT { 0.0 } else { exp2(*value) };
        }
    }
}

#[inline(always)]
fn log2(value: f64) -> f64 {
    // The value is 2^exponent x mantissa, with a mantissa within a factor of the square root of 2 from 1.
    let biased = (value.to_bits() + (1f64.to_bits() - FRAC_1_SQRT_2.to_bits())) >> FRACTION_BITS;
    let exponent = f64::from_bits(ROUNDER.to_bits() + biased) - (ROUNDER + 1023.0);
    let mantissa = f64::from_bits(value.to_bits() + 1f64.to_bits() - (biased << FRACTION_BITS));
    // ln m = 2 atanh((m - 1) / (m + 1)).
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let mut series = 1.0 / 19.0;
    for odd in [17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * (ratio * ratio) + 1.0 / odd;
    }
    exponent + 2.0 * LOG2_E * ratio * series
}

#[inline(always)]
fn exp2(exponent: f64) -> f64 {
    let rounded = exponent + ROUNDER;
    let rest = (exponent - (rounded - ROUNDER)) * LN_2;
    let (mut factorial, mut series) = (479_001_600.0, 1.0 / 479_001_600.0);
    for order in [12.0, 11.0, 10.0, 9.0, 8.0, 7.0, 6.0, 5.0, 4.0, 3.0, 2.0, 1.0] {
        factorial /= order;
        series = series * rest + 1.0 / factorial;
    }
    f64::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << FRACTION_BITS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_are_those_of_the_standard_library() {
        let mut values: [f64; 2000] = std::array::from_fn(|index| 0.9995f64.powf((index * index) as f64 / 3.0));
        values[1999] = 0.0;
        for power in [1.0 / 29.0, 0.5, 1.0, 1.7, 2.0, 30.0, 1e15] {
            let mut raised = values;
            raise(&mut raised, power);
            for (value, found) in values.into_iter().zip(raised) {
                let expected = value.powf(power);
                // The logarithm's rounding grows with its size.
                let error = 4.0 * f64::EPSILON * (1.0 - expected.max(1e-300).ln()) * expected + 1e-300;
                assert!((found - expected).abs() <= error, "{value}^{power} is not {found}");
            }
        }
    }
}
