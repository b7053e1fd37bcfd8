//! Splits by space: a k-d tree of cuts, whose regions each take a halo of their neighbours' points.
//!
//! The midpoint of two neighbours lies in some region, and both are within eps/2 of it. With a halo of 3/2 eps that
//! region sees all their neighbours, so it links them if they are core points. Each is then also a core point of the
//! region that owns it. So it is enough to summarise the seams, the core points within eps/2 of a wall, and to merge
//! summaries that touch without an aura.

use rayon::prelude::*;

use super::cuts::{Plan, plan, sample};
use crate::points::is_finite;
use crate::{Points, Real};

/// Half the width of a seam, in eps, with room for rounding.
const SEAM: f64 = 0.500_001;

/// The width of a halo, in eps.
const HALO: f64 = 3.0 * SEAM;

#[derive(Clone, Copy, Debug)]
pub struct Wall {
    pub axis: usize,
    pub at: f64,
    /// Whether the region lies below the wall. A point on the wall belongs above it.
    pub below: bool,
}

impl Wall {
    /// How far a point is inside.
    #[inline(always)]
    pub fn depth(self, value: f64) -> f64 {
        if self.below { self.at - value } else { value - self.at }
    }
}

/// The part of space whose points a split labels.
#[derive(Clone, Debug, Default)]
pub struct Region {
    pub walls: Vec<Wall>,
}

impl Region {
    /// Whether the region owns a point, and whether that lies in a seam.
    #[inline(always)]
    pub fn place<T: Real>(&self, row: &[T], eps: f64) -> (bool, bool) {
        let (mut owned, mut depth) = (true, f64::INFINITY);
        for wall in &self.walls {
            let value = row[wall.axis].into();
            owned &= (value < wall.at) == wall.below;
            depth = if wall.depth(value) < depth { wall.depth(value) } else { depth };
        }
        (owned, depth.abs() <= SEAM * eps)
    }
}

/// Up to `count` regions, each with its rows and those of its halo, ascending and in pieces.
pub fn divide<T: Real>(points: Points<'_, T>, eps: f64, count: usize) -> Vec<(Region, Vec<Vec<u32>>)> {
    /// So many rows stay in cache on their way down the tree.
    const ROWS_PER_TASK: usize = 1 << 13;
    let mut regions = Vec::new();
    let plan = plan(&sample(points, count), count, HALO * eps, Region::default(), &mut regions);
    let deal_from = |start: usize| {
        let mut pieces = Vec::with_capacity(regions.len());
        deal(
            points,
            &plan,
            HALO * eps,
            finite_rows(points, start..points.len().min(start + ROWS_PER_TASK)),
            &mut pieces,
        );
        pieces
    };
    let dealt: Vec<_> = (0..points.len()).into_par_iter().step_by(ROWS_PER_TASK).map(deal_from).collect();
    let mut splits: Vec<_> = regions.into_iter().map(|region| (region, Vec::new())).collect();
    for pieces in dealt {
        splits.iter_mut().zip(pieces).for_each(|((_, rows), piece)| rows.push(piece));
    }
    splits
}

pub fn finite_rows<T: Real>(points: Points<'_, T>, rows: std::ops::Range<usize>) -> Vec<u32> {
    let values = &points.values()[rows.start * points.dims()..rows.end * points.dims()];
    // This test has no early exit, so that it vectorises.
    let all_finite = values.iter().fold(true, |all, &value| all & (value.into().abs() < f64::INFINITY));
    let rows = rows.start as u32..rows.end as u32;
    if all_finite { rows.collect() } else { rows.filter(|&row| is_finite(points.row(row as usize))).collect() }
}

fn deal<T: Real>(points: Points<'_, T>, plan: &Plan, halo: f64, rows: Vec<u32>, pieces: &mut Vec<Vec<u32>>) {
    let Plan::Cut(sides) = plan else { return pieces.push(rows) };
    let [(Wall { axis, at, .. }, lower), (_, upper)] = &**sides;
    let (mut above, mut below) = (vec![0; rows.len()], rows);
    let (mut kept, mut moved) = (0, 0);
    for index in 0..below.len() {
        let row = below[index];
        let past = points.values()[row as usize * points.dims() + axis].into() - at;
        (below[kept], above[moved]) = (row, row);
        kept += usize::from(past <= halo);
        moved += usize::from(past >= -halo);
    }
    for (mut rows, count, plan) in [(below, kept, lower), (above, moved, upper)] {
        rows.truncate(count);
        rows.shrink_to_fit();
        deal(points, plan, halo, rows, pieces);
    }
}
