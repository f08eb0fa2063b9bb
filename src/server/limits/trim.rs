//! Giving freed memory back to the system.
//!
//! glibc keeps freed blocks for reuse. Small ones cannot serve a large request, so without this a
//! server that went from short matches to long ones would hold its budget twice.

use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::budget::Budget;

/// A smaller fall in the budget's use is not worth a trim.
const MIN_FALL_BYTES: usize = 1 << 20;

/// How long freed memory is kept for the next call. Fresh pages make a long Predict slower.
const DELAY: Duration = Duration::from_secs(1);

/// Trims the heap a moment after the budget's use has fallen, and at once if it has fallen by an
/// eighth of the whole budget. It never returns.
pub(crate) async fn return_freed_memory(budget: &Budget) {
    let trim = async || {
        budget.reset_peak();
        spawn_blocking(trim_heap).await.ok();
    };
    let large_fall = MIN_FALL_BYTES.max(budget.total() / 8);
    loop {
        budget.fallen_by(MIN_FALL_BYTES).await;
        while timeout(DELAY, budget.fallen_by(large_fall)).await.is_ok() {
            trim().await;
        }
        trim().await;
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
