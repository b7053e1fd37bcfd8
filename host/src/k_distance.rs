//! The sorted k-distance curve, and an eps from its knee.

use rand::SeedableRng;
use rand::rngs::StdRng;
use rayon::prelude::*;

use crate::metric::{accumulate, restore};
use crate::{Metric, Points, Real};

const LEAF_POINTS: usize = 32;
/// The share of the points, from the densest, within which the knee is sought. The last few would set the scale.
const KNEE_WITHIN: f64 = 0.995;

/// For up to `samples` points, the least eps at which each is a core point, in no order.
///
/// Every point counts as a neighbour, and the sample is the same on every call. Points with a NaN or infinite
/// coordinate are left out. With fewer than `min_pts` points, there are no distances.
///
/// ```
/// use fpga_dbscan_host::{Metric, Points, k_distance};
///
/// let mut distances = k_distance::distances(Points::new(&[0.0, 1.0, 5.0], 1)?, Metric::Manhattan, 2, 100);
/// distances.sort_by(f64::total_cmp);
/// assert_eq!(distances, [1.0, 1.0, 4.0]);
/// # Ok::<(), fpga_dbscan_host::ShapeError>(())
/// ```
pub fn distances<T: Real>(points: Points<'_, T>, metric: Metric, min_pts: usize, samples: usize) -> Vec<f64> {
    let valid = |&row: &u32| points.row(row as usize).iter().all(|&value| value.into().is_finite());
    let mut rows: Vec<u32> = (0..points.len() as u32).filter(valid).collect();
    if min_pts == 0 || rows.len() < min_pts {
        return Vec::new();
    }
    let chosen = rand::seq::index::sample(&mut StdRng::seed_from_u64(0), rows.len(), samples.min(rows.len()));
    let queries: Vec<u32> = chosen.into_iter().map(|at| rows[at]).collect();
    let tree = Node::build(points, &mut rows);
    let distance = |row: u32| {
        let mut search =
            Search { points, metric, query: points.row(row as usize), nearest: Default::default(), min_pts };
        search.visit(&tree);
        restore(metric, search.reach())
    };
    queries.into_par_iter().map(distance).collect()
}

/// The index of the knee of a rising curve: where it lies farthest beneath the straight line between its ends.
///
/// The knee is never a distance of zero, so there is none if all are.
pub fn knee(sorted: &[f64]) -> Option<usize> {
    let first = sorted.iter().position(|&distance| distance > 0.0)?;
    let last = ((sorted.len() as f64 * KNEE_WITHIN).ceil() as usize - 1).max(first);
    let slope = (sorted[last] - sorted[first]) / (last - first).max(1) as f64;
    let depth = |at: usize| slope * (at - first) as f64 - sorted[at];
    (first..=last).max_by(|&a, &b| depth(a).total_cmp(&depth(b)))
}

/// A k-d tree over row numbers.
enum Node<'a> {
    Leaf(&'a [u32]),
    Split { axis: usize, at: f64, halves: Box<[Node<'a>; 2]> },
}

impl<'a> Node<'a> {
    fn build<T: Real>(points: Points<'_, T>, rows: &'a mut [u32]) -> Self {
        if rows.len() <= LEAF_POINTS {
            return Self::Leaf(rows);
        }
        let value = |row: u32, axis: usize| -> f64 { points.row(row as usize)[axis].into() };
        let spread = |axis: usize| {
            let some = rows.iter().step_by(rows.len() / LEAF_POINTS).map(|&row| value(row, axis));
            let (low, high) = some.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
            high - low
        };
        let axis =
            (0..points.dims()).map(|axis| (spread(axis), axis)).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(0, |it| it.1);
        let middle = rows.len() / 2;
        rows.select_nth_unstable_by(middle, |&a, &b| value(a, axis).total_cmp(&value(b, axis)));
        let at = value(rows[middle], axis);
        let (low, high) = rows.split_at_mut(middle);
        let halves = rayon::join(|| Self::build(points, low), || Self::build(points, high));
        Self::Split { axis, at, halves: Box::new(halves.into()) }
    }
}

struct Search<'a, T> {
    points: Points<'a, T>,
    metric: Metric,
    query: &'a [T],
    /// The bits of the least distances so far, which order as the distances do. Euclidean ones are squared.
    nearest: std::collections::BinaryHeap<u64>,
    min_pts: usize,
}

impl<T: Real> Search<'_, T> {
    /// A point must be nearer than this to matter.
    fn reach(&self) -> f64 {
        self.nearest
            .peek()
            .filter(|_| self.nearest.len() == self.min_pts)
            .map_or(f64::INFINITY, |&bits| f64::from_bits(bits))
    }

    fn measure(&self, gaps: impl Iterator<Item = f64>) -> f64 {
        gaps.fold(0.0, |reduced, gap| accumulate(self.metric, reduced, gap))
    }

    fn visit(&mut self, node: &Node) {
        match node {
            Node::Leaf(rows) => {
                for &row in *rows {
                    let pairs = self.points.row(row as usize).iter().zip(self.query);
                    let distance = self.measure(pairs.map(|(&a, &b)| a.into() - b.into()));
                    if distance < self.reach() {
                        self.nearest.push(distance.to_bits());
                        if self.nearest.len() > self.min_pts {
                            self.nearest.pop();
                        }
                    }
                }
            }
            Node::Split { axis, at, halves } => {
                let gap = self.query[*axis].into() - at;
                let near = usize::from(gap >= 0.0);
                self.visit(&halves[near]);
                if self.measure(std::iter::once(gap)) < self.reach() {
                    self.visit(&halves[1 - near]);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn distances_equal_those_of_a_full_sort() {
        let mut random = StdRng::seed_from_u64(1);
        for (metric, power) in [(Metric::Manhattan, 1), (Metric::Euclidean, 2), (Metric::Chebyshev, 0)] {
            let values: Vec<f64> = (0..900).map(|_| random.random_range(0..12).into()).collect();
            let points = Points::new(&values, 3).unwrap();
            let between = |a: &[f64], b: &[f64]| {
                let gaps = a.iter().zip(b).map(|(a, b)| (a - b).abs());
                match power {
                    0 => gaps.fold(0.0, f64::max),
                    1 => gaps.sum(),
                    _ => gaps.map(|gap| gap * gap).sum::<f64>().sqrt(),
                }
            };
            let sorted = |mut values: Vec<f64>| {
                values.sort_by(f64::total_cmp);
                values
            };
            let seventh = |a| sorted(points.rows().map(|b| between(a, b)).collect())[6];
            assert_eq!(sorted(distances(points, metric, 7, 300)), sorted(points.rows().map(seventh).collect()));
        }
    }

    #[test]
    fn the_knee_is_where_the_curve_turns_up() {
        assert_eq!(knee(&[1.0, 1.1, 1.2, 1.3, 5.0, 9.0]), Some(3));
        assert_eq!(knee(&[0.0, 0.0, 0.0, 2.0]), Some(3));
        assert_eq!(knee(&[0.0, 0.0]), None);
    }
}
