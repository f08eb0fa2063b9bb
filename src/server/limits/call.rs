//! A call's memory reservations, jobs and idle deadline.

use std::future::poll_fn;
use std::mem;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::task::Poll;

use parking_lot::Mutex;
use tokio::time::Instant;

use super::budget::OverBudget;
use super::client::{ClientAccount, Limits};
use super::cost::{CALL_BYTES, Cost, INCLUDED_BYTES, PASSING_INPUT_BYTES};
use crate::server::codec::REPLY_GROUP_BYTES;

/// How long a call may work in its connection's task before it yields.
const TIME_SLICE_NANOS: usize = 200_000;

/// About what it takes to read a request and write its response, apart from the job.
const MESSAGE_NANOS: usize = 1000;

/// One admitted call. Its stream, handler, jobs and unsent replies each keep a reference to it, so
/// its memory stays reserved until the last of them is dropped.
///
/// A reservation for a buffer stays at its largest size, as the buffer does.
#[derive(Debug)]
pub(crate) struct Call {
    client: Arc<ClientAccount>,
    /// The call's fixed overhead, and its unsent replies.
    base: AtomicUsize,
    /// Input that has arrived and has not been read.
    input: AtomicUsize,
    /// Why some input was thrown away, if any was.
    lost_input: OnceLock<OverBudget>,
    /// The request message that is being read.
    message: AtomicUsize,
    /// Its jobs, and the results that outlive them, such as a match.
    work: AtomicUsize,
    last_progress: Mutex<Instant>,
    /// The estimated time that it has worked in its connection's task since it last yielded.
    inline_nanos: AtomicUsize,
}

impl Call {
    /// Admits a call that takes `bytes` before it does any work.
    pub(crate) fn new(client: &Arc<ClientAccount>, bytes: usize) -> Result<Arc<Self>, OverBudget> {
        client.take(0, bytes)?;
        Ok(Arc::new(Self {
            client: Arc::clone(client),
            base: bytes.into(),
            input: 0.into(),
            lost_input: OnceLock::new(),
            message: 0.into(),
            work: 0.into(),
            last_progress: Mutex::new(Instant::now()),
            inline_nanos: AtomicUsize::new(0),
        }))
    }

    pub(crate) fn client(&self) -> &Arc<ClientAccount> {
        &self.client
    }

    pub(crate) fn limits(&self) -> Limits {
        self.client.resources.limits
    }

    /// How many bytes of the budget it holds.
    fn held(&self) -> usize {
        let parts = [&self.base, &self.input, &self.message, &self.work];
        parts.iter().map(|part| part.load(Relaxed)).sum()
    }

    /// Grows one of its reservations to at least `bytes`, or fails at once.
    fn grow(&self, part: &AtomicUsize, bytes: usize) -> Result<(), OverBudget> {
        let wanted = bytes.saturating_sub(part.load(Relaxed));
        if wanted > 0 {
            // This much input depends on how frames happen to arrive, and not on the request.
            let chance = self.input.load(Relaxed).min(PASSING_INPUT_BYTES);
            let own = self.held().saturating_sub(chance);
            self.client.take(own, wanted)?;
            part.fetch_add(wanted, Relaxed);
        }
        Ok(())
    }

    /// Reserves `bytes` for unread input. It fails once any input has been discarded, so a match
    /// that has lost moves is refused at its start.
    pub(crate) fn reserve_input(&self, bytes: usize) -> Result<(), OverBudget> {
        match self.lost_input.get() {
            Some(&over) => Err(over),
            None => self.grow(&self.input, bytes.saturating_sub(INCLUDED_BYTES)),
        }
    }

    /// Records that unread input was discarded for lack of memory, and releases its reservation.
    pub(crate) fn discard_input(&self, over: OverBudget) {
        self.lost_input.set(over).ok();
        self.client.release(self.input.swap(0, Relaxed));
    }

    /// Reserves memory for a request message of `size` bytes. tonic's buffer may double to hold it.
    pub(crate) fn reserve_message(&self, size: usize) -> Result<(), OverBudget> {
        let bytes = size.saturating_mul(2);
        self.grow(&self.message, bytes.saturating_sub(INCLUDED_BYTES))
    }

    /// Reserves memory for a stream whose replies, of `bytes` in all, are sent in large groups. Its
    /// buffer may double to hold a group.
    pub(crate) fn reserve_grouped_replies(&self, bytes: usize) -> Result<(), OverBudget> {
        self.grow(&self.base, CALL_BYTES + 2 * bytes.min(REPLY_GROUP_BYTES))
    }

    /// Reserves a job's memory.
    pub(crate) fn reserve_work(&self, cost: Cost) -> Result<(), OverBudget> {
        self.grow(&self.work, cost.bytes.saturating_sub(INCLUDED_BYTES))
    }

    /// Gives back what its finished jobs were charged, beyond `bytes`.
    pub(crate) fn shrink_work(&self, bytes: usize) {
        if self.work.load(Relaxed) > bytes {
            self.client.release(self.work.swap(bytes, Relaxed) - bytes);
        }
    }

    /// Runs a job, if its memory fits the budget. A tiny job runs in the connection's task. Any
    /// other waits for a thread of the pool.
    pub(crate) async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        cost: Cost,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, OverBudget> {
        self.reserve_work(cost)?;
        if cost.is_tiny() {
            // A call whose requests have all arrived never has to wait, so it yields explicitly.
            let nanos = self.inline_nanos.load(Relaxed) + MESSAGE_NANOS + cost.nanos;
            self.inline_nanos.store(nanos % TIME_SLICE_NANOS, Relaxed);
            if nanos >= TIME_SLICE_NANOS {
                yield_to_connection().await;
            }
            return Ok(job());
        }
        // A job that outlives its caller keeps the call's memory counted.
        let call = Arc::clone(self);
        let job = move || {
            let output = job();
            drop(call);
            output
        };
        // The box keeps the futures of tiny jobs small.
        let permits = Arc::clone(&self.client.permits);
        Ok(Box::pin(self.client.resources.pool.run(permits, cost, job)).await)
    }

    /// Restarts the idle timeout.
    pub(crate) fn mark_progress(&self) {
        *self.last_progress.lock() = Instant::now();
    }

    /// Leaves the time since `start` out of the idle timeout, because a message was moving then.
    pub(crate) fn extend_idle_deadline(&self, start: Instant) {
        let now = Instant::now();
        let mut last_progress = self.last_progress.lock();
        *last_progress = now.min(*last_progress + (now - start));
    }

    /// When the call will have been idle for too long.
    pub(crate) fn idle_deadline(&self) -> Instant {
        *self.last_progress.lock() + self.limits().idle_timeout
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        self.client.release(self.held());
    }
}

/// Yields by waking itself and returning `Pending` once. The connection's `FuturesUnordered` stops
/// polling after two calls have done that, so the connection yields too. tokio's `yield_now` would
/// not have this effect.
async fn yield_to_connection() {
    let mut has_waited = false;
    poll_fn(|cx| {
        if mem::replace(&mut has_waited, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}
