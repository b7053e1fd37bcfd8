//! A k-d tree, which spares a search the boxes of points that are out of reach.

use std::ops::Range;

use fpga_dbscan_hdl::Metric;

use super::{norm, within};
use crate::Frame;

/// The most points of a leaf.
const LEAF: usize = 32;
const ROOT: usize = 1;

/// A frame's points, halved again and again. Node n has the children 2n and 2n + 1, and the leaves come last.
#[derive(Clone)]
pub struct Tree<'a> {
    frame: &'a Frame,
    metric: Metric,
    /// No neighbour is farther than this along one axis.
    reach: u32,
    nodes: Vec<Node>,
    /// For each node, its box's lowest corner and then its highest.
    corners: Vec<u32>,
    /// The points, leaf by leaf, and their coordinates.
    points: Vec<usize>,
    coordinates: Vec<u32>,
    leaf_of: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Node {
    /// Where its points begin. In a leaf, those that remain come first.
    start: usize,
    remaining: usize,
    /// The axis on which it was parted from its sibling.
    axis: usize,
}

impl<'a> Tree<'a> {
    pub fn new(frame: &'a Frame, metric: Metric) -> Self {
        let (dims, leaves) = (frame.dims, frame.len().div_ceil(LEAF).next_power_of_two());
        let mut nodes = vec![Node::default(); 2 * leaves];
        nodes[ROOT].remaining = frame.len();
        let (mut points, mut leaf_of): (Vec<_>, _) = ((0..frame.len()).collect(), vec![ROOT; frame.len()]);
        let mut corners = vec![0; nodes.len() * 2 * dims];
        for (node, corners) in corners.chunks_mut(2 * dims).enumerate().skip(ROOT) {
            let Node { start, remaining, .. } = nodes[node];
            let (members, (low, high)) = (&mut points[start..][..remaining], corners.split_at_mut(dims));
            low.fill(u32::MAX);
            for &member in &*members {
                for ((low, high), &value) in low.iter_mut().zip(&mut *high).zip(frame.point(member)) {
                    (*low, *high) = (value.min(*low), value.max(*high));
                }
            }
            if node < leaves {
                let (axis, half) = ((0..dims).max_by_key(|&axis| high[axis] - low[axis]).unwrap_or(0), remaining / 2);
                members.select_nth_unstable_by_key(half, |&member| frame.coordinates[member * dims + axis]);
                nodes[2 * node] = Node { start, remaining: half, axis };
                nodes[2 * node + 1] = Node { start: start + half, remaining: remaining - half, axis };
            } else {
                members.iter().for_each(|&member| leaf_of[member] = node);
            }
        }
        let coordinates = points.iter().flat_map(|&point| frame.point(point)).copied().collect();
        let reach = (frame.threshold as f64).powf(f64::from(metric.power()).recip()).round() as u32;
        Self { frame, metric, reach, nodes, corners, points, coordinates, leaf_of }
    }

    /// How many neighbours a point has, itself included, or `enough` if that is fewer. Nothing may have been removed.
    pub fn count_near(&self, point: usize, enough: usize) -> usize {
        let mut missing = enough;
        for node in outwards(self.leaf_of[point]) {
            if missing == 0 {
                break;
            }
            self.count_below(node, self.frame.point(point), &mut missing);
        }
        enough - missing
    }

    /// Moves a point's remaining neighbours from the tree to `removed`.
    pub fn remove_near(&mut self, point: usize, removed: &mut Vec<usize>) {
        let centre = self.frame.point(point);
        outwards(self.leaf_of[point]).for_each(|node| self.remove_below(node, centre, removed));
    }

    fn count_below(&self, node: usize, centre: &[u32], missing: &mut usize) {
        if *missing == 0 || !self.may_be_near(node, centre) {
            return;
        }
        if self.is_leaf(node) {
            *missing -= self.places(node).filter(|&place| self.is_near(place, centre)).take(*missing).count();
        } else if self.is_all_near(node, centre) {
            *missing = missing.saturating_sub(self.nodes[node].remaining);
        } else {
            self.count_below(2 * node, centre, missing);
            self.count_below(2 * node + 1, centre, missing);
        }
    }

    fn remove_below(&mut self, node: usize, centre: &[u32], removed: &mut Vec<usize>) {
        if !self.may_be_near(node, centre) {
            return;
        }
        if !self.is_leaf(node) {
            self.remove_below(2 * node, centre, removed);
            return self.remove_below(2 * node + 1, centre, removed);
        }
        for place in self.places(node).rev() {
            if self.is_near(place, centre) {
                let (last, dims) = (self.places(node).end - 1, centre.len());
                removed.push(self.points[place]);
                self.points[place] = self.points[last];
                self.coordinates.copy_within(last * dims..(last + 1) * dims, place * dims);
                upwards(node).for_each(|node| self.nodes[node].remaining -= 1);
            }
        }
    }

