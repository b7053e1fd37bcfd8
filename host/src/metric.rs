//! A metric in `f64`, rounded step by step as scikit-learn's k-d tree rounds it.
//!
//! A reduced distance is the distance to the metric's power, which takes no root.

use fpga_dbscan_metric::{Metric, Order};

use crate::simd::{Float, Vector, prelude::*};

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

/// The vector form of [`accumulate`]. It rounds in the same way, unless it may `fuse` a multiplication and an addition.
#[inline(always)]
pub fn accumulate_lanes<S: Simd, T: Float, const METRIC: usize>(
    reduced: Vector<S, T>,
    difference: Vector<S, T>,
    fuse: bool,
) -> Vector<S, T> {
    match const { Metric::ALL[METRIC].order() } {
        Order::Finite(1) => reduced + difference.abs(),
        Order::Finite(2) if fuse => difference.mul_add(difference, reduced),
        Order::Finite(power) => {
            let mut product = difference;
            for _ in 1..power {
                product *= difference;
            }
            reduced + if power % 2 == 0 { product } else { product.abs() }
        }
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
