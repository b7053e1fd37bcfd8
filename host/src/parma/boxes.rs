//! Delimiting boxes, and trees of them. A box is its lowest coordinates followed by its highest.

use crate::Metric;
use crate::metric::{accumulate, reduce, restore};

/// How far apart two things may be and still overlap: the sum of their auras.
#[derive(Clone, Copy, Debug)]
pub struct Reach {
    pub metric: Metric,
    pub gap: f64,
}

impl Reach {
    /// The delimiting-box test.
    fn spans(self, a: &[f64], b: &[f64]) -> bool {
        reduced_gap(self.metric, corners(a), corners(b)) <= reduce(self.metric, self.gap)
    }

    /// Whether a box's diagonal is no longer than the gap.
    pub fn covers(self, bounds: &[f64]) -> bool {
        sides(bounds).fold(0.0, |sum, side| accumulate(self.metric, sum, side)) <= reduce(self.metric, self.gap)
    }
}

pub fn corners(bounds: &[f64]) -> (&[f64], &[f64]) {
    bounds.split_at(bounds.len() / 2)
}

pub fn sides(bounds: &[f64]) -> impl Iterator<Item = f64> {
    let (low, high) = corners(bounds);
    low.iter().zip(high).map(|(low, high)| high - low)
}

fn reduced_gap(metric: Metric, a: (&[f64], &[f64]), b: (&[f64], &[f64])) -> f64 {
    let gaps = (0..a.0.len()).map(|axis| (a.0[axis] - b.1[axis]).max(b.0[axis] - a.1[axis]).max(0.0));
    gaps.fold(0.0, |sum, gap| accumulate(metric, sum, gap))
}

/// Boxes one after another. Points serve as boxes whose two corners are the same.
#[derive(Clone, Copy)]
pub struct Items<'a> {
    values: &'a [f64],
    dims: usize,
    to_high_corner: usize,
}

impl<'a> Items<'a> {
    pub fn points(values: &'a [f64], dims: usize) -> Self {
        Self { values, dims, to_high_corner: 0 }
    }

    #[inline(always)]
    pub fn low(self, item: u32) -> &'a [f64] {
        &self.values[item as usize * (self.dims + self.to_high_corner)..][..self.dims]
    }

    #[inline(always)]
    fn high(self, item: u32) -> &'a [f64] {
        &self.values[item as usize * (self.dims + self.to_high_corner) + self.to_high_corner..][..self.dims]
    }

    #[inline(always)]
    fn middle(self, item: u32, axis: usize) -> f64 {
        self.low(item)[axis].midpoint(self.high(item)[axis])
    }

    /// Appends the box around some of the items.
    fn enclose(self, members: &[u32], bounds: &mut Vec<f64>) {
        let start = bounds.len();
        bounds.resize(start + 2 * self.dims, 0.0);
        let (low, high) = bounds[start..].split_at_mut(self.dims);
        // Three axes at a time stay in registers.
        for first in (0..self.dims).step_by(3) {
            let axes = [first, first + 1, first + 2].map(|axis| axis.min(self.dims - 1));
            let (mut least, mut greatest) = ([f64::INFINITY; 3], [f64::NEG_INFINITY; 3]);
            for &member in members {
                for (lane, axis) in axes.into_iter().enumerate() {
                    let (low, high) = (self.low(member)[axis], self.high(member)[axis]);
                    least[lane] = if low < least[lane] { low } else { least[lane] };
                    greatest[lane] = if high > greatest[lane] { high } else { greatest[lane] };
                }
            }
            for (lane, axis) in axes.into_iter().enumerate() {
                (low[axis], high[axis]) = (least[lane], greatest[lane]);
            }
        }
    }
}

/// Says whether some items, in their box, make a leaf, and with what value.
pub type LeafRule<'a> = dyn FnMut(&[u32], &[f64]) -> Option<u32> + 'a;

/// Is given a leaf, the distance of its box, and the best distance, which it lowers if what the leaf holds is nearer.
type Visit<'a> = dyn FnMut(Leaf<'_>, f64, &mut f64) + 'a;

#[derive(Clone, Copy, Debug)]
enum Node {
    Leaf(u32),
    /// The first child is the next node.
    Fork {
        second: u32,
    },
}

/// The nodes of any number of trees.
#[derive(Debug)]
pub struct Trees {
    dims: usize,
    nodes: Vec<Node>,
    bounds: Vec<f64>,
}

impl Trees {
    pub fn new(dims: usize) -> Self {
        Self { dims, nodes: Vec::new(), bounds: Vec::new() }
    }

