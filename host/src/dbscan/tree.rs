//! The index over the sorted points: a tree of boxes, sixteen children to a node, with all leaves at one depth.
//!
//! It takes the place of HPDBSCAN's walk over 3^d cells, and its size depends on the number of points alone.

use std::ops::Range;

use bytemuck::Zeroable;
use rayon::prelude::*;

use super::engine::is_small;
use super::lanes::{self, Lanes, WIDTH};
use super::partition::Partitions;
use super::precision::Work;
use super::sort::{Rules, Share, Spare, sort};

/// What a leaf's box says of its points. A dense cell is a box of min-pts points or more that are all neighbours.
#[derive(Clone, Copy, PartialEq, Eq, Zeroable)]
#[repr(u8)]
pub enum Density {
    /// They may not all be neighbours.
    Sparse = 0,
    /// They are all neighbours.
    Close,
    /// They are the first in a dense cell.
    StartsCell,
    /// They are in the same dense cell as those of the leaf before.
    ContinuesCell,
}

impl Density {
    #[inline(always)]
    pub fn is_dense(self) -> bool {
        matches!(self, Self::StartsCell | Self::ContinuesCell)
    }
}

/// Up to sixteen points, one to a lane, or any number of equal points in a single lane.
#[derive(Clone, Copy, Zeroable)]
pub struct Leaf {
    /// The position of its first point in the sorted order.
    pub start: u32,
    /// How many points it holds.
    pub len: u32,
    /// The node that it is a child of.
    pub group: u32,
    /// How many lanes it fills.
    pub width: u8,
    pub density: Density,
}

impl Leaf {
    /// Cuts within a partition count as deeper than this, and cuts between partitions as no deeper.
    pub const PARTITION_DEPTH: u32 = usize::BITS;

    #[inline(always)]
    pub fn new(start: usize, len: usize, width: usize, density: Density) -> Self {
        Self { start: start as u32, len: len as u32, group: 0, width: width as u8, density }
    }

    #[inline(always)]
    pub fn lanes(&self) -> Lanes {
        lanes::first(self.width.into())
    }

    /// How many points each lane stands for.
    #[inline(always)]
    pub fn copies(&self) -> u32 {
        if self.width == 1 { self.len } else { 1 }
    }

    /// The position of the first point in a lane.
    #[inline(always)]
    pub fn position(&self, lane: usize) -> u32 {
        self.start + lane as u32
    }

    /// The positions of all the points in a lane.
    #[inline(always)]
    pub fn positions(&self, lane: usize) -> Range<usize> {
        self.position(lane) as usize..(self.position(lane) + self.copies()) as usize
    }
}

/// A node whose children are leaves is a group.
#[derive(Clone, Copy, Zeroable)]
pub struct Node {
    first_child: u32,
    parent: u32,
    /// How many points lie below it.
    pub points: u32,
    pub children: Lanes,
}

impl Node {
    /// The leaf, for a group, or else the node in a lane.
    #[inline(always)]
    pub fn child(&self, lane: usize) -> usize {
        self.first_child as usize + lane
    }
}

/// A child of a node, which is where that child's box is kept.
#[derive(Clone, Copy)]
pub struct Slot {
    pub node: usize,
    pub lane: usize,
}

/// The shape of the index.
pub struct Tree {
    /// The index in the input of the point at each position.
    pub order: Vec<u32>,
    pub leaves: Vec<Leaf>,
    /// Level after level, from the groups to the root.
    pub nodes: Vec<Node>,
    pub groups: usize,
    /// How many levels of nodes lie above the groups.
    pub height: usize,
    /// How many groups make a task that is worth handing to another thread.
    grain: usize,
}

/// The numbers in the index.
pub struct Shapes<W> {
    /// For each leaf, from its position times the dimensions: each axis's values. A vector of padding follows.
    pub coordinates: Vec<W>,
    /// For each node and axis: a vector of its children's least values, and one of their greatest.
    pub boxes: Vec<W>,
}

