//! Running jobs so that clients take turns.
//!
//! The order is start-time fair queueing (Goyal, Vin and Cheng). Each client has a clock that moves
//! on by the estimated time of every job that it submits, and the job that starts earliest by its
//! client's clock runs next. So a client with a long backlog cannot delay a newcomer.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{panic, thread};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task;

use super::cost::Cost;

/// How many ready tasks may overflow the workers' own queues before tokio counts as behind.
const MANY_TASKS: usize = 64;

/// About what a call costs apart from its job. It counts against the client's clock too.
const CALL_NANOS: u64 = 20_000;

/// The server's two queues of jobs. They are separate so that no short job waits for a long one.
#[derive(Debug)]
pub(super) struct Pool {
    short: Arc<Queue>,
    long: Arc<Queue>,
}

/// One client's clock in each queue, in nanoseconds.
#[derive(Debug, Default)]
pub(super) struct Usage {
    short: AtomicU64,
    long: AtomicU64,
}

impl Pool {
    pub(super) fn new() -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            short: Queue::new(cores),
            long: Queue::new(cores),
        }
    }

    /// Whether short jobs are waiting, or so many tasks are ready that they should be. Every call
    /// waits behind all the ready tasks, so new work is then better kept in the fair queue.
    pub(super) fn is_busy(&self) -> bool {
        Handle::current().metrics().global_queue_depth() > MANY_TASKS
            || !self.short.0.lock().waiting.is_empty()
    }

    /// Waits for the client's turn, and runs a short job in place or a long one on another thread.
    ///
    /// A job whose caller leaves while it waits never starts.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        usage: &Usage,
        cost: Cost,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        if cost.is_short() {
            let _permit = self.short.acquire(&usage.short, cost).await;
            // Other short jobs now wait in our queue and not in tokio's, where they would hold up
            // every health check and move behind them.
            task::yield_now().await;
            return job();
        }
        // A job that has started cannot be stopped, so it takes its permit along.
        let permit = self.long.acquire(&usage.long, cost).await;
        let running = task::spawn_blocking(move || (job(), drop(permit)).0);
        match running.await.map_err(task::JoinError::try_into_panic) {
            Ok(output) => output,
            Err(Ok(payload)) => panic::resume_unwind(payload),
            // The runtime is shutting down, and is about to drop this task too.
            Err(Err(_)) => std::future::pending().await,
        }
    }
}

/// A semaphore whose waiters are served in a fair order.
#[derive(Debug)]
struct Queue(Mutex<State>);

#[derive(Debug, Default)]
struct State {
    free_permits: usize,
    waiting: BTreeMap<Place, oneshot::Sender<Permit>>,
    /// The start of the job that last began. A client that has been away starts from here.
    now: u64,
    /// The furthest that any client's clock has gone.
    latest: u64,
    arrivals: u64,
}

/// A waiting job's place in line. The fields are compared in order.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
struct Place {
    /// False for a turn of a live match, which therefore goes first.
    can_wait: bool,
    start: u64,
    /// Among equals, the client that has been away longest goes first.
    clock: u64,
    arrival: u64,
}

impl Queue {
    fn new(free_permits: usize) -> Arc<Self> {
        Arc::new(Self(Mutex::new(State {
            free_permits,
            ..State::default()
        })))
    }

    async fn acquire(self: &Arc<Self>, clock: &AtomicU64, cost: Cost) -> Option<Permit> {
        let (_waiter, permit) = {
            let mut state = self.0.lock();
            let place = Place {
                can_wait: !cost.is_live_turn,
                start: state.now.max(clock.load(Relaxed)),
                clock: clock.load(Relaxed),
                arrival: state.arrivals,
            };
            let finish = place.start + CALL_NANOS + cost.nanos as u64;
            clock.store(finish, Relaxed);
            state.latest = state.latest.max(finish);
            state.arrivals += 1;
            if state.free_permits > 0 {
                state.free_permits -= 1;
                return Some(Permit(Arc::clone(self)));
            }
            let (sender, permit) = oneshot::channel();
            state.waiting.insert(place, sender);
            (Waiter(self, place), permit)
        };
        permit.await.ok()
    }
}

/// Leaves the line when it is dropped.
struct Waiter<'a>(&'a Queue, Place);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.0.lock().waiting.remove(&self.1);
    }
}

/// The right to run one job. Dropping it passes it to the next job in line.
#[derive(Debug)]
struct Permit(Arc<Queue>);

impl Drop for Permit {
    fn drop(&mut self) {
        let mut state = self.0.0.lock();
        let Some((place, next)) = state.waiting.pop_first() else {
            // With nobody waiting, past use is forgotten.
            state.now = state.latest;
            state.free_permits += 1;
            return;
        };
        if place.can_wait {
            state.now = state.now.max(place.start);
        }
        drop(state);
        // If that job's caller has just left, this drops the permit, which passes it on again.
        next.send(Self(Arc::clone(&self.0))).ok();
    }
}

#[cfg(test)]
mod tests {
    use futures_util::StreamExt;
    use futures_util::stream::FuturesUnordered;

    use super::*;

    #[tokio::test]
    async fn live_turns_go_first_and_then_clients_take_turns() {
        let (queue, job) = (Queue::new(1), Cost::of_reading(1000));
        let mut turn = job;
        turn.is_live_turn = true;
        let clocks: [AtomicU64; 3] = Default::default();
        let running = queue.acquire(&clocks[0], job).await;
        let jobs = [(0, job), (0, job), (0, job), (1, job), (1, job), (2, turn)];
        let wait = async |(client, cost): (usize, Cost)| {
            queue.acquire(&clocks[client], cost).await;
            client
        };
        let mut waiting: FuturesUnordered<_> = jobs.into_iter().map(wait).collect();
        assert!(futures_util::poll!(waiting.next()).is_pending());
        drop(running);
        assert_eq!(waiting.collect::<Vec<_>>().await, [2, 1, 0, 1, 0, 0]);
    }
}
