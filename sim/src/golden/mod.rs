//! The definition of the labels, in plain integer code that shares nothing with the hardware or the CPU algorithms.
//!
//! ```
//! use fpga_dbscan_hdl::Metric;
//! use fpga_dbscan_sim::{Frame, golden};
//!
//! let frame = Frame { dims: 1, coordinates: vec![0, 10, 20, 50], threshold: 10, min_pts: 3 };
//! let labels = golden::labels(&frame, Metric::Manhattan);
//! assert_eq!(labels.cluster, [Some(0), Some(0), Some(0), None]);
//! assert_eq!(labels.core.iter_ones().collect::<Vec<_>>(), [1]);
//! ```

pub(crate) mod grid;

use bitvec::vec::BitVec;
use fpga_dbscan_hdl::{Metric, Order};

use crate::{Cluster, Frame, Labels};
use grid::Grid;

/// The distance between two points, to the metric's power: its square for Euclidean.
#[inline]
pub fn distance(metric: Metric, a: &[u32], b: &[u32]) -> u128 {
    let differences = a.iter().zip(b).map(|(a, b)| u64::from(a.abs_diff(*b)));
    match metric.order() {
        Order::Finite(1) => differences.sum::<u64>().into(),
        Order::Finite(2) => differences.map(|difference| u128::from(difference * difference)).sum(),
        Order::Finite(power) => differences.map(|difference| u128::from(difference).pow(power)).sum(),
        Order::Infinite => differences.max().unwrap_or(0).into(),
    }
}

/// Clusters a frame as scikit-learn does.
pub fn labels(frame: &Frame, metric: Metric) -> Labels {
    let near = |a: usize, b: usize| distance(metric, frame.point(a), frame.point(b)) <= frame.threshold;
    let mut grid = Grid::new(frame, metric);

    let enough = frame.min_pts as usize;
    let is_core = |point| grid.around(point).filter(|&other| near(point, other)).take(enough).count() == enough;
    let core: BitVec = (0..frame.len()).map(is_core).collect();

    // Each cluster grows to its end before the next begins, so a border point falls to the lowest number.
    let mut cluster = vec![None; frame.len()];
    let mut next = 0;
    for seed in core.iter_ones() {
        if cluster[seed].is_some() {
            continue;
        }
        let mut unexpanded = vec![seed];
        while let Some(point) = unexpanded.pop() {
            for member in grid.remove_around(point, |other| near(point, other)) {
                cluster[member] = Some(next);
                if core[member] {
                    unexpanded.push(member);
                }
            }
        }
        next += 1;
    }
    Labels { cluster, core }
}

/// The count, bounding box and coordinate sums of each cluster.
pub fn table(frame: &Frame, labels: &Labels) -> Vec<Cluster> {
    let dims = frame.dims;
    let empty = Cluster { count: 0, min: vec![u32::MAX; dims], max: vec![0; dims], sum: vec![0; dims] };
    let mut table = vec![empty; labels.clusters()];
    for (point, cluster) in frame.points().zip(&labels.cluster) {
        let Some(number) = *cluster else { continue };
        let row = &mut table[number as usize];
        row.count += 1;
        for (axis, &value) in point.iter().enumerate() {
            row.min[axis] = row.min[axis].min(value);
            row.max[axis] = row.max[axis].max(value);
            row.sum[axis] += u64::from(value);
        }
    }
    table
}

#[cfg(test)]
mod tests;
