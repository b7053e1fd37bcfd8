//! What the ways to merge have in common.

use std::sync::atomic::{AtomicU8, Ordering};

use super::Swaps;
use super::forest::Node;

/// Phase II.
///
/// Where the paper's threads wait for a task to become ready, these leave it to the thread that makes it ready.
pub trait Merger: Sync {
    /// Says that a split is summarised.
    fn announce(&self, split: usize);

    /// Does the merging that is ready. Each thread calls it after its last announcement.
    fn merge(&self) -> Swaps;

    /// Each outline with the one that stands for its object, once all threads have merged.
    fn roots(&self) -> Vec<(Node, Node)>;
}

/// Takes a task whose status is `open`, unless another thread does.
pub fn book(status: &AtomicU8, open: u8, swaps: &mut Swaps) -> bool {
    status.load(Ordering::Relaxed) == open
        && swaps.count(status.compare_exchange(open, open + 1, Ordering::AcqRel, Ordering::Relaxed).is_ok())
}