    /// One tree whose leaves are these boxes, each with its position as its value; or none, without boxes.
    pub fn over<'a>(dims: usize, boxes: impl Iterator<Item = &'a [f64]>) -> Self {
        let values: Vec<f64> = boxes.flatten().copied().collect();
        let mut members: Vec<u32> = (0..(values.len() / (2 * dims)) as u32).collect();
        let mut trees = Self::new(dims);
        if !members.is_empty() {
            let items = Items { values: &values, dims, to_high_corner: dims };
            trees.grow(items, &mut members, &mut |members, _| (members.len() == 1).then_some(members[0]));
        }
        trees
    }

    /// Adds a tree by halving `members` until they make leaves, which one item must. Returns its root.
    pub fn grow(&mut self, items: Items<'_>, members: &mut [u32], leaf: &mut LeafRule<'_>) -> u32 {
        self.grow_at(0, items, members, leaf)
    }

    fn grow_at(&mut self, depth: u32, items: Items<'_>, members: &mut [u32], leaf: &mut LeafRule<'_>) -> u32 {
        /// From here on items are halved by count, which bounds the depth on any input.
        const DEEP: u32 = 48;
        let node = self.nodes.len() as u32;
        items.enclose(members, &mut self.bounds);
        let bounds = self.tree(node).bounds();
        if let Some(value) = leaf(members, bounds) {
            self.nodes.push(Node::Leaf(value));
            return node;
        }

        let (axis, _) = sides(bounds).enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).expect("a box has an axis");
        let middle = bounds[axis].midpoint(bounds[self.dims + axis]);
        let mut below = 0;
        for index in 0..members.len() {
            let is_below = items.middle(members[index], axis) < middle;
            members.swap(below, index);
            below += usize::from(is_below);
        }
        if below == 0 || below == members.len() || depth > DEEP {
            below = members.len() / 2;
            members.select_nth_unstable_by(below, |&a, &b| items.middle(a, axis).total_cmp(&items.middle(b, axis)));
        }
        self.nodes.push(Node::Fork { second: 0 });
        self.grow_at(depth + 1, items, &mut members[..below], leaf);
        let second = self.grow_at(depth + 1, items, &mut members[below..], leaf);
        self.nodes[node as usize] = Node::Fork { second };
        node
    }

    pub fn tree(&self, root: u32) -> Tree<'_> {
        Tree { trees: self, node: root }
    }

    /// The first tree.
    pub fn first(&self) -> Option<Tree<'_>> {
        (!self.nodes.is_empty()).then(|| self.tree(0))
    }

    /// The nearest leaf of the first tree below `limit`, by a `distance` that may stop at the limit that it is given.
    pub fn nearest(
        &self,
        metric: Metric,
        point: &[f64],
        mut limit: f64,
        distance: &dyn Fn(usize, f64) -> f64,
    ) -> Option<(usize, f64)> {
        let mut nearest = None;
        self.first()?.nearest(metric, point, &mut limit, &mut |leaf, _, best| {
            let distance = distance(leaf.value as usize, *best);
            if distance < *best {
                (*best, nearest) = (distance, Some((leaf.value as usize, distance)));
            }
        });
        nearest
    }

    /// [`Tree::any_pair`] on the first trees of two sets.
    pub fn any_pair(&self, other: &Self, reach: Reach, test: &mut dyn FnMut(usize, usize) -> bool) -> bool {
        let both = self.first().zip(other.first());
        both.is_some_and(|(a, b)| a.any_pair(b, reach, &mut |a, b| test(a.value as usize, b.value as usize)))
    }
}

/// A node and all below it.
#[derive(Clone, Copy)]
pub struct Tree<'a> {
    trees: &'a Trees,
    node: u32,
}

#[derive(Clone, Copy)]
pub struct Leaf<'a> {
    pub value: u32,
    pub bounds: &'a [f64],
}

impl<'a> Tree<'a> {
    pub fn bounds(self) -> &'a [f64] {
        let size = 2 * self.trees.dims;
        &self.trees.bounds[self.node as usize * size..][..size]
    }

    /// The two children, or else the leaf.
    fn open(self) -> Result<[Self; 2], Leaf<'a>> {
        match self.trees.nodes[self.node as usize] {
            Node::Leaf(value) => Err(Leaf { value, bounds: self.bounds() }),
            Node::Fork { second } => Ok([self.node + 1, second].map(|node| self.trees.tree(node))),
        }
    }

    /// Tests the pairs of leaves whose boxes are within reach, until one passes.
    pub fn any_pair(self, other: Self, reach: Reach, test: &mut dyn FnMut(Leaf<'_>, Leaf<'_>) -> bool) -> bool {
        if !reach.spans(self.bounds(), other.bounds()) {
            return false;
        }
        let girth = |tree: Self| sides(tree.bounds()).sum::<f64>();
        match (self.open(), other.open()) {
            (Err(a), Err(b)) => test(a, b),
            (Ok(halves), theirs) if theirs.is_err() || girth(self) >= girth(other) => {
                halves.into_iter().any(|half| half.any_pair(other, reach, test))
            }
            (_, halves) => halves.into_iter().flatten().any(|half| self.any_pair(half, reach, test)),
        }
    }

    /// Lowers `best` to the distance of the nearest leaf.
    pub fn nearest(self, metric: Metric, point: &[f64], best: &mut f64, visit: &mut Visit<'_>) {
        self.nearest_from(self.distance(metric, point), metric, point, best, visit);
    }

    fn nearest_from(self, to_box: f64, metric: Metric, point: &[f64], best: &mut f64, visit: &mut Visit<'_>) {
        if to_box >= *best {
            return;
        }
        match self.open() {
            Err(leaf) => visit(leaf, to_box, best),
            Ok(halves) => {
                let [a, b] = halves.map(|half| (half.distance(metric, point), half));
                for (to_box, half) in if a.0 <= b.0 { [a, b] } else { [b, a] } {
                    half.nearest_from(to_box, metric, point, best, visit);
                }
            }
        }
    }

    fn distance(self, metric: Metric, point: &[f64]) -> f64 {
        restore(metric, reduced_gap(metric, corners(self.bounds()), (point, point)))
    }
}
