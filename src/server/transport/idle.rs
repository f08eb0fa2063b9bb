//! Charging connections to the budget, and closing idle ones when there are too many.
//!
//! A connection is *busy* while it has calls that were admitted to the game or to reflection. Any
//! other is *idle*: it is new, or unused, or it has only health calls and refused ones. The memory
//! of idle connections does not count against calls. It has a limit of its own, and past that the
//! least recently used connections are closed in two steps. First, those that have had a call are
//! sent GOAWAY. Then, if too many have not closed, they are dropped.

use std::collections::BTreeMap;
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::server::limits::{Part, Resources};

/// No connection is dropped to make room within this time of its opening or its last use.
pub(super) const MIN_IDLE_TIME: Duration = Duration::from_millis(100);

/// All the idle connections.
pub(crate) struct IdleConnections {
    resources: Arc<Resources>,
    queues: Mutex<Queues>,
    /// Cancelled when shutdown begins. No room is needed then, and a drop could lose an answer.
    draining: CancellationToken,
}

#[derive(Default)]
struct Queues {
    open: Queue,
    closing: Queue,
    last_key: u64,
}

/// Connections in the order of their last use, which is the order of their keys.
#[derive(Default)]
struct Queue {
    entries: BTreeMap<u64, Entry>,
    bytes: usize,
}

struct Entry {
    bytes: usize,
    /// When it joined its queue.
    since: Instant,
    has_had_call: bool,
    signals: CloseSignals,
}

/// How a connection is told to close.
#[derive(Clone)]
pub(super) struct CloseSignals {
    /// Cancelled when it is to send GOAWAY, and let its calls finish.
    pub(super) graceful: CancellationToken,
    /// Cancelled when it is to close as soon as it is idle.
    pub(super) abrupt: CancellationToken,
}

impl Queue {
    fn insert(&mut self, key: u64, entry: Entry) {
        self.bytes += entry.bytes;
        self.entries.insert(key, entry);
    }

    fn remove(&mut self, key: u64) -> Option<Entry> {
        let entry = self.entries.remove(&key)?;
        self.bytes -= entry.bytes;
        Some(entry)
    }

    /// The least recently used connection, if they take more than `limit` in all.
    fn first_over(&self, limit: usize) -> Option<(u64, Instant)> {
        let (&key, entry) = self.entries.first_key_value()?;
        (self.bytes > limit).then_some((key, entry.since))
    }
}

impl Queues {
    /// Closes connections until each queue is within its limit. If it is too soon to drop the next
    /// one, it returns when to try again.
    fn shrink(&mut self, open_limit: usize, closing_limit: usize) -> Option<Instant> {
        let now = Instant::now();
        let count_before = self.closing.entries.len();
        while let Some((key, _)) = self.open.first_over(open_limit) {
            let entry = self.open.remove(key)?;
            self.closing.insert(
                key,
                Entry {
                    since: now,
                    ..entry
                },
            );
        }
        // Until that queue is half full, a call can still take a connection back out of it.
        if self.closing.entries.len() > count_before && self.closing.bytes > closing_limit / 2 {
            // GOAWAY would fail the first call of a new connection, which may be on its way.
            let used = self.closing.entries.values().filter(|it| it.has_had_call);
            used.for_each(|entry| entry.signals.graceful.cancel());
        }
        while let Some((key, since)) = self.closing.first_over(closing_limit) {
            if now < since + MIN_IDLE_TIME {
                return Some(since + MIN_IDLE_TIME);
            }
            self.closing.remove(key)?.signals.abrupt.cancel();
        }
        None
    }
}

impl IdleConnections {
    pub(super) fn new(resources: Arc<Resources>, draining: CancellationToken) -> Arc<Self> {
        let queues = Mutex::default();
        Arc::new(Self {
            resources,
            queues,
            draining,
        })
    }

    /// Waits until there is room for another connection. That usually takes at most [`MIN_IDLE_TIME`].
    pub(super) async fn make_room(&self) {
        while let Some(next_try) = self.shrink() {
            sleep_until(next_try).await;
        }
    }

