//! One admitted call: what it holds of the server's memory, threads and patience.

use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::task_tracker::TaskTrackerToken;
use tonic::Status;

use super::budget::{Budget, Share};
use super::cost::{CALL_BYTES, Cost};
use super::predict_batch::MAX_ID_BYTES;
use super::{Metrics, status};
use crate::wire::{BadField, CarriesRow, Census, Encoded};

/// What any one call may ask for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) max_row_length: usize,
    pub(crate) idle_timeout: Duration,
}

impl Limits {
    /// Room for the longest row of the longest varints, a move for each, and a batch's id.
    pub(crate) fn max_message_bytes(self) -> usize {
        self.max_row_length
            .saturating_mul(11)
            .saturating_add(2 * MAX_ID_BYTES)
    }
}

/// What all calls share.
#[derive(Debug)]
pub(crate) struct Resources {
    pub(crate) limits: Limits,
    pub(crate) metrics: Metrics,
    pub(crate) budget: Arc<Budget>,
    /// Cancelled when the shutdown's grace is over.
    pub(crate) stopped: CancellationToken,
    /// One permit for each long job that may run at once.
    threads: Arc<Semaphore>,
}

impl Resources {
    pub(crate) fn new(limits: Limits, memory_budget: usize) -> prometheus::Result<Arc<Self>> {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        let budget = Budget::new(memory_budget);
        Ok(Arc::new(Self {
            limits,
            metrics: Metrics::new(Arc::clone(&budget))?,
            budget,
            stopped: CancellationToken::new(),
            threads: Arc::new(Semaphore::new(cores)),
        }))
    }
}

/// One call. Its request and response bodies, its handler and its long jobs each hold it, so its
/// memory stays counted until the last of them is gone.
#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) resources: Arc<Resources>,
    buffers: Share,
    work: Share,
    progress: Mutex<Instant>,
    /// Present if shutdown should wait for this call.
    _awaited: Option<TaskTrackerToken>,
}

impl Call {
    /// Opens a call that draws on `budget`.
    pub(crate) fn new(
        resources: &Arc<Resources>,
        budget: &Arc<Budget>,
        awaited: Option<TaskTrackerToken>,
    ) -> Result<Arc<Self>, Status> {
        let call = Self {
            resources: Arc::clone(resources),
            buffers: budget.empty_share(),
            work: budget.empty_share(),
            progress: Mutex::new(Instant::now()),
            _awaited: awaited,
        };
        call.cover_buffers(0)?;
        Ok(Arc::new(call))
    }

    /// Makes room for a message whose size has been announced, before any of it is buffered.
    pub(crate) fn admit_message(&self, size: usize) -> Result<(), Status> {
        let limit = self.resources.limits.max_message_bytes();
        if size > limit {
            return Err(status::oversize(size, limit));
        }
        // tonic's buffer may double to hold it, and keeps its size until the call ends. A move
        // fits the first buffer, so a match is never refused for load in the middle.
        self.cover_buffers(2 * size.saturating_sub(256))
    }

    pub(super) fn cover_buffers(&self, bytes: usize) -> Result<(), Status> {
        Ok(self.buffers.cover(CALL_BYTES + bytes)?)
    }

    /// Restarts the idle timeout.
    pub(super) fn mark_progress(&self) {
        *self.progress.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
    }

    /// When the call will have been idle for too long.
    pub(crate) fn idle_deadline(&self) -> Instant {
        let progress = *self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        progress + self.resources.limits.idle_timeout
    }

    pub(crate) fn idle_status(&self) -> Status {
        status::idle(self.resources.limits.idle_timeout)
    }

    /// Decodes a request, once its row is known to fit the limit and the budget.
    pub(super) async fn decode<T: CarriesRow>(
        self: &Arc<Self>,
        request: Encoded<T>,
    ) -> Result<(T, Census), Status> {
        let call = Arc::clone(self);
        self.run(Cost::of_reading(request.size()), move || {
            let census = Census::take(&request, call.resources.limits.max_row_length)?;
            call.work.cover(Cost::of_request(census).bytes)?;
            Ok((request.decode().map_err(BadField::from)?, census))
        })
        .await
    }

    /// Runs a job whose memory fits the budget: right here if it is short, else on another thread.
    pub(super) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        cost: Cost,
        job: impl FnOnce() -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        self.work.cover(cost.bytes)?;
        if cost.is_short() {
            return job();
        }
        // Boxed, so that the futures of short jobs stay small.
        Box::pin(Arc::clone(self).run_long(job)).await
    }

    /// A job whose caller leaves while it waits never starts. One that has started cannot be
    /// stopped, so it takes its permit and the call's memory along.
    async fn run_long<T: Send + 'static>(
        self: Arc<Self>,
        job: impl FnOnce() -> Result<T, Status> + Send + 'static,
    ) -> Result<T, Status> {
        let permit = Arc::clone(&self.resources.threads).acquire_owned().await;
        let running = task::spawn_blocking(move || {
            let _held = (self, permit);
            job()
        });
        running
            .await
            .map_err(|error| Status::internal(error.to_string()))?
    }
}