impl Tree {
    /// Sorts and indexes partitions that hold at least one point between them.
    pub fn build<W: Work>(rules: Rules<'_>, partitions: Partitions) -> (Self, Shapes<W>) {
        let Partitions { mut order, sizes } = partitions;
        let dims = rules.source.dims();
        let mut coordinates = bytemuck::zeroed_vec(order.len() * dims + WIDTH);
        let spare = Spare::default();
        let sorted: Vec<_> = shares(&sizes, dims, &mut order, &mut coordinates)
            .into_par_iter()
            .with_max_len(1)
            .map(|share| {
                let (leaves, row) = sort(rules, share, &spare);
                (leaves, row.runs(), row)
            })
            .collect();
        drop(spare);

        let groups: usize = sorted.iter().map(|(_, runs, _)| runs.len()).sum();
        let mut leaves = bytemuck::zeroed_vec(sorted.iter().map(|(leaves, ..)| leaves.len()).sum());
        // Each level has at most half the nodes of the one below, rounded up. Room that is not used is never touched.
        let room = 2 * groups + usize::BITS as usize;
        let (mut nodes, mut boxes) = (bytemuck::zeroed_vec(room), bytemuck::zeroed_vec(room * dims * 2 * WIDTH));
        let mut free = Room { first: 0, nodes: &mut nodes, boxes: &mut boxes, dims };
        let (mut free_leaves, mut first_leaf) = (&mut leaves[..], 0);
        let mut tasks = Vec::with_capacity(sorted.len());
        for (own, runs, row) in sorted {
            let place = free_leaves.split_off_mut(..own.len()).expect("there is room for all leaves");
            first_leaf += own.len();
            tasks.push((free.split_off(runs.len()), first_leaf - own.len(), place, own, runs, row));
        }
        let rows = tasks.into_par_iter().map(|(room, first_leaf, place, own, runs, row)| {
            for (group, run) in (room.first..).zip(&runs) {
                run.clone().for_each(|leaf| place[leaf] = Leaf { group: group as u32, ..own[leaf] });
            }
            row.fill(&runs, first_leaf, room)
        });
        let mut row = Row::with_capacity(groups, dims);
        rows.collect::<Vec<_>>().into_iter().for_each(|part| row.append(part));

        let mut height = 0;
        while row.points.len() > 1 {
            let (runs, first_child) = (row.runs(), free.first - row.points.len());
            row = row.fill(&runs, first_child, free.split_off(runs.len()));
            height += 1;
        }
        let count = free.first;
        nodes.truncate(count);
        for parent in groups..count {
            let node: Node = nodes[parent];
            lanes::each(node.children).for_each(|lane| nodes[node.child(lane)].parent = parent as u32);
        }
        let grain = if is_small(rules.source) { groups } else { (16 / dims).max(1) };
        (Self { order, leaves, nodes, groups, height, grain }, Shapes { coordinates, boxes })
    }

    #[inline(always)]
    pub fn is_group(&self, node: usize) -> bool {
        node < self.groups
    }

    #[inline(always)]
    pub fn slot_of_leaf(&self, leaf: usize) -> Slot {
        let node = self.leaves[leaf].group as usize;
        Slot { node, lane: leaf - self.nodes[node].child(0) }
    }

    /// The slot of a node. For the root, which has none, it is of no use.
    #[inline(always)]
    pub fn slot_of_node(&self, child: usize) -> Slot {
        let node = self.nodes[child].parent as usize;
        Slot { node, lane: child - self.nodes[node].child(0) }
    }

    /// A slot, and those of the nodes above it.
    #[inline(always)]
    pub fn ancestry(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(slot), |slot| {
            (slot.node + 1 < self.nodes.len()).then(|| self.slot_of_node(slot.node))
        })
    }

    /// Whether all the work is best done on the calling thread.
    pub fn is_small(&self) -> bool {
        self.grain >= self.groups
    }

    /// The numbers of the groups, in tasks that are small enough for idle threads to even out the work.
    pub fn each_group(&self) -> impl IndexedParallelIterator<Item = usize> + use<> {
        (0..self.groups).into_par_iter().with_min_len(self.grain).with_max_len((self.groups / 1024).max(self.grain))
    }

    /// The numbers of the groups, for work that takes only a moment for each.
    pub fn each_group_briefly(&self) -> impl IndexedParallelIterator<Item = usize> + use<> {
        (0..self.groups).into_par_iter().with_min_len(8 * self.grain)
    }
}

