//! The time that a program has to start, while other programs start on the same cores.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::Duration;

use tokio::time::sleep;

/// How often the count of starting processes is looked at. A suspension uses up only one step.
const STEP: Duration = Duration::from_millis(100);

/// However many processes share a core, an allowance grows by no more than this factor.
const MAX_SHARING: usize = 6;

/// How many of a run's processes are still starting.
#[derive(Clone, Default)]
pub(crate) struct StartUps(Arc<AtomicUsize>);

/// Counts some processes as starting, until it is dropped.
pub(super) struct Starting {
    all: StartUps,
    processes: usize,
}

impl StartUps {
    pub(super) fn add(&self, processes: usize) -> Starting {
        self.0.fetch_add(processes, Relaxed);
        Starting {
            all: self.clone(),
            processes,
        }
    }

    /// Waits until a starting process has had `allowance` of a core's time.
    pub(super) async fn wait(&self, mut allowance: Duration) {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        while !allowance.is_zero() {
            let sharing = (self.0.load(Relaxed) / cores).clamp(1, MAX_SHARING);
            sleep(STEP).await;
            allowance = allowance.saturating_sub(STEP / sharing as u32);
        }
    }
}

impl Drop for Starting {
    fn drop(&mut self) {
        self.all.0.fetch_sub(self.processes, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::Instant;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn an_allowance_is_longer_only_while_many_processes_are_starting() {
        let cores = thread::available_parallelism().unwrap().get();
        let (all, start) = (StartUps::default(), Instant::now());
        let others = all.add(4 * cores);
        let started = async {
            sleep(Duration::from_secs(8)).await;
            drop(others);
        };
        tokio::join!(all.wait(Duration::from_secs(10)), started);
        // The first 8 seconds count as 2.
        assert_eq!(start.elapsed().as_secs(), 16);
    }
}
