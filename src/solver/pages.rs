//! Allocating the large arrays of a long row.

/// An empty vector with room for `count` items.
///
/// Fresh memory is faulted in 4 KiB at a time, which takes longer than computing a row's links. So
/// this asks Linux for huge pages, as NumPy does for its large arrays.
pub(super) fn with_capacity<T>(count: usize) -> Vec<T> {
    let items = Vec::with_capacity(count);
    #[cfg(target_os = "linux")]
    advise_huge_pages(items.as_ptr(), count);
    items
}

#[cfg(target_os = "linux")]
#[allow(
    unsafe_code,
    reason = "it saves a third to a half of a long match's set-up; see docs/performance.md"
)]
fn advise_huge_pages<T>(items: *const T, count: usize) {
    const HUGE_PAGE_BYTES: usize = 2 << 20;

    // Only whole huge pages inside the array are requested, so memory use stays within capacity.
    let start = items.addr().next_multiple_of(HUGE_PAGE_BYTES);
    let end = items.wrapping_add(count).addr() / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES;
    if start < end {
        let address = items.with_addr(start).cast_mut().cast();
        // SAFETY: The range lies inside one live allocation, and this advice changes neither what
        // it holds nor what may be done with it. If it is refused, the pages are the usual ones.
        unsafe { libc::madvise(address, end - start, libc::MADV_HUGEPAGE) };
    }
}
