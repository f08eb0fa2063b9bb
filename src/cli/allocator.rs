//! Tuning glibc's allocator to suit the server's memory budget, or a bulk job that has none.

use std::num::NonZero;
use std::{env, thread};

/// A budget with this much for each thread can afford the freed blocks that glibc keeps for them.
const AMPLE_BYTES_PER_THREAD: u64 = 256 << 20;

/// Sets how large a freed block glibc keeps for reuse. It must be called before any worker starts.
///
/// glibc keeps freed blocks in pools, in a server one for each worker, and `malloc_trim` leaves the
/// end of each alone. With a small budget and many threads, that doubles the process's memory, so large
/// blocks then go back to the system at once. With an ample budget they are kept, which makes a
/// Predict on a million numbers a fifth faster than with glibc's own settings.
#[allow(
    unsafe_code,
    reason = "glibc has no safe way to set this from inside a process"
)]
pub(super) fn tune_for_budget(budget: Option<u64>) {
    let workers = env::var("TOKIO_WORKER_THREADS")
        .ok()
        .and_then(|count| count.parse().ok());
    let threads = workers
        .or(thread::available_parallelism().ok())
        .map_or(1, NonZero::<usize>::get);
    let is_ample = budget.is_none_or(|it| it / threads as u64 >= AMPLE_BYTES_PER_THREAD);
    let (largest_kept, most_kept) = match is_ample {
        true => (16 << 20, 32 << 20),
        false => (2 << 20, 512 << 10),
    };
    // SAFETY: `mallopt` takes no pointers, and glibc's takes the allocator's lock.
    unsafe {
        if budget.is_some() {
            libc::mallopt(libc::M_ARENA_MAX, 1 + threads.min(1024) as i32);
        }
        libc::mallopt(libc::M_MMAP_THRESHOLD, largest_kept);
        libc::mallopt(libc::M_TRIM_THRESHOLD, most_kept);
    }
}
