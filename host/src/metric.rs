//! A metric in `f64`, rounded step by step as scikit-learn's k-d tree rounds it.
//!
//! A reduced distance is the distance to the metric's power, which takes no root.

use fpga_dbscan_metric::{Metric, Order};

/// Takes the difference along one more axis into a reduced distance.
#[inline(always)]
pub fn accumulate(metric: Metric, reduced: f64, difference: f64) -> f64 {
    match metric.order() {
        Order::Finite(1) => reduced + difference.abs(),
        Order::Finite(2) => reduced + difference * difference,
        Order::Finite(power) => reduced + (0..power).fold(1.0, |product, _| product * difference.abs()),
        Order::Infinite => reduced.max(difference.abs()),
    }
}

/// A distance in its reduced form.
#[inline]
pub fn reduce(metric: Metric, distance: f64) -> f64 {
    accumulate(metric, 0.0, distance)
}

/// The distance whose reduced form this is.
#[inline]
pub fn restore(metric: Metric, reduced: f64) -> f64 {
    match metric.power() {
        1 => reduced,
        2 => reduced.sqrt(),
        power => reduced.powf(f64::from(power).recip()),
    }
}

/// The length of the diagonal of a unit cube.
pub fn diagonal(metric: Metric, dims: usize) -> f64 {
    restore(metric, (0..dims).fold(0.0, |reduced, _| accumulate(metric, reduced, 1.0)))
}
