//! Tuning glibc's allocator to suit the server's memory budget, or a bulk job.

use std::num::NonZero;
use std::{env, thread};

/// A budget with this much for each thread can afford the freed blocks that glibc keeps for them.
const AMPLE_BYTES_PER_THREAD: u64 = 256 << 20;

/// Sets how large a freed block glibc keeps for reuse. Call it before any worker starts, since glibc
/// fixes its number of pools early.
///
/// glibc keeps freed blocks in pools, in a server one for each worker, and `malloc_trim` leaves the
/// end of each alone. With a small budget and many threads, that doubles the process's memory, so large
/// blocks then go back to the system at once. With an ample budget they are kept, which makes a
/// Predict on a million numbers a fifth faster than with glibc's own settings.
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
    if budget.is_some() {
        set(libc::M_ARENA_MAX, 1 + threads.min(1024) as i32);
    }
    set(libc::M_MMAP_THRESHOLD, largest_kept);
    set(libc::M_TRIM_THRESHOLD, most_kept);
}

/// Suits the allocator to a job that answers blocks of rows on several threads.
pub(super) fn tune_for_bulk_job() {
    // The rows of each block would otherwise be given back to the system, and the next faulted in afresh.
    set(libc::M_MMAP_THRESHOLD, 2 << 20);
    set(libc::M_TRIM_THRESHOLD, 8 << 20);
    // A thread's own pool is faster, but reserves 64 MiB of address space, which a long row may need.
    if rlimit::Resource::AS
        .get_soft()
        .is_ok_and(|limit| limit != rlimit::INFINITY)
    {
        set(libc::M_ARENA_MAX, 1);
    }
}

#[allow(
    unsafe_code,
    reason = "glibc has no safe way to set this from inside a process"
)]
fn set(parameter: i32, value: i32) {
    // SAFETY: `mallopt` takes no pointers, and glibc's takes the allocator's lock.
    unsafe { libc::mallopt(parameter, value) };
}
