//! Making the process's memory follow the budget.

/// Has glibc return blocks of 2 MiB and more to the system as soon as they are freed.
///
/// Left alone, it learns to keep them, in a pool for each thread. In the load run on 16 threads,
/// that took the peak from under the budget to 1.9 times it.
#[allow(
    unsafe_code,
    reason = "glibc has no safe way to set this from inside a process"
)]
pub(super) fn release_large_blocks() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes no pointers, and the caller has not started another thread yet.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 2 << 20);
    }
}
