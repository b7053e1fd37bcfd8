//! The eps grid, and the first pass of the sort: a parallel counting sort into partitions of about equal size.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::Dbscan;
use super::engine::is_small;
use super::forest::as_atomic;
use crate::metric::diagonal;
use crate::points::is_finite;
use crate::source::{Source, with_source};
use crate::{Points, Real};

/// A grid whose cells are so small that all the points in one are neighbours. Cells are never numbered.
#[derive(Clone, Copy)]
pub struct Grid {
    side: f64,
    cells_per_unit: f64,
}

impl Grid {
    pub fn new(dbscan: &Dbscan, dims: usize) -> Self {
        // The margin keeps rounding from stretching a cell's diagonal past eps.
        let side = 0.99 * dbscan.eps / diagonal(dbscan.metric, dims);
        Self { side, cells_per_unit: side.recip() }
    }

    /// A hash of the cell that a point is in.
    #[inline]
    pub fn cell_hash<T: Real>(self, point: &[T]) -> u64 {
        point.iter().fold(0, |hash: u64, &value| {
            let cells = value.into() * self.cells_per_unit;
            let cell = (cells as i64).wrapping_sub(i64::from(cells < 0.0));
            (hash.rotate_left(26) ^ cell as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
        })
    }

    /// The grid line nearest to `value` if that cuts a span of more than a cell in two, or else `value`.
    #[inline(always)]
    pub fn snap(self, value: f64, least: f64, greatest: f64) -> f64 {
        let line = (value * self.cells_per_unit).round_ties_even() * self.side;
        if (greatest - least > self.side) & (least < line) & (line <= greatest) { line } else { value }
    }
}

/// Points at or above `at` along `axis` go to the second side.
#[derive(Clone, Copy, Default)]
pub struct Cut {
    pub axis: usize,
    pub at: f64,
}

/// The finite points, partition by partition.
pub struct Partitions {
    /// Indices into the input. They ascend within a partition.
    pub order: Vec<u32>,
    /// How many points each partition holds. Partitions are the leaves of a complete binary tree of cuts.
    pub sizes: Vec<usize>,
}

/// The cuts between partitions, as a heap-ordered tree from index 1. There are as many entries as partitions.
pub struct Cuts(Vec<Cut>);

impl Cuts {
    /// Plans the cuts from a sample of the points.
    pub fn plan(source: Source<'_>, grid: Grid) -> Self {
        const SAMPLES_PER_PARTITION: usize = 32;
        let mut cuts = vec![Cut::default(); 1 << levels(source)];
        if cuts.len() > 1 {
            let count = cuts.len() * SAMPLES_PER_PARTITION;
            with_source!(source, |points| plan_cuts(&mut sample(points, count), 1, &mut cuts, grid));
        }
        Self(cuts)
    }
}

impl Partitions {
    pub fn new(source: Source<'_>, all_finite: bool, cuts: &Cuts) -> Self {
        with_source!(source, |points| Self::of(points, all_finite, &cuts.0))
    }

    fn of<T: Real>(points: Points<'_, T>, all_finite: bool, cuts: &[Cut]) -> Self {
        let count = cuts.len();
        if count == 1 {
            let indices = 0..points.len() as u32;
            let order: Vec<u32> =
                indices.filter(|&index| all_finite || is_finite(points.row(index as usize))).collect();
            return Self { sizes: vec![order.len()], order };
        }

        // One more partition takes the points that are not finite.
        let run = points.len().div_ceil(8 * rayon::current_num_threads()).max(count);
        let mut homes = vec![0u16; points.len()];
        let mut cursors: Vec<Vec<u32>> =
            (homes.par_chunks_mut(run).zip(points.values().par_chunks(run * points.dims())))
                .map(|(homes, values)| classify(values, points.dims(), cuts, all_finite, homes))
                .collect();

        let mut sizes = vec![0; count + 1];
        let mut placed = 0;
        for (home, size) in sizes.iter_mut().enumerate() {
            for cursors in &mut cursors {
                let tally = std::mem::replace(&mut cursors[home], placed);
                placed += tally;
                *size += tally as usize;
            }
        }

        let mut order = vec![0; points.len()];
        let slots = as_atomic(&mut order);
        homes.par_chunks(run).zip(cursors).enumerate().for_each(|(number, (homes, mut cursors))| {
            for (index, &home) in (number * run..).zip(homes) {
                let cursor = &mut cursors[usize::from(home)];
                slots[*cursor as usize].store(index as u32, Relaxed);
                *cursor += 1;
            }
        });
        order.truncate(points.len() - sizes[count]);
        sizes.truncate(count);
        Self { order, sizes }
    }
}

/// How many times to halve the points, so that a partition fits in cache and every thread gets several.
fn levels(source: Source<'_>) -> u32 {
    const SMALLEST: usize = 1 << 10;
    const LARGEST: usize = 1 << 13;
    const MOST_LEVELS: u32 = u16::BITS - 1;
    if is_small(source) {
        return 0;
    }
    let points = source.len();
    let size = (points / (8 * rayon::current_num_threads())).clamp(SMALLEST, LARGEST);
    (points + size / 2).div_ceil(size).ilog2().min(MOST_LEVELS)
}

/// Up to `count` finite points, spread by the golden ratio so that no period in the input shows through.
pub fn sample<'a, T: Real>(points: Points<'a, T>, count: usize) -> Vec<&'a [T]> {
    let index = |draw: u32| (u64::from(draw.wrapping_mul(0x9e37_79b9)) * points.len() as u64) >> 32;
    (0..count as u32).map(|draw| points.row(index(draw) as usize)).filter(|row| is_finite(row)).collect()
}

