//! Setting aside the points that are not finite, and putting results back in the input's order.

use super::error::{Error, MAX_COORDINATE, MAX_POINTS};
use crate::Cloud;
use crate::points::is_finite;
use crate::simd::Vectors;
use crate::source::{Source, with_source};

/// The points of an input whose coordinates are all finite.
pub struct Finite<'a> {
    all: Source<'a>,
    /// Where they are in the input and a copy of them, unless they are the whole input.
    subset: Option<(Vec<u32>, Cloud)>,
    /// The largest magnitude of their coordinates.
    pub magnitude: f64,
}

impl<'a> Finite<'a> {
    pub fn of(all: Source<'a>, vectors: Vectors) -> Result<Self, Error> {
        if all.len() > MAX_POINTS {
            return Err(Error::TooManyPoints(all.len()));
        }
        let mut finite = Self { all, subset: None, magnitude: all.magnitude(vectors) };
        if !finite.magnitude.is_finite() {
            let keeps = |&point: &u32| with_source!(all, |points| is_finite(points.row(point as usize)));
            let kept: Vec<u32> = (0..all.len() as u32).filter(keeps).collect();
            let copy = all.select(&kept);
            finite.magnitude = Source::from(&copy).magnitude(vectors);
            finite.subset = Some((kept, copy));
        }
        if finite.magnitude > MAX_COORDINATE {
            return Err(Error::HugeCoordinate(finite.magnitude));
        }
        Ok(finite)
    }

    pub fn source(&self) -> Source<'_> {
        self.subset.as_ref().map_or(self.all, |(_, copy)| copy.into())
    }

    /// Turns `width` results per finite point into as many per input point.
    pub fn spread<V: Copy>(&self, results: Vec<V>, width: usize, missing: V) -> Vec<V> {
        match &self.subset {
            None => results,
            Some((kept, _)) => scatter(&results, kept, width, vec![missing; self.all.len() * width]),
        }
    }
}

/// Undoes [`Source::select`] on rows of `width` results.
pub fn scatter<V: Copy>(results: &[V], chosen: &[u32], width: usize, mut into: Vec<V>) -> Vec<V> {
    for (row, &point) in results.chunks_exact(width).zip(chosen) {
        into[point as usize * width..][..width].copy_from_slice(row);
    }
    into
}
