//! Running jobs, as many at once as there are cores.
//!
//! A queue owns its jobs, and its runners take them out and run them. A caller only waits for the
//! output. So a job runs, and frees its thread, whether or not its caller is being polled.

use std::num::NonZero;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, future, thread};

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task;
use tokio::time::sleep;

use super::cost::Cost;
use super::queue::{Clock, FairQueue, Ticket};

/// How many ready tasks may overflow the workers' own queues before tokio counts as behind.
const MANY_TASKS: usize = 64;

struct Job {
    work: Box<dyn FnOnce() + Send>,
    cost: Cost,
}

/// The server's two queues of jobs. They are separate so that no short job waits for a long one.
#[derive(Debug)]
pub(crate) struct Pool {
    short: Arc<Queue>,
    long: Arc<Queue>,
}

/// One client's clock in each queue.
#[derive(Debug, Default)]
pub(super) struct Usage {
    short: Clock,
    long: Clock,
}

/// Where a queue's jobs run.
#[derive(Clone, Copy, Debug)]
enum Runner {
    /// On the async workers, one job at a time between other tasks.
    Task,
    /// On threads of their own.
    Thread,
    /// In a task that first sleeps for this many times the job's estimate. On a paused clock, that
    /// makes a simulation repeatable.
    Simulated(u32),
}

impl Pool {
    pub(crate) fn new() -> Self {
        let cores = thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            short: Queue::new(Runner::Task, cores),
            long: Queue::new(Runner::Thread, cores),
        }
    }

    /// A pool that starts no thread, and whose long jobs take `slowdown` times their estimate.
    pub(crate) fn simulated(cores: usize, slowdown: u32) -> Self {
        Self {
            short: Queue::new(Runner::Task, cores),
            long: Queue::new(Runner::Simulated(slowdown), cores),
        }
    }

    pub(crate) fn busy_runners(&self) -> usize {
        self.short.state.lock().runners + self.long.state.lock().runners
    }

    /// Whether short jobs are waiting, or so many tasks are ready that they should be. Every call
    /// waits behind all the ready tasks, so new work is then better kept in the fair queue.
    pub(super) fn is_busy(&self) -> bool {
        Handle::current().metrics().global_queue_depth() > MANY_TASKS || self.short.is_full()
    }

    /// Runs a job in its client's turn. A job whose caller leaves while it waits never starts.
    pub(super) async fn run<T: Send + 'static>(
        &self,
        usage: &Usage,
        cost: Cost,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        let (queue, clock) = if cost.is_short() {
            (&self.short, &usage.short)
        } else {
            (&self.long, &usage.long)
        };
        let (sender, output) = oneshot::channel();
        // A panic belongs to the call, and must not take the runner with it.
        let work = Box::new(move || drop(sender.send(panic::catch_unwind(AssertUnwindSafe(work)))));
        let _waiting = queue.submit(clock, Job { work, cost });
        match output.await {
            Ok(Ok(output)) => output,
            Ok(Err(payload)) => panic::resume_unwind(payload),
            // The runtime is shutting down, and is about to drop this task too.
            Err(_) => future::pending().await,
        }
    }
}

/// Waiting jobs, and the runners that take them.
struct Queue {
    runner: Runner,
    max_runners: usize,
    state: Mutex<State>,
}

struct State {
    waiting: FairQueue<Job>,
    runners: usize,
}

impl Queue {
    fn new(runner: Runner, max_runners: usize) -> Arc<Self> {
        let state = State {
            waiting: FairQueue::new(),
            runners: 0,
        };
        Arc::new(Self {
            runner,
            max_runners,
            state: Mutex::new(state),
        })
    }

    /// Whether jobs are waiting although every runner is at work.
    fn is_full(&self) -> bool {
        let state = self.state.lock();
        state.runners == self.max_runners && !state.waiting.is_empty()
    }

    fn submit(self: &Arc<Self>, clock: &Clock, job: Job) -> Waiting<'_> {
        let mut state = self.state.lock();
        let ticket = state.waiting.push(clock, job.cost, job);
        if state.runners < self.max_runners {
            state.runners += 1;
            drop(state);
            Arc::clone(self).start_runner();
        }
        Waiting {
            queue: self,
            ticket,
        }
    }

    /// Starts a runner, which ends when no job is waiting.
    fn start_runner(self: Arc<Self>) {
        match self.runner {
            Runner::Task => task::spawn(async move {
                while let Some(job) = self.next_job() {
                    (job.work)();
                    // Health checks and moves get their turn between any two jobs.
                    task::yield_now().await;
                }
            }),
            Runner::Thread => task::spawn_blocking(move || {
                while let Some(job) = self.next_job() {
                    (job.work)();
                }
            }),
            Runner::Simulated(slowdown) => task::spawn(async move {
                while let Some(job) = self.next_job() {
                    sleep(Duration::from_nanos(job.cost.nanos as u64) * slowdown).await;
                    (job.work)();
                }
            }),
        };
    }

    /// The next job for a runner. If there is none, the runner has been counted out and must end.
    fn next_job(&self) -> Option<Job> {
        let mut state = self.state.lock();
        let job = state.waiting.pop();
        if job.is_none() {
            state.runners -= 1;
        }
        job
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue").finish_non_exhaustive()
    }
}

/// Withdraws its job when it is dropped, unless the job has started.
struct Waiting<'a> {
    queue: &'a Queue,
    ticket: Ticket,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        // A job may hold a whole match, so it is dropped only once the lock has been released.
        let job = self.queue.state.lock().waiting.withdraw(self.ticket);
        drop(job);
    }
}
