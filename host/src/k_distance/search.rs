//! Walks the tree once for a packet of queries that lie close together.

use fpga_dbscan_metric::PerMetric;

use super::nearest::{Lanes, Nearest, PACKET, zip};
use super::tree::{Content, LEAF_POINTS, Node};
use crate::metric::accumulate;
use crate::simd::Vectors;
use crate::{Metric, Points, Real, with_simd};

/// Gives each query's reduced distance to its `rank`-th nearest point.
pub struct Search<'a, T> {
    pub points: Points<'a, T>,
    pub tree: &'a Node<'a>,
    /// From one to [`PACKET`] rows.
    pub queries: &'a [u32],
    pub rank: usize,
    pub vectors: Vectors,
}

impl<T: Real> PerMetric for Search<'_, T> {
    type Output = Lanes;

    fn run<const METRIC: usize>(self) -> Lanes {
        with_simd!(self.vectors, |_simd| self.walk(const { Metric::ALL[METRIC] }))
    }
}

impl<T: Real> Search<'_, T> {
    #[inline(always)]
    fn walk(&self, metric: Metric) -> Lanes {
        let query = |lane: usize| self.points.row(self.queries[lane.min(self.queries.len() - 1)] as usize);
        let along = |axis: usize| std::array::from_fn(|lane| query(lane)[axis].into());
        let queries: Vec<Lanes> = (0..self.points.dims()).map(along).collect();
        let (mut nearest, mut reach) = (Nearest::new(self.rank), [f64::INFINITY; PACKET]);
        let (mut waiting, mut leaf) = (Vec::with_capacity(32), Vec::<f64>::with_capacity(LEAF_POINTS * queries.len()));
        waiting.push(self.tree);
        while let Some(node) = waiting.pop() {
            let gaps = queries.iter().zip(&node.bounds);
            let gaps = gaps.map(|(&query, &[low, high])| zip(query, query, |a, b| a - clamp(b, low, high)));
            let within = below(measure(metric, gaps), reach);
            match &node.content {
                _ if within == 0 => {}
                Content::Halves { axis, at, halves } => {
                    let low = within & below(queries[*axis], [*at; PACKET]);
                    let first = usize::from(2 * low.count_ones() < within.count_ones());
                    waiting.extend([&halves[1 - first], &halves[first]]);
                }
                Content::Rows(rows) => {
                    // Fetched in a loop of their own, the rows' cache misses overlap.
                    leaf.clear();
                    for &row in *rows {
                        leaf.extend(self.points.row(row as usize).iter().map(|&value| value.into()));
                    }
                    for point in leaf.chunks_exact(queries.len()) {
                        let gaps =
                            queries.iter().zip(point).map(|(&query, &value)| zip(query, [value; PACKET], |a, b| a - b));
                        let distances = measure(metric, gaps);
                        if below(distances, reach) != 0 {
                            nearest.offer(distances, &mut reach);
                        }
                    }
                }
            }
        }
        reach
    }
}

/// The reduced distances that the gaps along each axis make.
#[inline(always)]
fn measure(metric: Metric, gaps: impl Iterator<Item = Lanes>) -> Lanes {
    let mut reduced = [0.0; PACKET];
    for gap in gaps {
        reduced = zip(reduced, gap, |reduced, gap| accumulate(metric, reduced, gap));
        // Keeps the compiler from vectorising a maximum across the axes, with gathers, instead of across the lanes.
        std::hint::black_box(());
    }
    reduced
}

/// A bit for each lane in which `a` is less than `b`.
#[inline(always)]
fn below(a: Lanes, b: Lanes) -> u32 {
    let mut bits = 0;
    for lane in 0..PACKET {
        bits |= u32::from(a[lane] < b[lane]) << lane;
    }
    bits
}

/// As `f64::clamp`, without its check.
#[inline(always)]
fn clamp(value: f64, low: f64, high: f64) -> f64 {
    let raised = if value > low { value } else { low };
    if raised < high { raised } else { high }
}
