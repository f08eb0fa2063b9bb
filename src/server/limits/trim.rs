//! Giving freed memory back to the system.
//!
//! glibc keeps freed blocks for reuse. Small ones cannot serve a large request, so without this a
//! server that went from short matches to long ones would hold its budget twice.

use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

/// How often the heap is trimmed. Until then freed memory serves the next call, since fresh pages
/// make a long Predict slower.
const PERIOD: Duration = Duration::from_secs(2);

/// Trims the heap for ever.
pub(crate) async fn return_freed_memory() {
    loop {
        sleep(PERIOD).await;
        spawn_blocking(trim_heap).await.ok();
    }
}

#[allow(
    unsafe_code,
    reason = "glibc has no safe way to do this, and the load case `waves` keeps 1.2 GiB without it"
)]
fn trim_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `malloc_trim` takes no pointers and is thread-safe. It touches only free memory.
    unsafe {
        libc::malloc_trim(0);
    }
}
