//! A client, and the memory that it holds.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use super::budget::{Budget, Class, OverBudget};
use super::pool::{ClientPermits, Pool};

/// The longest id that a batch echoes, so that every response fits what clients accept.
pub(crate) const MAX_ID_BYTES: usize = 64 << 10;

/// The largest request that health and reflection decode. Their requests hold only a name.
pub(crate) const MAX_NAME_BYTES: usize = 4 << 10;

/// What any one call may ask for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) max_row_length: usize,
    pub(crate) idle_timeout: Duration,
}

impl Limits {
    /// Room for the longest row of the longest varints, a move for each, and a batch's id.
    pub(crate) fn max_message_bytes(self) -> usize {
        const BYTES_PER_NUMBER_AND_MOVE: usize = 10 + 1;
        self.max_row_length
            .saturating_mul(BYTES_PER_NUMBER_AND_MOVE)
            .saturating_add(2 * MAX_ID_BYTES)
    }
}

/// What all clients share.
#[derive(Debug)]
pub(crate) struct Resources {
    pub(crate) limits: Limits,
    pub(crate) budget: Budget,
    pub(crate) pool: Pool,
}

/// One client's share of memory and threads. A client is a named token, a certificate or a
/// connection.
#[derive(Debug)]
pub(crate) struct ClientAccount {
    /// What logs and metrics call it.
    pub(crate) name: String,
    /// Present if the operator gave it that name, which makes the name safe as a metric's label.
    pub(crate) named: Option<Named>,
    pub(crate) resources: Arc<Resources>,
    pub(super) permits: Arc<ClientPermits>,
    class: Class,
    held: AtomicUsize,
}

/// What only the client of a named token or a certificate has.
#[derive(Debug)]
pub(crate) struct Named {
    /// Cancelled when its name is removed from the list of tokens.
    pub(crate) revoked: CancellationToken,
    /// How many calls have been made under its name.
    pub(crate) calls: Arc<AtomicU64>,
}

impl ClientAccount {
    /// The account for one [`Class`] of a connection's calls, or of a named client.
    pub(crate) fn new(
        resources: &Arc<Resources>,
        name: String,
        class: Class,
        named: Option<Named>,
    ) -> Arc<Self> {
        Arc::new(Self {
            name,
            named,
            resources: Arc::clone(resources),
            permits: Arc::default(),
            class,
            held: AtomicUsize::new(0),
        })
    }

    /// How many bytes of the budget it holds.
    pub(crate) fn held(&self) -> usize {
        self.held.load(Relaxed)
    }

    /// Takes `bytes` more of the budget for a call that already has `own`, or fails at once.
    pub(super) fn take(&self, own: usize, bytes: usize) -> Result<(), OverBudget> {
        self.resources
            .budget
            .take(self.class, self.held(), own, bytes)?;
        self.held.fetch_add(bytes, Relaxed);
        Ok(())
    }

    pub(super) fn release(&self, bytes: usize) {
        self.held.fetch_sub(bytes, Relaxed);
        self.resources.budget.release(bytes);
    }
}
