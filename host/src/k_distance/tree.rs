//! A k-d tree over row numbers.

use crate::{Points, Real};

pub const LEAF_POINTS: usize = 48;
/// How many of a node's points choose its cut.
const JURY: usize = 15;
/// Smaller nodes are not worth handing to another thread.
const SHARED_POINTS: usize = 4096;

pub struct Node<'a> {
    /// The lowest and highest coordinate of its points, for each axis.
    pub bounds: Box<[[f64; 2]]>,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Rows(&'a [u32]),
    /// The points up to `at` along `axis`, and those from there on.
    Halves {
        axis: usize,
        at: f64,
        halves: Box<[Node<'a>; 2]>,
    },
}

impl<'a> Node<'a> {
    /// Leaves `rows` in the order of the leaves. Their points must be finite.
    pub fn build<T: Real>(points: Points<'_, T>, rows: &'a mut [u32]) -> Self {
        if rows.len() <= LEAF_POINTS {
            let bounds = (0..points.dims()).map(|axis| extent(rows.iter().map(|&row| value(points, row, axis))));
            return Self { bounds: bounds.collect(), content: Content::Rows(rows) };
        }
        let (axis, at, middle) = cut(points, rows);
        let shared = rows.len() >= SHARED_POINTS;
        let (low, high) = rows.split_at_mut(middle);
        let (low, high) = if shared {
            rayon::join(|| Self::build(points, low), || Self::build(points, high))
        } else {
            (Self::build(points, low), Self::build(points, high))
        };
        let bounds = low.bounds.iter().zip(&high.bounds).map(|(a, b)| [a[0].min(b[0]), a[1].max(b[1])]).collect();
        Self { bounds, content: Content::Halves { axis, at, halves: Box::new([low, high]) } }
    }

    /// Calls `visit` with the rows of each leaf, in order.
    pub fn leaves(&self, visit: &mut impl FnMut(&[u32])) {
        match &self.content {
            Content::Rows(rows) => visit(rows),
            Content::Halves { halves, .. } => halves.iter().for_each(|half| half.leaves(visit)),
        }
    }
}

/// Parts the rows near the median of their widest axis. Gives the axis, the place on it, and the size of the low half.
fn cut<T: Real>(points: Points<'_, T>, rows: &mut [u32]) -> (usize, f64, usize) {
    let jury: [u32; JURY] = std::array::from_fn(|seat| rows[seat * rows.len() / JURY]);
    let along = |axis: usize| jury.map(|row| value(points, row, axis));
    let spreads = (0..points.dims()).map(|axis| extent(along(axis))).map(|[low, high]| high - low);
    let axis = spreads.enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(axis, _)| axis);
    let votes = along(axis);
    // Counting takes no branches, which sorting would mispredict.
    let in_low_half = |vote: f64| votes.iter().filter(|&&other| other < vote).count() <= JURY / 2;
    let [_, at] = extent(votes.map(|vote| if in_low_half(vote) { vote } else { f64::MIN }));

    let mut below = 0;
    for next in 0..rows.len() {
        let is_below = value(points, rows[next], axis) < at;
        rows.swap(below, next);
        below += usize::from(is_below);
    }
    if below.min(rows.len() - below) >= rows.len() / 8 {
        return (axis, at, below);
    }
    // The exact median keeps the tree shallow when many points tie.
    let middle = rows.len() / 2;
    rows.select_nth_unstable_by(middle, |&a, &b| value(points, a, axis).total_cmp(&value(points, b, axis)));
    (axis, value(points, rows[middle], axis), middle)
}

#[inline]
fn value<T: Real>(points: Points<'_, T>, row: u32, axis: usize) -> f64 {
    points.values()[row as usize * points.dims() + axis].into()
}

#[inline]
fn extent(values: impl IntoIterator<Item = f64>) -> [f64; 2] {
    let widen =
        |[low, high]: [f64; 2], value| [if value < low { value } else { low }, if value > high { value } else { high }];
    values.into_iter().fold([f64::MAX, f64::MIN], widen)
}
