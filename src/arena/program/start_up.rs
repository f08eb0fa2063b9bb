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

/// The programs of a run, as they start.
#[derive(Default)]
pub(crate) struct StartUps(Arc<Counts>);

#[derive(Default)]
struct Counts {
    programs: AtomicUsize,
    starting_processes: AtomicUsize,
}

/// Times the start of one program's processes.
#[derive(Clone)]
pub(super) struct Allowance {
    counts: Arc<Counts>,
    own_processes: usize,
}

/// Counts a program's processes as starting, until it is dropped.
pub(super) struct Starting(Allowance);

impl StartUps {
    pub(super) fn add(&self, processes: usize) -> (Allowance, Starting) {
        self.0.programs.fetch_add(1, Relaxed);
        self.0.starting_processes.fetch_add(processes, Relaxed);
        let allowance = Allowance {
            counts: Arc::clone(&self.0),
            own_processes: processes,
        };
        (allowance.clone(), Starting(allowance))
    }
}

impl Allowance {
    /// Waits until a starting process has had `time` on a core. Once the other programs of a run have
    /// started, that is plain time, so that a program that never answers does not hold them up.
    pub(super) async fn wait(&self, mut time: Duration) {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        while !time.is_zero() {
            let starting = self.counts.starting_processes.load(Relaxed);
            let is_last = starting <= self.own_processes && self.counts.programs.load(Relaxed) > 1;
            let sharing = if is_last { 1 } else { starting / cores };
            sleep(STEP).await;
            time = time.saturating_sub(STEP / sharing.clamp(1, MAX_SHARING) as u32);
        }
    }
}

impl Drop for Starting {
    fn drop(&mut self) {
        let Allowance {
            counts,
            own_processes,
        } = &self.0;
        counts.starting_processes.fetch_sub(*own_processes, Relaxed);
    }
}

#[cfg(test)]
mod tests {
    use tokio::time::Instant;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn an_allowance_is_longer_only_while_other_programs_are_starting() {
        let cores = thread::available_parallelism().unwrap().get();
        let (all, start) = (StartUps::default(), Instant::now());
        let ((own, _starting), (_, others)) = (all.add(2 * cores), all.add(2 * cores));
        let started = async {
            sleep(Duration::from_secs(8)).await;
            drop(others);
        };
        tokio::join!(own.wait(Duration::from_secs(10)), started);
        // The first 8 seconds count as 2.
        assert_eq!(start.elapsed().as_secs(), 16);
    }
}
