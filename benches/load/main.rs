//! The real server under load, on loopback: `cargo bench --bench load`.
//!
//! To run only some of the parts named in `main`, name them after `--`. Each is bounded in count and
//! time. Linux only, since memory is read from `/proc`. `docs/performance.md` has the figures.

mod bystander;
mod churn;
mod crowd;
mod flood;
mod hogs;
mod retries;
#[path = "../../tests/support/mod.rs"]
mod support;
mod waves;

use std::time::Duration;

use bytesize::ByteSize;
use futures_util::FutureExt;

const TIME_LIMIT: Duration = Duration::from_mins(5);

#[tokio::main]
async fn main() {
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let wanted: Vec<String> = std::env::args()
        .skip(1)
        .filter(|arg| arg != "--bench")
        .collect();
    let parts = [
        ("crowd", crowd::run().boxed_local()),
        ("hogs", hogs::run().boxed_local()),
        ("retries", retries::run().boxed_local()),
        ("waves", waves::run().boxed_local()),
        ("flood", flood::run().boxed_local()),
        ("churn", churn::run().boxed_local()),
    ];
    for (name, part) in parts {
        if wanted.is_empty() || wanted.iter().any(|arg| arg == name) {
            tokio::time::timeout(TIME_LIMIT, part).await.expect(name);
        }
    }
}

fn size(bytes: usize) -> ByteSize {
    ByteSize(bytes as u64)
}

fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "MISSED" }
}

/// Compares a server's peak memory with the bound that it promises.
fn memory_verdict(peak: usize, budget: usize) -> String {
    let is_met = peak <= budget * 3 / 2 + (32 << 20);
    let [peak, budget] = [peak, budget].map(size);
    format!("peak {peak} on a budget of {budget} ({})", verdict(is_met))
}
