//! Phase II of the flat variants: any thread links any two splits, in one shared forest.

use std::sync::atomic::{AtomicU8, AtomicU64, Ordering};

use rayon::prelude::*;

use super::Swaps;
use super::forest::{Forest, Node};
use super::merger::{Merger, book};
use super::scene::Scene;

/// The status of a pair of splits counts those that are summarised, and then goes one higher when it is booked.
const BOTH_READY: u8 = 2;

pub struct Flat<'a> {
    scene: Scene<'a>,
    /// A group per split, and a node per outline.
    forest: Forest<AtomicU64>,
    /// For each split, the status of its pairs with the splits before it.
    statuses: Vec<Vec<AtomicU8>>,
}

impl<'a> Flat<'a> {
    pub fn new(scene: Scene<'a>) -> Self {
        let statuses = (0..scene.splits()).map(|split| (0..split).map(|_| AtomicU8::new(0)).collect()).collect();
        Self { scene, forest: Forest::new(scene.splits()), statuses }
    }

    /// The paper's `ellipsoidLinking`.
    fn link(&self, first: usize, second: usize, swaps: &mut Swaps) {
        let node = |split: usize, outline: usize| Node { group: split as u32, index: outline as u32 };
        self.scene.local(first).index.any_pair(&self.scene.local(second).index, self.scene.reach, &mut |a, b| {
            let (a, b) = (node(first, a), node(second, b));
            self.forest.merge_if(a, b, swaps, || self.scene.overlap(a, b));
            false
        });
    }
}

impl Merger for Flat<'_> {
    fn announce(&self, split: usize) {
        self.forest.plant(split, self.scene.nodes(split).count());
        let with_later = self.statuses[split + 1..].iter().map(|statuses| &statuses[split]);
        for status in self.statuses[split].iter().chain(with_later) {
            status.fetch_add(1, Ordering::AcqRel);
        }
    }

    fn merge(&self) -> Swaps {
        let link_with_earlier = |(second, statuses): (usize, &Vec<AtomicU8>)| {
            let mut swaps = Swaps::default();
            for (first, status) in statuses.iter().enumerate() {
                if book(status, BOTH_READY, &mut swaps) {
                    self.link(first, second, &mut swaps);
                }
            }
            swaps
        };
        self.statuses.par_iter().enumerate().with_min_len(self.scene.splits_per_task()).map(link_with_earlier).sum()
    }

    fn roots(&self) -> Vec<(Node, Node)> {
        let nodes = (0..self.scene.splits()).flat_map(|split| self.scene.nodes(split));
        nodes.map(|node| (node, self.forest.root(node))).collect()
    }
}
