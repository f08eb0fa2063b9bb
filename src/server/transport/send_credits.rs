//! How a connection's streams share its socket for their replies.
//!
//! The [buffered socket](super::buffered_socket) takes whatever h2 writes, so credits provide the
//! backpressure when the client is slow. A stream spends credit on each piece that it hands to h2,
//! and the credit comes back once the socket has taken everything.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

/// The most that a stream hands to h2 at once, which is the usual size of a frame.
pub(super) const PIECE_BYTES: usize = 16 << 10;

/// How much all of a connection's streams may hand to h2 before the socket has taken any of it.
pub(super) const CREDIT_BYTES: usize = 2 * PIECE_BYTES;

/// A connection's credits and output backlog, which it shares with its socket and its streams.
pub(super) struct SendCredits {
    /// Streams wait for it in order, so a short reply waits for one piece of each long one.
    credit: Semaphore,
    spent: AtomicUsize,
    backlog: Mutex<Backlog>,
}

/// Output that the socket could not take at once.
#[derive(Clone, Copy, Default)]
pub(super) struct Backlog {
    /// Whether there is any now.
    pub(super) is_present: bool,
    /// When the backlog last began or shrank.
    pub(super) last_moved: Option<Instant>,
    /// The size of the buffer that holds it.
    pub(super) buffer_bytes: usize,
}

impl SendCredits {
    pub(super) fn new() -> Self {
        Self {
            credit: Semaphore::new(CREDIT_BYTES),
            spent: AtomicUsize::new(0),
            backlog: Mutex::default(),
        }
    }

    /// Waits for credit for a piece. If the credit is dropped unspent, it goes to the next stream.
    pub(super) async fn credit(&self, size: usize) -> Option<Credit<'_>> {
        let permit = self.credit.acquire_many(size as u32).await.ok()?;
        Some(Credit {
            permit,
            spent: &self.spent,
        })
    }

    /// The same, if there is no need to wait.
    pub(super) fn try_credit(&self, size: usize) -> Option<Credit<'_>> {
        let permit = self.credit.try_acquire_many(size as u32).ok()?;
        Some(Credit {
            permit,
            spent: &self.spent,
        })
    }

    /// Gives back the spent credit, unless output is waiting. h2 must have just been polled.
    pub(super) fn refund(&self) {
        if self.spent.load(Relaxed) > 0 && !self.backlog().is_present {
            self.credit.add_permits(self.spent.swap(0, Relaxed));
        }
    }

    pub(super) fn backlog(&self) -> Backlog {
        *self.backlog.lock()
    }

    /// Notes that the backlog has begun, or that some or all of it has been written.
    pub(super) fn backlog_moved(&self, is_present: bool) {
        let mut backlog = self.backlog.lock();
        backlog.is_present = is_present;
        backlog.last_moved = Some(Instant::now());
    }

    pub(super) fn set_buffer_bytes(&self, bytes: usize) {
        self.backlog.lock().buffer_bytes = bytes;
    }
}

/// The right to hand one piece to h2.
pub(super) struct Credit<'a> {
    permit: SemaphorePermit<'a>,
    spent: &'a AtomicUsize,
}

impl Credit<'_> {
    pub(super) fn size(&self) -> usize {
        self.permit.num_permits()
    }

    /// Call this just before giving h2 the piece, which wakes the connection to refund the credit.
    pub(super) fn spend(self) {
        self.spent.fetch_add(self.size(), Relaxed);
        self.permit.forget();
    }
}
