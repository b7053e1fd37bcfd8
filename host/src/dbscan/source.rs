//! The caller's points, and the arithmetic on them that defines the right answer.

use rayon::prelude::*;

use crate::metric::accumulate;
use crate::simd::Vectors;
use crate::source::{Source, with_source};
use crate::{Metric, Real, with_simd};

impl Source<'_> {
    /// The reduced distance between two points, rounded step by step as scikit-learn's k-d tree rounds it.
    pub fn reduced_distance(self, metric: Metric, a: u32, b: u32) -> f64 {
        fn between<T: Real>(metric: Metric, a: &[T], b: &[T]) -> f64 {
            a.iter().zip(b).fold(0.0, |reduced, (&a, &b)| accumulate(metric, reduced, a.into() - b.into()))
        }
        with_source!(self, |points| between(metric, points.row(a as usize), points.row(b as usize)))
    }

    /// Whether two points are the same.
    pub fn equal(self, a: u32, b: u32) -> bool {
        with_source!(self, |points| points.row(a as usize) == points.row(b as usize))
    }
}

/// What one pass over the coordinates finds.
pub struct Survey {
    /// The least and the greatest finite value along each axis.
    pub bounds: Vec<(f64, f64)>,
    /// Whether every value is finite.
    pub finite: bool,
    /// Whether every finite value is a whole number.
    pub whole: bool,
}

impl Survey {
    pub fn of(source: Source<'_>, vectors: Vectors) -> Self {
        const ROWS_PER_TASK: usize = 1 << 13;
        let dims = source.dims();
        with_source!(source, |points| points
            .values()
            .par_chunks(ROWS_PER_TASK * dims)
            .map(|values| with_simd!(vectors, |_simd| Self::of_rows(values, dims)))
            .reduce_with(Self::join))
        .unwrap_or_else(|| Self::of_rows::<f64>(&[], dims))
    }

    #[inline(always)]
    fn of_rows<T: Real>(values: &[T], dims: usize) -> Self {
        /// Adding this rounds a smaller number to a whole one.
        const ROUNDER: f64 = (1u64 << 52) as f64;
        // Several rows side by side make a loop that is long enough to vectorise.
        let span = dims * if dims < 64 { 64 } else { 1 };
        let (mut least, mut greatest) = (vec![f64::INFINITY; span], vec![f64::NEG_INFINITY; span]);
        let (mut unbounded, mut fractions) = (0u64, 0u64);
        for rows in values.chunks(span) {
            for ((&value, least), greatest) in rows.iter().zip(&mut least).zip(&mut greatest) {
                let value: f64 = value.into();
                let finite = value.abs() < f64::INFINITY;
                *least = if finite & (value < *least) { value } else { *least };
                *greatest = if finite & (value > *greatest) { value } else { *greatest };
                unbounded += u64::from(!finite);
                fractions += u64::from(finite & (value.abs() + ROUNDER - ROUNDER != value.abs()));
            }
        }
        let along = |axis: usize| {
            let lanes = (axis..span).step_by(dims).map(|lane| (least[lane], greatest[lane]));
            lanes.fold((f64::INFINITY, f64::NEG_INFINITY), enclose)
        };
        Self { bounds: (0..dims).map(along).collect(), finite: unbounded == 0, whole: fractions == 0 }
    }

    fn join(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.into_iter().zip(other.bounds).map(|(a, b)| enclose(a, b)).collect(),
            finite: self.finite && other.finite,
            whole: self.whole && other.whole,
        }
    }
}

fn enclose(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    (a.0.min(b.0), a.1.max(b.1))
}
