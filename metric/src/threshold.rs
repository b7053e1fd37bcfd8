//! From an eps in the input's units to the whole number that the hardware compares with.

use crate::Metric;

/// More steps than lie between any two points.
const MOST_STEPS: f64 = (1_u64 << 40) as f64;

/// Undoes the rounding error in a ratio that is meant to be whole: 0.3 / 0.1 comes out as 2.9999999999999996.
pub fn snap(ratio: f64) -> f64 {
    if (ratio - ratio.round()).abs() <= 4.0 * f64::EPSILON * ratio.abs() { ratio.round() } else { ratio }
}

impl Metric {
    /// The threshold for `eps` when one unit of a coordinate is `step`: eps in steps, to the
    /// [`power`](Self::power), rounded down.
    ///
    /// ```
    /// use fpga_dbscan_metric::Metric;
    ///
    /// assert_eq!(Metric::Manhattan.threshold(0.3, 0.1), 3);
    /// assert_eq!(Metric::Euclidean.threshold(1.5, 1.0), 2);
    /// ```
    pub fn threshold(self, eps: f64, step: f64) -> u128 {
        let ratio = (eps / step).min(MOST_STEPS);
        // Dividing by 1 is exact, so there is no error to undo.
        let steps = if step == 1.0 { ratio } else { snap(ratio) };
        if steps.fract() == 0.0 {
            (steps as u128).saturating_pow(self.power())
        } else {
            (0..self.power()).fold(1.0, |product, _| product * steps) as u128
        }
    }
}
