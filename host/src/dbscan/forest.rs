//! HPDBSCAN's rules, which say what labels mean the same cluster, as a lock-free union-find forest.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

/// Lets threads write to scattered places of one slice.
pub fn as_atomic(values: &mut [u32]) -> &[AtomicU32] {
    const { assert!(align_of::<AtomicU32>() == align_of::<u32>()) };
    // SAFETY: the two types have the same size and alignment, and the borrow is exclusive.
    unsafe { &*(std::ptr::from_mut(values) as *const [AtomicU32]) }
}

/// Sets of positions. The root of each is the point that comes first in the input, however threads interleave.
///
/// An entry only ever moves to another ancestor, so relaxed ordering is enough: a stale one is a longer way to the root.
#[derive(Clone, Copy)]
pub struct Forest<'a> {
    /// The parent plus one; or for a root, 0 or its number with `NUMBERED`.
    entries: &'a [AtomicU32],
    order: &'a [u32],
}

const NUMBERED: u32 = 1 << 31;

impl<'a> Forest<'a> {
    /// Every position starts in a set of its own.
    pub fn new(storage: &'a mut Vec<u32>, order: &'a [u32]) -> Self {
        // Fresh zero pages that are read before they are written fault twice, the second time stopping all threads.
        storage.par_extend(rayon::iter::repeat_n(0, order.len()).with_min_len(1 << 14));
        Self { entries: as_atomic(storage), order }
    }

    #[inline(always)]
    fn parent(self, position: u32) -> Option<u32> {
        let parent = self.entries[position as usize].load(Relaxed).wrapping_sub(1);
        (parent < NUMBERED - 1).then_some(parent)
    }

    pub fn is_root(self, position: u32) -> bool {
        self.parent(position).is_none()
    }

    /// Puts a position that no other thread is joining under one that comes earlier in the input.
    #[inline(always)]
    pub fn attach(self, position: u32, parent: u32) {
        self.entries[position as usize].store(parent + 1, Relaxed);
    }

    #[inline(always)]
    pub fn root(self, mut position: u32) -> u32 {
        while let Some(parent) = self.parent(position) {
            let Some(grandparent) = self.parent(parent) else { return parent };
            self.attach(position, grandparent);
            position = grandparent;
        }
        position
    }

    /// Joins two sets, and returns a position that was the root of both.
    #[inline]
    pub fn join(self, mut a: u32, mut b: u32) -> u32 {
        loop {
            (a, b) = (self.root(a), self.root(b));
            if a == b {
                return a;
            }
            let (early, late) = if self.order[a as usize] < self.order[b as usize] { (a, b) } else { (b, a) };
            if self.entries[late as usize].compare_exchange(0, early + 1, Relaxed, Relaxed).is_ok() {
                return early;
            }
        }
    }

    /// Gives a set its cluster's number, once all joining is over.
    pub fn set_number(self, root: u32, number: u32) {
        self.entries[root as usize].store(NUMBERED | number, Relaxed);
    }

    #[inline(always)]
    pub fn number(self, position: u32) -> u32 {
        self.entries[self.root(position) as usize].load(Relaxed) & !NUMBERED
    }
}
