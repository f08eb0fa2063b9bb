//! Timeouts that do not count the time for which the arena was suspended, as by Ctrl-Z.

use std::time::Duration;

use tokio::time::sleep;

/// A wait is counted in this many slices, so a suspension uses up no more than one of them.
const SLICES: u32 = 8;

pub(super) async fn wait(time: Duration) {
    for _ in 0..SLICES {
        sleep(time / SLICES).await;
    }
}

/// The output of `work`, unless that takes longer than `limit`.
pub(super) async fn timeout<T>(limit: Duration, work: impl Future<Output = T>) -> Option<T> {
    tokio::select! {
        biased;
        output = work => Some(output),
        () = wait(limit) => None,
    }
}
