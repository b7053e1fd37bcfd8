//! Memory for vectors, and hints that hide its latency.

use crate::pages::ask_for_huge_pages;

const CACHE_LINE: usize = 64;
/// About how many values ahead of a kernel its input is fetched.
pub const VALUES_AHEAD: usize = 1024;

/// Zeroed memory, aligned for vectors. Whoever first writes to a page faults it in, so that threads share that cost.
pub struct Pages {
    bytes: Vec<u8>,
    aligned: std::ops::Range<usize>,
}

impl Pages {
    pub fn zeroed(len: usize) -> Self {
        /// Below this they save little, and a virtual machine can be slow to supply one that has lain unused.
        const WORTH_HUGE_PAGES: usize = 16 << 20;
        let mut bytes = vec![0; len + CACHE_LINE];
        if len >= WORTH_HUGE_PAGES {
            ask_for_huge_pages(&mut bytes);
        }
        let start = bytes.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        Self { bytes, aligned: start..start + len }
    }

    #[inline(always)]
    pub fn values<T: bytemuck::Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes[self.aligned.clone()])
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes[self.aligned.clone()]
    }
}

/// Starts to load the cache line of `values[index]`, which need not exist.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
pub fn prefetch<T>(values: &[T], index: usize) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 CPU has the instruction, and it faults on no address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(values.as_ptr().wrapping_add(index).cast());
    }
}

/// Starts to load all of `values`.
#[inline(always)]
pub fn prefetch_all<T>(values: &[T]) {
    let mut index = 0;
    while index < values.len() {
        prefetch(values, index);
        index += CACHE_LINE / size_of::<T>();
    }
    prefetch(values, values.len().saturating_sub(1));
}
