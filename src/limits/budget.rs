//! The one memory budget, and each call's share of it.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// How much memory the server's calls may hold together.
#[derive(Debug)]
pub(crate) struct Budget {
    total: usize,
    used: AtomicUsize,
}

/// A part of the budget. It only grows, as the buffers behind it do, and is returned when dropped.
#[derive(Debug)]
pub(super) struct Share {
    budget: Arc<Budget>,
    held: AtomicUsize,
}

/// A share could not grow.
#[derive(Debug)]
pub(crate) struct OverBudget {
    pub(super) wanted: usize,
    pub(super) used: usize,
    pub(super) total: usize,
}

impl Budget {
    pub(crate) fn new(total: usize) -> Arc<Self> {
        Arc::new(Self {
            total,
            used: AtomicUsize::new(0),
        })
    }

    pub(super) fn total(&self) -> usize {
        self.total
    }

    pub(super) fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    pub(super) fn empty_share(self: &Arc<Self>) -> Share {
        Share {
            budget: Arc::clone(self),
            held: AtomicUsize::new(0),
        }
    }
}

impl Share {
    /// Grows to at least `bytes`, or fails at once.
    pub(super) fn cover(&self, bytes: usize) -> Result<(), OverBudget> {
        let wanted = bytes.saturating_sub(self.held.load(Relaxed));
        if wanted > 0 {
            let total = self.budget.total;
            let grow = |used: usize| used.checked_add(wanted).filter(|&sum| sum <= total);
            let grown = self.budget.used.fetch_update(Relaxed, Relaxed, grow);
            grown.map_err(|used| OverBudget {
                wanted,
                used,
                total,
            })?;
            self.held.fetch_add(wanted, Relaxed);
        }
        Ok(())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(*self.held.get_mut(), Relaxed);
    }
}