    fn is_leaf(&self, node: usize) -> bool {
        2 * node >= self.nodes.len()
    }

    fn places(&self, leaf: usize) -> Range<usize> {
        let Node { start, remaining, .. } = self.nodes[leaf];
        start..start + remaining
    }

    #[inline(always)]
    fn is_near(&self, place: usize, centre: &[u32]) -> bool {
        within(self.metric, self.frame.threshold, &self.coordinates[place * centre.len()..][..centre.len()], centre)
    }

    #[inline]
    fn corners(&self, node: usize) -> (&[u32], &[u32]) {
        let dims = self.frame.dims;
        self.corners[node * 2 * dims..][..2 * dims].split_at(dims)
    }

    #[inline(always)]
    fn may_be_near(&self, node: usize, centre: &[u32]) -> bool {
        let (Node { remaining, axis, .. }, (low, high)) = (self.nodes[node], self.corners(node));
        let gap = |((low, high), value): ((&u32, &u32), &u32)| value.abs_diff(*value.max(low).min(high));
        remaining > 0
            && gap(((&low[axis], &high[axis]), &centre[axis])) <= self.reach
            && norm(self.metric, low.iter().zip(high).zip(centre).map(gap)) <= self.frame.threshold
    }

    fn is_all_near(&self, node: usize, centre: &[u32]) -> bool {
        let (low, high) = self.corners(node);
        let farthest = |((low, high), value): ((&u32, &u32), &u32)| value.abs_diff(*low).max(value.abs_diff(*high));
        norm(self.metric, low.iter().zip(high).zip(centre).map(farthest)) <= self.frame.threshold
    }
}

/// A node and its ancestors.
fn upwards(node: usize) -> impl Iterator<Item = usize> {
    (0..=node.ilog2()).map(move |level| node >> level)
}

/// A leaf, and then ever larger and farther nodes, which together hold every point once.
fn outwards(leaf: usize) -> impl Iterator<Item = usize> {
    std::iter::once(leaf).chain(upwards(leaf).filter(|&node| node != ROOT).map(|node| node ^ 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::golden::distance;

    /// 8 columns of 16 points. A column is 15 high, and the next is 100 away.
    fn columns(threshold: u128) -> Frame {
        let coordinates = (0..128).flat_map(|index| [1000 + index % 16, 100 * (index / 16)]).collect();
        Frame { dims: 2, coordinates, threshold, min_pts: 1 }
    }

    #[test]
    fn nodes_are_halved_along_their_widest_axis() {
        let frame = columns(0);
        let tree = Tree::new(&frame, Metric::Manhattan);
        assert_eq!(tree.nodes.iter().map(|node| node.remaining).collect::<Vec<_>>(), [0, 128, 64, 64, 32, 32, 32, 32]);
        assert_eq!(tree.corners(5), (&[1000, 200][..], &[1015, 300][..]));
        assert_eq!([3, 4].map(|node| tree.is_leaf(node)), [false, true]);
        assert_eq!(outwards(tree.leaf_of[40]).collect::<Vec<_>>(), [5, 4, 3]);
    }

    #[test]
    fn a_box_is_judged_by_its_nearest_and_farthest_corners() {
        let (centre, near, far) = ([990, 150], [1000, 200], [1015, 300]);
        for &metric in Metric::ALL {
            let judge = |threshold| {
                let frame = columns(threshold);
                let tree = Tree::new(&frame, metric);
                (tree.may_be_near(5, &centre), tree.is_all_near(5, &centre))
            };
            let (near, far) = (distance(metric, &centre, &near), distance(metric, &centre, &far));
            let verdicts = [(false, false), (true, false), (true, false), (true, true)];
            assert_eq!([near - 1, near, far - 1, far].map(judge), verdicts, "{metric}");
        }
    }

    #[test]
    fn an_emptied_node_is_passed_over() {
        let frame = columns(115);
        let (mut tree, mut removed) = (Tree::new(&frame, Metric::Manhattan), Vec::new());
        tree.remove_near(0, &mut removed);
        assert_eq!((removed.len(), tree.nodes[ROOT].remaining), (32, 96));
        assert!(!tree.may_be_near(4, frame.point(0)));
    }
}