    /// Starts closing every idle connection, for when the process has run out of file descriptors.
    pub(crate) fn close_all(&self) {
        self.queues.lock().shrink(0, 0);
    }

    fn shrink(&self) -> Option<Instant> {
        if self.draining.is_cancelled() {
            return None;
        }
        let (open_limit, closing_limit) = self.resources.budget.idle_limits();
        self.queues.lock().shrink(open_limit, closing_limit)
    }
}

/// A connection's charge to the budget, and its place in the queues while it is idle.
pub(super) struct Slot {
    idle: Arc<IdleConnections>,
    pub(super) signals: CloseSignals,
    bytes: usize,
    /// The part of `bytes` that holds unsent output.
    output: usize,
    /// The part of `bytes` that is kept for calls that have ended, if the connection is busy.
    unused: usize,
    /// Its key in the queues, unless it is busy.
    key: Option<u64>,
}

impl Slot {
    /// Charges a new connection, which starts idle.
    pub(super) fn new(idle: &Arc<IdleConnections>, bytes: usize, signals: CloseSignals) -> Self {
        idle.resources.budget.take_for_connection(bytes);
        let mut slot = Self {
            idle: Arc::clone(idle),
            signals,
            bytes,
            output: 0,
            unused: 0,
            key: None,
        };
        slot.enqueue(false);
        slot
    }

    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn is_busy(&self) -> bool {
        self.key.is_none()
    }

    pub(super) fn set_busy(&mut self) {
        if let Some(key) = self.key.take() {
            let queues = &mut *self.idle.queues.lock();
            queues.open.remove(key);
            queues.closing.remove(key);
            self.idle.resources.budget.resize(Part::Idle, self.bytes, 0);
        }
    }

    /// Marks the connection idle and most recently used, so that it is the last to be closed.
    pub(super) fn set_idle(&mut self) {
        // An idle connection that has been sent GOAWAY keeps its place in the queue.
        if self.is_busy() || !self.signals.graceful.is_cancelled() {
            self.set_busy();
            self.enqueue(true);
        }
    }

    fn enqueue(&mut self, has_had_call: bool) {
        self.idle.resources.budget.resize(Part::Idle, 0, self.bytes);
        let mut queues = self.idle.queues.lock();
        queues.last_key += 1;
        let key = *self.key.insert(queues.last_key);
        let entry = Entry {
            bytes: self.bytes,
            since: Instant::now(),
            has_had_call,
            signals: self.signals.clone(),
        };
        queues.open.insert(key, entry);
        drop(queues);
        self.idle.shrink();
    }

    /// Changes the charge. It cannot be refused, because the memory has already been taken.
    pub(super) fn resize(&mut self, tables: usize, unused: usize, output: usize) {
        let budget = &self.idle.resources.budget;
        let unused = if self.is_busy() { unused } else { 0 };
        let before = mem::replace(&mut self.unused, unused);
        budget.resize(Part::UnusedTables, before, unused);
        budget.resize(Part::Output, mem::replace(&mut self.output, output), output);
        let bytes = tables + output;
        if bytes == self.bytes {
            // Calls may have taken the room that the idle connections had.
            if budget.is_low() {
                self.idle.shrink();
            }
            return;
        }
        if let Some(key) = self.key {
            let Queues { open, closing, .. } = &mut *self.idle.queues.lock();
            for queue in [open, closing] {
                if let Some(entry) = queue.remove(key) {
                    queue.insert(key, Entry { bytes, ..entry });
                }
            }
            budget.resize(Part::Idle, self.bytes, bytes);
        }
        budget.take_for_connection(bytes.saturating_sub(self.bytes));
        budget.release(self.bytes.saturating_sub(bytes));
        self.bytes = bytes;
        self.idle.shrink();
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.set_busy();
        let budget = &self.idle.resources.budget;
        budget.resize(Part::Output, self.output, 0);
        budget.resize(Part::UnusedTables, self.unused, 0);
        budget.release(self.bytes);
    }
}