/// Deals the space for the sorted points out to the partitions that have any.
fn shares<'a, W>(sizes: &[usize], dims: usize, mut order: &'a mut [u32], mut space: &'a mut [W]) -> Vec<Share<'a, W>> {
    let (mut shares, mut start, mut previous) = (Vec::with_capacity(sizes.len()), 0, 0);
    for (number, &size) in sizes.iter().enumerate().filter(|&(_, &size)| size > 0) {
        let (order, coordinates) = (order.split_off_mut(..size), space.split_off_mut(..size * dims));
        let (order, coordinates) = order.zip(coordinates).expect("the partitions add up to the points");
        shares.push(Share { start, parting: (number ^ previous).leading_zeros(), order, coordinates });
        (start, previous) = (start + size, number);
    }
    shares
}

/// Leaves, or the nodes of one level, in order.
pub struct Row<W> {
    /// The least and the greatest value of each along each axis.
    boxes: Vec<[W; 2]>,
    /// The depth of the cut between each and the one before it.
    partings: Vec<u32>,
    points: Vec<u32>,
}

/// Space for nodes and their children's boxes.
struct Room<'a, W> {
    /// The number of the first node.
    first: usize,
    nodes: &'a mut [Node],
    boxes: &'a mut [W],
    dims: usize,
}

impl<'a, W> Room<'a, W> {
    fn split_off(&mut self, count: usize) -> Self {
        let parts = self.nodes.split_off_mut(..count).zip(self.boxes.split_off_mut(..count * self.dims * 2 * WIDTH));
        let (nodes, boxes) = parts.expect("there is room for all nodes");
        self.first += count;
        Self { first: self.first - count, nodes, boxes, dims: self.dims }
    }
}

impl<W: Work> Row<W> {
    pub fn with_capacity(len: usize, dims: usize) -> Self {
        Self {
            boxes: Vec::with_capacity(len * dims),
            partings: Vec::with_capacity(len),
            points: Vec::with_capacity(len),
        }
    }

    #[inline(always)]
    pub fn push(&mut self, bounds: &[[W; 2]], parting: u32, points: u32) {
        self.boxes.extend(bounds.iter().copied());
        self.partings.push(parting);
        self.points.push(points);
    }

    fn append(&mut self, other: Self) {
        self.boxes.extend(other.boxes);
        self.partings.extend(other.partings);
        self.points.extend(other.points);
    }

    /// The runs that become nodes. Each ends at the shallowest cut in reach, to keep boxes compact.
    fn runs(&self) -> Vec<Range<usize>> {
        let (len, mut runs, mut start) = (self.points.len(), Vec::new(), 0);
        while start + WIDTH < len {
            // At least two to a run, so that every level is smaller than the one below it.
            let end = (start + 2..start + WIDTH + 1).rev().min_by_key(|&end| self.partings[end]).unwrap_or(len);
            runs.push(start..end);
            start = end;
        }
        runs.push(start..len);
        runs
    }

    /// Makes a node of each run, and returns them as a row.
    fn fill(&self, runs: &[Range<usize>], first_child: usize, room: Room<'_, W>) -> Self {
        let dims = room.dims;
        let mut row = Self::with_capacity(runs.len(), dims);
        for ((run, node), boxes) in runs.iter().zip(room.nodes).zip(room.boxes.chunks_exact_mut(dims * 2 * WIDTH)) {
            for (axis, vectors) in boxes.chunks_exact_mut(2 * WIDTH).enumerate() {
                let mut whole = [W::INFINITY, -W::INFINITY];
                for (lane, child) in (0..WIDTH).zip(run.clone()) {
                    let [least, greatest] = self.boxes[child * dims + axis];
                    (vectors[lane], vectors[WIDTH + lane]) = (least, greatest);
                    whole[0] = if least < whole[0] { least } else { whole[0] };
                    whole[1] = if greatest > whole[1] { greatest } else { whole[1] };
                }
                row.boxes.push(whole);
            }
            let points = self.points[run.clone()].iter().sum();
            row.partings.push(self.partings[run.start]);
            row.points.push(points);
            let first_child = (first_child + run.start) as u32;
            *node = Node { first_child, parent: 0, points, children: lanes::first(run.len()) };
        }
        row
    }
}
