//! The sweep core's PEs. A distance is worked out only for a PE that it could change, which on dense points is rare.

use std::ops::Range;

use fpga_dbscan_hdl::Metric;

use super::NEVER;
use super::grid::Grid;
use crate::{Frame, golden};

const UNLABELLED: u32 = u32::MAX;

/// Each list has an entry per PE.
pub struct Array<'a> {
    metric: Metric,
    frame: &'a Frame,
    grid: &'a Grid,
    /// The positions that the PEs hold.
    batch: Range<usize>,
    /// How many more neighbours make it a core point.
    short: Vec<u32>,
    /// When the slot that made it one was sent.
    core_at: Vec<u64>,
    labels: Vec<u32>,
    /// Whether it met two labels before it was known to be a core point.
    mixed: Vec<bool>,
    short_pes: usize,
    unlabelled_pes: usize,
}

impl<'a> Array<'a> {
    pub fn new(metric: Metric, frame: &'a Frame, grid: &'a Grid) -> Self {
        let (short, core_at, labels, mixed) = Default::default();
        Self { metric, frame, grid, batch: 0..0, short, core_at, labels, mixed, short_pes: 0, unlabelled_pes: 0 }
    }

    pub fn load(&mut self, batch: Range<usize>) {
        fn refill<T: Clone>(list: &mut Vec<T>, length: usize, value: T) {
            list.clear();
            list.resize(length, value);
        }
        let (pes, short) = (batch.len(), self.frame.min_pts.saturating_sub(1));
        refill(&mut self.short, pes, short);
        refill(&mut self.core_at, pes, if short > 0 { NEVER } else { 0 });
        refill(&mut self.labels, pes, UNLABELLED);
        refill(&mut self.mixed, pes, false);
        (self.batch, self.short_pes, self.unlabelled_pes) = (batch, if short > 0 { pes } else { 0 }, pes);
    }

    pub fn is_core(&self, position: usize) -> bool {
        self.short[position - self.batch.start] == 0
    }

    pub fn is_all_core(&self) -> bool {
        self.short_pes == 0
    }

    pub fn label(&self, position: usize) -> Option<u32> {
        Some(self.labels[position - self.batch.start]).filter(|&label| label != UNLABELLED)
    }

    /// Whether every PE holds a core point with this label.
    pub fn is_settled_on(&self, label: u32) -> bool {
        self.short_pes == 0 && self.unlabelled_pes == 0 && first_unlike(&self.labels, label).is_none()
    }

    pub fn must_relink(&self) -> bool {
        self.mixed.iter().zip(&self.short).any(|(&mixed, &short)| mixed && short == 0)
    }

    pub fn rename(&mut self, renamed: &[u32], root: u32) {
        for &old in renamed.iter().filter(|&&old| old != root) {
            self.labels.iter_mut().for_each(|label| *label = if *label == old { root } else { *label });
        }
    }

    /// Has the PEs that hold the positions `among` count a point.
    #[inline]
    pub fn count(&mut self, position: usize, among: Range<usize>, now: u64) {
        if self.short_pes == 0 {
            return;
        }
        self.each_near(
            position,
            among,
            |array| &array.short,
            0,
            |array, pe| {
                array.short[pe] -= 1;
                if array.short[pe] == 0 {
                    array.core_at[pe] = now;
                    array.short_pes -= 1;
                }
            },
        );
    }

    /// Offers a core point's label in cycle `now`. Returns the first other label that a core point near it has.
    #[inline]
    pub fn offer(&mut self, position: usize, label: u32, now: u64) -> Option<u32> {
        let (from_window, mut clash) = (!self.batch.contains(&position), None);
        self.each_near(
            position,
            self.batch.clone(),
            |array| &array.labels,
            label,
            |array, pe| {
                if array.labels[pe] == UNLABELLED {
                    array.labels[pe] = label;
                    array.unlabelled_pes -= 1;
                } else if array.core_at[pe] < now {
                    clash.get_or_insert(array.labels[pe]);
                } else {
                    array.mixed[pe] |= from_window;
                }
            },
        );
        clash
    }

    /// Visits the PEs `among` that are near a point, but for those whose entry in `list` is `skipped`.
    #[inline(always)]
    fn each_near(
        &mut self,
        position: usize,
        among: Range<usize>,
        list: impl Fn(&Self) -> &[u32],
        skipped: u32,
        mut visit: impl FnMut(&mut Self, usize),
    ) {
        let (grid, first, metric, threshold) = (self.grid, self.batch.start, self.metric, self.frame.threshold);
        let point = grid.point(position);
        grid.candidates(position, among, |run| {
            let (mut pe, end) = (run.start - first, run.end - first);
            while pe < end {
                if list(self)[pe] == skipped {
                    let Some(ahead) = first_unlike(&list(self)[pe..end], skipped) else { return };
                    pe += ahead;
                }
                if golden::within(metric, threshold, grid.point(first + pe), point) {
                    visit(self, pe);
                }
                pe += 1;
            }
        });
    }
}

/// Where the first entry other than `value` is. Long runs of it are passed a vector at a time.
#[inline]
fn first_unlike(list: &[u32], value: u32) -> Option<usize> {
    const LANES: usize = 16;
    let is_alike = |chunk: &&[u32; LANES]| chunk.iter().fold(0, |bits, entry| bits | (entry ^ value)) == 0;
    let passed = LANES * list.as_chunks().0.iter().take_while(is_alike).count();
    Some(passed + list[passed..].iter().position(|&entry| entry != value)?)
}
