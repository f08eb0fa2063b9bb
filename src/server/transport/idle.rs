//! Closing idle connections when there are too many.
//!
//! A connection is *busy* while it has calls that were admitted to the game or to reflection. Any
//! other is *idle*: it is new, or unused, or it has only health calls and refused ones. The memory
//! of idle connections does not count against calls. It has a limit of its own, and past that the
//! least recently used connections are closed in two steps. First, those that have had a call are
//! sent GOAWAY. Then, if too many have not closed, they are dropped.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::CancellationToken;

use crate::server::limits::{ConnectionCharge, Holdings, Resources};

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
    charge: ConnectionCharge,
    /// Its key in the queues, unless it is busy.
    key: Option<u64>,
}

impl Slot {
    /// Charges a new connection, which starts idle.
    pub(super) fn new(idle: &Arc<IdleConnections>, bytes: usize, signals: CloseSignals) -> Self {
        let mut slot = Self {
            idle: Arc::clone(idle),
            signals,
            charge: ConnectionCharge::new(Arc::clone(&idle.resources), bytes),
            key: None,
        };
        slot.enqueue(false);
        slot
    }

    pub(super) fn bytes(&self) -> usize {
        self.charge.bytes()
    }

    pub(super) fn is_busy(&self) -> bool {
        self.key.is_none()
    }

    pub(super) fn set_busy(&mut self) {
        if !self.is_busy() {
            self.dequeue();
            self.charge.set_idle(false);
        }
    }

    /// Marks the connection idle and most recently used, so that it is the last to be closed.
    pub(super) fn set_idle(&mut self) {
        // An idle connection that has been sent GOAWAY keeps its place in the queue.
        if self.is_busy() || !self.signals.graceful.is_cancelled() {
            self.dequeue();
            self.charge.set_idle(true);
            self.enqueue(true);
        }
    }

    fn enqueue(&mut self, has_had_call: bool) {
        let mut queues = self.idle.queues.lock();
        queues.last_key += 1;
        let key = *self.key.insert(queues.last_key);
        let entry = Entry {
            bytes: self.charge.bytes(),
            since: Instant::now(),
            has_had_call,
            signals: self.signals.clone(),
        };
        queues.open.insert(key, entry);
        drop(queues);
        self.idle.shrink();
    }

    fn dequeue(&mut self) {
        if let Some(key) = self.key.take() {
            let queues = &mut *self.idle.queues.lock();
            queues.open.remove(key);
            queues.closing.remove(key);
        }
    }

    /// Changes the charge, and closes idle connections if there is now too little room for them.
    pub(super) fn resize(&mut self, holdings: Holdings) {
        let before = self.bytes();
        self.charge.set_holdings(holdings);
        let bytes = self.bytes();
        if let Some(key) = self.key.filter(|_| bytes != before) {
            let Queues { open, closing, .. } = &mut *self.idle.queues.lock();
            for queue in [open, closing] {
                if let Some(entry) = queue.remove(key) {
                    queue.insert(key, Entry { bytes, ..entry });
                }
            }
        }
        // Even if this charge is the same, calls may have taken the room that idle connections had.
        if bytes != before || self.idle.resources.budget.is_low() {
            self.idle.shrink();
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.dequeue();
    }
}
