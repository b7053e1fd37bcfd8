//! Exact DBSCAN: vectorised HPDBSCAN on threads and, with the `mpi` feature, across machines.
//!
//! Start at [`Dbscan`].

mod cores;
pub mod distributed;
mod engine;
mod forest;
mod geometry;
mod kernels;
mod labels;
mod lanes;
mod link;
mod pairs;
mod partition;
mod precision;
mod search;
mod sizes;
mod sort;
mod source;
#[cfg(test)]
mod tests;
mod tree;

use std::time::Duration;

pub use sizes::{Dropped, SizeLimits};

use crate::simd::Vectors;
use crate::{Clustering, Metric, Points, Real};

/// The most points that one call clusters.
pub const MAX_POINTS: usize = i32::MAX as usize;

/// Checked DBSCAN parameters.
///
/// Two points are neighbours when their distance, in `f64` arithmetic, is at most eps. A point with at least min-pts
/// neighbours, itself included, is a core point. Clusters are numbered in the order of their first core points, and a
/// border point takes the lowest number among its core neighbours. A point with a coordinate that is not finite is
/// noise. The labels do not depend on the thread count or the instruction set.
///
/// ```
/// use fpga_dbscan_host::dbscan::Dbscan;
/// use fpga_dbscan_host::{Label, Metric, Points};
///
/// let values = [0.0, 0.0, 3.0, 4.0, 50.0, 50.0];
/// let dbscan = Dbscan::new(5.0, 2)?.metric(Metric::Euclidean);
/// let clustering = dbscan.cluster(Points::new(&values, 2)?);
/// assert_eq!(clustering.labels, [Label::cluster(0), Label::cluster(0), Label::NOISE]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Large inputs run on the current rayon pool, and small ones on the calling thread. Calls from rayon tasks are fine.
#[derive(Clone, Copy, Debug)]
pub struct Dbscan {
    eps: f64,
    min_pts: usize,
    metric: Metric,
    vectors: Vectors,
    /// Overrides the trial between the stages and the pass over all pairs, so that tests reach both.
    one_pass: Option<bool>,
}

/// A parameter outside its range.
#[derive(Debug, thiserror::Error, PartialEq)]
pub enum ParameterError {
    /// eps is negative, infinite or NaN.
    #[error("eps must be a finite number that is not negative, but is {0}")]
    Eps(f64),
    /// min-pts is 0.
    #[error("min-pts must be at least 1, as a point counts as its own neighbour")]
    MinPts,
    /// No cluster size lies between the limits.
    #[error("min-size {min} is above max-size {max}, so no cluster could remain")]
    Sizes {
        /// The lower limit.
        min: usize,
        /// The upper limit.
        max: usize,
    },
}

/// How long each stage of a clustering took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageTimes {
    /// Sorting the points along the grid, and indexing them.
    pub sort: Duration,
    /// Counting neighbours to find the core points.
    pub count: Duration,
    /// Linking the core points within each partition.
    pub link: Duration,
    /// Merging clusters across partitions.
    pub merge: Duration,
    /// Numbering the clusters and labelling every point.
    pub label: Duration,
}

impl StageTimes {
    /// Each stage's name and time, in order.
    pub fn stages(&self) -> [(&'static str, Duration); 5] {
        [("sort", self.sort), ("count", self.count), ("link", self.link), ("merge", self.merge), ("label", self.label)]
    }

    /// The time of all stages.
    pub fn total(&self) -> Duration {
        self.stages().iter().map(|&(_, time)| time).sum()
    }
}

impl Dbscan {
    /// Checks the parameters. The metric starts as Manhattan, as in the hardware.
    pub fn new(eps: f64, min_pts: usize) -> Result<Self, ParameterError> {
        if !(eps.is_finite() && eps >= 0.0) {
            return Err(ParameterError::Eps(eps));
        }
        if min_pts == 0 {
            return Err(ParameterError::MinPts);
        }
        Ok(Self { eps, min_pts, metric: Metric::default(), vectors: Vectors::default(), one_pass: None })
    }

    /// Sets the metric.
    #[must_use]
    pub fn metric(self, metric: Metric) -> Self {
        Self { metric, ..self }
    }

    /// Sets the instruction set, which starts as the widest that the CPU has.
    #[must_use]
    pub fn vectors(self, vectors: Vectors) -> Self {
        Self { vectors, ..self }
    }

    /// Clusters the points.
    ///
    /// # Panics
    ///
    /// If there are more than [`MAX_POINTS`].
    pub fn cluster<T: Real>(&self, points: Points<'_, T>) -> Clustering {
        self.cluster_timed(points).0
    }

    /// Clusters the points as [`cluster`](Self::cluster) does, and says where the time went.
    pub fn cluster_timed<T: Real>(&self, points: Points<'_, T>) -> (Clustering, StageTimes) {
        engine::cluster(self, points.into())
    }
}
