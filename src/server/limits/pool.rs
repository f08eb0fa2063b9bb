//! Running jobs on blocking threads, with the clients taking turns.
//!
//! There are two queues, called lanes, so that no short job waits for a long one. Each lane is a
//! semaphore with a permit for each core. A job takes its client's permit before it waits for the
//! lane's, so each client has at most one job waiting there. tokio's semaphores are first in, first
//! out, which makes this a round robin among the clients.

use std::sync::Arc;
use std::time::Duration;
use std::{future, panic};

use tokio::sync::{AcquireError, Semaphore};
use tokio::task::{self, JoinError};
use tokio::time::sleep;
use tokio_util::task::AbortOnDropHandle;

use super::cost::Cost;

/// The server's two lanes: for short jobs, and for long ones.
#[derive(Clone, Debug)]
pub(crate) struct Pool {
    lanes: [Arc<Semaphore>; 2],
    cores: usize,
    /// In a simulation, no thread starts, and a job takes this many times its estimate.
    slowdown: Option<u32>,
}

/// One permit for each lane, which a client's job must hold while it waits in that lane.
#[derive(Debug)]
pub(super) struct ClientPermits([Semaphore; 2]);

impl Default for ClientPermits {
    fn default() -> Self {
        Self([Semaphore::new(1), Semaphore::new(1)])
    }
}

impl Pool {
    pub(crate) fn new(cores: usize, slowdown: Option<u32>) -> Self {
        Self {
            lanes: [(); 2].map(|()| Arc::new(Semaphore::new(cores))),
            cores,
            slowdown,
        }
    }

    pub(crate) fn running_jobs(&self) -> usize {
        let running = |lane: &Arc<Semaphore>| self.cores - lane.available_permits();
        self.lanes.iter().map(running).sum()
    }

    /// Runs a job in its client's turn. If this future is dropped while the job waits, it never starts.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        permits: Arc<ClientPermits>,
        cost: Cost,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        // A call is not polled while its client is not reading. If the call waited for the permits
        // itself, it could be granted one and block other jobs, so a separate task waits instead.
        let task =
            AbortOnDropHandle::new(task::spawn(self.clone().wait_and_run(permits, cost, job)));
        match task.await {
            Ok(Ok(Ok(output))) => output,
            Ok(Ok(Err(error))) | Err(error) if error.is_panic() => {
                panic::resume_unwind(error.into_panic())
            }
            // The runtime is shutting down, and is about to drop the caller too.
            _ => future::pending().await,
        }
    }

    async fn wait_and_run<T: Send + 'static>(
        self,
        permits: Arc<ClientPermits>,
        cost: Cost,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Result<T, JoinError>, AcquireError> {
        let lane = usize::from(!cost.is_short());
        let own_permit = permits.0[lane].acquire().await?;
        let lane_permit = Arc::clone(&self.lanes[lane]).acquire_owned().await?;
        drop(own_permit);
        // A job that has started runs to its end, and keeps its permit even if its call is cancelled.
        let job = move || {
            let _permit = lane_permit;
            job()
        };
        let running = match self.slowdown {
            None => task::spawn_blocking(job),
            Some(slowdown) => task::spawn(async move {
                sleep(Duration::from_nanos(cost.nanos as u64) * slowdown).await;
                job()
            }),
        };
        Ok(running.await)
    }
}
