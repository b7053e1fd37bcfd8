//! What a run reports.

use std::time::Duration;

use crate::Clustering;

/// What a run found, and what that took.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The labels. Objects are numbered in the order of their first core points.
    pub clustering: Clustering,
    /// How much there was to do.
    pub work: Work,
    /// Where the time went.
    pub times: PhaseTimes,
    /// How often threads got in each other's way.
    pub swaps: Swaps,
}

/// How much a run had to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Work {
    /// How many splits there were: fewer than asked for if the points are too few, or too close for eps, to divide.
    pub splits: usize,
    /// The min-pts of the local step.
    pub local_min_pts: usize,
    /// How many points the splits held. Regions of space overlap, so some points count more than once.
    pub local_points: usize,
    /// How many clusters the splits had before merging.
    pub local_clusters: usize,
    /// How many patches were summarised for merging.
    pub summaries: usize,
}

/// The wall time of each phase. Merging starts as soon as a thread is free; only what outlasts phase I counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PhaseTimes {
    /// Dealing the points into splits.
    pub split: Duration,
    /// Phase I: until the last split is clustered and summarised.
    pub local: Duration,
    /// Phase II: merging the summaries.
    pub merge: Duration,
    /// Phase III: numbering the objects and labelling every point.
    pub relabel: Duration,
}

/// The compare-and-swap operations of a run: those that book tasks, and those that link the flat forest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Swaps {
    /// How many were tried.
    pub tried: u64,
    /// How many of them another thread forestalled.
    pub failed: u64,
}

impl Swaps {
    /// The share that failed, or 0 if none was tried.
    pub fn failed_share(self) -> f64 {
        self.failed as f64 / self.tried.max(1) as f64
    }

    pub(super) fn count(&mut self, succeeded: bool) -> bool {
        self.tried += 1;
        self.failed += u64::from(!succeeded);
        succeeded
    }
}

impl std::iter::Sum for Swaps {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |a, b| Self { tried: a.tried + b.tried, failed: a.failed + b.failed })
    }
}
