//! The sweep core's link pass, slot by slot.

use std::collections::VecDeque;
use std::ops::Range;

use fpga_dbscan_hdl::{Metric, SweepPlan};

use super::array::Array;
use super::forest::Forest;
use super::grid::Grid;
use super::{NEVER, RUN_OVERHEAD, drain_cycles, load_cycles};
use crate::Frame;

/// A core point on its way to the link stage.
#[derive(Clone, Copy)]
struct Slot {
    sent: u64,
    position: usize,
}

pub struct Linker<'a> {
    plan: SweepPlan,
    grid: &'a Grid,

    pub now: u64,
    pub forest: Forest,
    /// The tree of the core point at each position.
    pub trees: Vec<Option<u32>>,
    stretch_label: u32,
    stretch_first: usize,

    batch: Range<usize>,
    array: Array<'a>,
    /// When the walker learns that every PE holds a core point, and that all have the stretch's label.
    all_core_at: u64,
    all_settled_at: u64,
    in_flight: VecDeque<Slot>,
    last_sent: u64,
}

impl<'a> Linker<'a> {
    /// Runs the pass.
    pub fn run(plan: SweepPlan, metric: Metric, frame: &'a Frame, grid: &'a Grid) -> Self {
        let mut linker = Self {
            plan,
            grid,
            now: 0,
            forest: Forest::default(),
            trees: vec![None; frame.len()],
            stretch_label: 0,
            stretch_first: 0,
            batch: 0..0,
            array: Array::new(metric, frame, grid),
            all_core_at: NEVER,
            all_settled_at: NEVER,
            in_flight: VecDeque::new(),
            last_sent: 0,
        };
        for first in (0..frame.len()).step_by(plan.batch as usize) {
            linker.batch = first..frame.len().min(first + plan.batch as usize);
            linker.load();
            linker.walk_window(false);
            linker.walk_own();
            linker.drain();
            if linker.array.must_relink() {
                linker.walk_window(true);
                linker.drain();
            }
        }
        linker
    }

    fn load(&mut self) {
        self.array.load(self.batch.clone());
        (self.all_core_at, self.all_settled_at) = (NEVER, NEVER);
        for position in self.batch.clone() {
            self.array.count(position, self.batch.start..position, self.now);
        }
        self.now += load_cycles(&self.plan, self.batch.len());
    }

    fn walk_window(&mut self, relinking: bool) {
        let points = self.trees.len() as i64;
        let [below, beside, above] = self.grid.window(self.batch.start, self.batch.end - 1);
        for run in [below, beside.start..self.batch.start as i64, self.batch.end as i64..beside.end, above] {
            // The walker skips to the end of the sorted order or of the run, whichever comes first.
            for lap in [points, 0, -points] {
                let part = (run.start + lap).max(0)..(run.end + lap).min(points);
                for position in part.clone().map(|position| position as usize) {
                    let later = position >= self.batch.end;
                    let settled =
                        self.now >= self.all_settled_at && position > self.stretch_first.max(part.start as usize);
                    if if later { relinking || self.now >= self.all_core_at } else { settled } {
                        break;
                    }
                    if !relinking {
                        self.array.count(position, self.batch.clone(), self.now);
                    }
                    if self.array.is_all_core() {
                        self.all_core_at = self.all_core_at.min(self.now + u64::from(self.plan.count) + 4);
                    }
                    self.send(position, !later && self.trees[position].is_some());
                }
            }
            self.now += RUN_OVERHEAD;
        }
    }

    fn walk_own(&mut self) {
        for position in self.batch.clone() {
            self.array.count(position, position + 1..self.batch.end, self.now);
            self.send(position, self.array.is_core(position));
        }
        self.now += RUN_OVERHEAD;
    }

    fn drain(&mut self) {
        while !self.in_flight.is_empty() {
            self.retire();
        }
        self.now += drain_cycles(&self.plan);
    }

    /// Takes a cycle to send a slot.
    #[inline]
    fn send(&mut self, position: usize, links: bool) {
        if links {
            self.in_flight.push_back(Slot { sent: self.now, position });
        }
        self.last_sent = self.now;
        self.now += 1;
        while self.in_flight.front().is_some_and(|slot| slot.sent + self.shadow() < self.now) {
            self.retire();
        }
    }

    /// For how many cycles after a slot that clashes others get past the count stage.
    fn shadow(&self) -> u64 {
        (self.plan.retire - self.plan.count + 2).into()
    }

    /// Links the oldest slot, and merges until it does not clash.
    fn retire(&mut self) {
        while let Some((tree, other)) = self.offer(self.in_flight[0]) {
            for behind in 1..self.in_flight.len() {
                self.offer(self.in_flight[behind]);
            }
            let (renamed, root, merging) = self.forest.merge(tree, other);
            self.array.rename(&renamed, root);
            if renamed.contains(&self.stretch_label) {
                self.stretch_label = root;
            }

            // The merge waits for the slots behind to run out, and for the mux to fetch the other label.
            let mux_latency = self.plan.link - self.plan.count - 3;
            let wait = (self.last_sent - self.in_flight[0].sent).clamp(mux_latency.into(), self.shadow());
            let halt = u64::from(self.plan.retire) + wait + merging + 6;
            self.in_flight.iter_mut().for_each(|slot| slot.sent += halt);
            self.last_sent += halt;
            self.now += halt;
        }
        let slot = self.in_flight.pop_front().expect("a slot is in flight");
        if self.all_settled_at == NEVER && self.array.is_settled_on(self.stretch_label) {
            self.all_settled_at = slot.sent + u64::from(self.plan.link) + 5;
        }
    }

    /// Offers a slot's label to the PEs. At a clash, returns the slot's tree and the PE's label.
    fn offer(&mut self, Slot { sent, position }: Slot) -> Option<(u32, u32)> {
        let own = self.batch.contains(&position);
        if own {
            let tree = self.array.label(position).unwrap_or_else(|| self.forest.found_tree());
            if tree != self.stretch_label {
                (self.stretch_label, self.stretch_first) = (tree, self.batch.end);
            }
            self.trees[position] = Some(tree);
        }
        let tree = self.trees[position]?;
        let label = if own { tree } else { self.forest.label(tree) };
        Some((tree, self.array.offer(position, label, sent + u64::from(self.plan.link - self.plan.count))?))
    }
}