/// The axis along which some points, at least one, vary most.
pub fn widest_axis<'a, T: Real>(rows: impl ExactSizeIterator<Item = &'a [T]> + Clone) -> usize {
    let spread = |axis: usize| {
        let mean = rows.clone().map(|row| row[axis].into()).sum::<f64>() / rows.len() as f64;
        rows.clone().map(|row| (row[axis].into() - mean).powi(2)).sum::<f64>()
    };
    let spreads = (0..rows.clone().next().map_or(0, <[T]>::len)).map(|axis| (axis, spread(axis)));
    spreads.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).map_or(0, |(axis, _)| axis)
}

/// Fills in the cut at `node` of a heap-ordered tree and those below it: at the median of the axis of most variance.
fn plan_cuts<T: Real>(sample: &mut [&[T]], node: usize, cuts: &mut [Cut], grid: Grid) {
    if node >= cuts.len() || sample.is_empty() {
        return;
    }
    let axis = widest_axis(sample.iter().copied().step_by(sample.len().div_ceil(32)));

    let along = |row: &[T]| -> f64 { row[axis].into() };
    let (below, median, above) = sample.select_nth_unstable_by(sample.len() / 2, |a, b| along(a).total_cmp(&along(b)));
    let median = along(median);
    let least = below.iter().fold(median, |least, row| least.min(along(row)));
    let greatest = above.iter().fold(median, |greatest, row| greatest.max(along(row)));
    let at = if median > least { median } else { least / 2.0 + greatest / 2.0 };
    let at = grid.snap(at, least, greatest);
    cuts[node] = Cut { axis, at };

    let mut first_side = 0;
    for index in 0..sample.len() {
        sample.swap(first_side, index);
        first_side += usize::from(sample[first_side][axis].into() < at);
    }
    let (first, second) = sample.split_at_mut(first_side);
    plan_cuts(first, 2 * node, cuts, grid);
    plan_cuts(second, 2 * node + 1, cuts, grid);
}

/// Finds each point's partition, and returns how many points each got.
fn classify<T: Real>(values: &[T], dims: usize, cuts: &[Cut], all_finite: bool, homes: &mut [u16]) -> Vec<u32> {
    // A batch goes down the tree level by level, so that no point waits for its last comparison.
    const BATCH: usize = 256;
    let mut tallies = vec![0; cuts.len() + 1];
    for (homes, values) in homes.chunks_mut(BATCH).zip(values.chunks(BATCH * dims)) {
        homes.fill(1);
        for _ in 0..cuts.len().ilog2() {
            for (node, row) in homes.iter_mut().zip(values.chunks_exact(dims)) {
                let cut = cuts[usize::from(*node)];
                *node = 2 * *node + u16::from(row[cut.axis].into() >= cut.at);
            }
        }
        for (home, row) in homes.iter_mut().zip(values.chunks_exact(dims)) {
            *home = if all_finite || is_finite(row) { *home - cuts.len() as u16 } else { cuts.len() as u16 };
            tallies[usize::from(*home)] += 1;
        }
    }
    tallies
}
