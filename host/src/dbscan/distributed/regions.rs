//! A region of space for each rank, from cuts along grid lines that balance the cost.

use std::ops::Range;

use rayon::prelude::*;

use super::Parcels;
use super::cost::Sample;
use crate::Real;
use crate::dbscan::Dbscan;
use crate::dbscan::partition::{Cut, Grid, widest_axis};
use crate::metric::reduce;
use crate::points::is_finite;
use crate::source::{Source, with_source};

pub struct Regions<'a> {
    dbscan: &'a Dbscan,
    /// At index `r`, the cut that parts rank `r - 1` from rank `r`. A range of ranks is cut at its middle.
    cuts: Vec<Cut>,
}

impl<'a> Regions<'a> {
    pub fn plan(dbscan: &'a Dbscan, ranks: usize, sample: &Sample) -> Self {
        let mut regions = Self { dbscan, cuts: vec![Cut::default(); ranks] };
        let mut points: Vec<_> = sample.values.chunks_exact(sample.dims).zip(sample.costs.iter().copied()).collect();
        regions.divide(0..ranks, &mut points);
        regions
    }

    fn divide(&mut self, ranks: Range<usize>, points: &mut [(&[f64], f64)]) {
        if ranks.len() < 2 || points.is_empty() {
            return;
        }
        let middle = ranks.start.midpoint(ranks.end);
        let axis = widest_axis(points.iter().map(|&(point, _)| point));
        points.sort_by(|a, b| a.0[axis].total_cmp(&b.0[axis]));
        let total: f64 = points.iter().map(|(_, cost)| cost).sum();
        let mut due = total * (middle - ranks.start) as f64 / ranks.len() as f64;
        let paid = points.iter().position(|(_, cost)| {
            due -= cost;
            due < 0.0
        });
        let along = |index: usize| points[index].0[axis];
        let last = points.len() - 1;
        let at = Grid::new(self.dbscan, points[0].0.len()).snap(along(paid.unwrap_or(last)), along(0), along(last));
        self.cuts[middle] = Cut { axis, at };
        let (below, above) = points.split_at_mut(points.partition_point(|(point, _)| point[axis] < at));
        self.divide(ranks.start..middle, below);
        self.divide(middle..ranks.end, above);
    }

    /// The rows that each rank needs, in ascending order. Points that are not finite go nowhere.
    pub fn route(&self, slab: Source<'_>) -> Parcels<u32> {
        const RUN: usize = 1 << 16;
        let ranks = self.cuts.len();
        let route_run = |run: usize| {
            let mut rows = vec![Vec::new(); ranks];
            with_source!(slab, |points| for row in run * RUN..points.len().min((run + 1) * RUN) {
                if is_finite(points.row(row)) {
                    self.deliver(points.row(row), 0..ranks, &mut |rank| rows[rank].push(row as u32));
                }
            });
            rows
        };
        let runs: Vec<_> = (0..slab.len().div_ceil(RUN)).into_par_iter().map(route_run).collect();
        let lens: Vec<usize> = (0..ranks).map(|rank| runs.iter().map(|run| run[rank].len()).sum()).collect();
        let mut values = Vec::with_capacity(lens.iter().sum());
        (0..ranks).for_each(|rank| runs.iter().for_each(|run| values.extend(&run[rank])));
        Parcels { values, lens }
    }

    /// Names the rank among these whose region holds a point, and every one whose region may be within eps of it.
    fn deliver<T: Real>(&self, point: &[T], mut ranks: Range<usize>, to: &mut impl FnMut(usize)) {
        let &Dbscan { eps, metric, .. } = self.dbscan;
        while ranks.len() > 1 {
            let middle = ranks.start.midpoint(ranks.end);
            let Cut { axis, at } = self.cuts[middle];
            let past_cut = point[axis].into() - at;
            let (below, above) = (ranks.start..middle, middle..ranks.end);
            let far_side;
            (ranks, far_side) =
                std::hint::select_unpredictable(past_cut < 0.0, (below.clone(), above.clone()), (above, below));
            // Rounding is monotonic, so no point beyond the cut comes out nearer than the cut does.
            if reduce(metric, past_cut) <= reduce(metric, eps) {
                self.deliver(point, far_side, to);
            }
        }
        to(ranks.start);
    }
}
