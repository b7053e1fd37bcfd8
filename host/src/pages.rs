//! A hint for large allocations.

/// Huge pages spare most page faults, and misses of the TLB. The kernel is free to decline.
#[cfg_attr(not(target_os = "linux"), expect(unused_variables))]
pub fn ask_for_huge_pages<R>(values: &mut [R]) {
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = values.as_mut_ptr().cast::<u8>();
        let lead = start.align_offset(HUGE_PAGE);
        let length = size_of_val(values).saturating_sub(lead) / HUGE_PAGE * HUGE_PAGE;
        if length > 0 {
            // SAFETY: the range lies within `values`, and this advice changes none of its contents.
            unsafe { libc::madvise(start.add(lead).cast(), length, libc::MADV_HUGEPAGE) };
        }
    }
}
