//! The server's memory budget, and the rule for who may take how much of it.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::cost::{CONNECTION_BYTES, HEALTH_CALL_BYTES};

/// The last eighth of the budget is the reserve, which is kept for clients that hold little.
const RESERVE_DIVISOR: usize = 8;

/// A client holds little if this many such clients would fit in the reserve.
const CLIENTS_IN_RESERVE: usize = 64;

/// Every connection may always have two health checks open.
const GUARANTEED_BYTES: usize = 2 * HEALTH_CALL_BYTES;

/// This much unsent output takes no room from calls. It comes out of the process's margin.
const SPARE_OUTPUT_BYTES: usize = 8 << 20;

/// How much memory all clients may hold together.
#[derive(Debug)]
pub(crate) struct Budget {
    total: usize,
    used: AtomicUsize,
    /// The part of `used` that idle connections hold. It does not count against calls.
    idle: AtomicUsize,
    /// The part of `used` that holds output which the sockets have not yet taken.
    output: AtomicUsize,
}

/// What memory is wanted for, which decides how much of the budget it may use.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Class {
    /// Health checks, which must work even when the budget is spent.
    Essential,
    /// The calls of the game and of reflection.
    Game,
    /// Health watchers and other things that need no token, and so must not crowd out the game.
    Background,
}

/// The budget has no room for a client's request.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OverBudget {
    /// How many more bytes were asked for.
    pub(crate) wanted: usize,
    /// How many the client holds.
    pub(crate) held: usize,
    /// How many all clients hold, apart from what does not count against calls.
    pub(crate) used: usize,
    /// The whole budget.
    pub(crate) total: usize,
    /// Whether the call would be refused even if no other call held any memory.
    pub(crate) never_fits: bool,
}

impl Budget {
    pub(super) fn new(total: usize) -> Self {
        Self {
            total,
            used: AtomicUsize::new(0),
            idle: AtomicUsize::new(0),
            output: AtomicUsize::new(0),
        }
    }

    pub(crate) fn total(&self) -> usize {
        self.total
    }

    pub(crate) fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// Whether nothing is left but the reserve.
    pub(crate) fn is_low(&self) -> bool {
        self.used() > self.below_reserve()
    }

    fn below_reserve(&self) -> usize {
        self.total - self.total / RESERVE_DIVISOR
    }

    /// Whether use is more than 24 MiB over the budget, which is most of the process's margin. This
    /// can happen because a connection's memory is never refused.
    pub(crate) fn is_far_exceeded(&self) -> bool {
        self.used() > self.total.saturating_add(24 << 20)
    }

    /// Whether the buffers of unsent output can double in size, without taking the reserve.
    pub(crate) fn has_room_for_output(&self) -> bool {
        let output = self.output.load(Relaxed);
        2 * output <= SPARE_OUTPUT_BYTES || self.used() + output <= self.below_reserve()
    }

    pub(crate) fn left_for_calls(&self) -> usize {
        let live = self.used().saturating_sub(self.exempt());
        self.total.saturating_sub(live)
    }

    /// The part of the use that does not count against calls. An idle connection's output is in
    /// both terms, so this may be too high by up to [`SPARE_OUTPUT_BYTES`].
    fn exempt(&self) -> usize {
        self.idle.load(Relaxed) + self.output.load(Relaxed).min(SPARE_OUTPUT_BYTES)
    }

    /// Takes `wanted` more bytes for a client that already has `held`, or fails at once. The call
    /// that wants them has `own` of those.
    pub(super) fn take(
        &self,
        class: Class,
        held: usize,
        own: usize,
        wanted: usize,
    ) -> Result<(), OverBudget> {
        let alone = own.saturating_add(wanted);
        let never_fits = alone > self.ceiling(class, alone);
        // One connection, with TLS and its tables, is allowed on top of the ceiling. So an idle
        // server has room for every other call.
        let ceiling = self.ceiling(class, held.saturating_add(wanted));
        let exempt = self.exempt();
        let ceiling = ceiling.saturating_add(2 * CONNECTION_BYTES + exempt);
        let grow = |used: usize| {
            used.checked_add(wanted)
                .filter(|&sum| sum <= ceiling && !never_fits)
        };
        match self.used.fetch_update(Relaxed, Relaxed, grow) {
            Ok(_) => Ok(()),
            Err(used) => Err(OverBudget {
                wanted,
                held,
                used: used.saturating_sub(exempt),
                total: self.total,
                never_fits,
            }),
        }
    }

    /// Takes `bytes` whether or not there is room, so that a health check can always connect.
    pub(crate) fn take_for_connection(&self, bytes: usize) {
        self.used.fetch_add(bytes, Relaxed);
    }

    /// Records that `bytes`, which are already charged, now belong to an idle connection.
    pub(crate) fn add_idle(&self, bytes: usize) {
        self.idle.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn remove_idle(&self, bytes: usize) {
        self.idle.fetch_sub(bytes, Relaxed);
    }

    /// Records that a buffer of unsent output, which is charged to its connection, changed size.
    pub(crate) fn resize_output(&self, before: usize, after: usize) {
        self.output.fetch_add(after, Relaxed);
        self.output.fetch_sub(before, Relaxed);
    }

    pub(crate) fn release(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }

    /// The most that all clients may use, for a request that would leave its client with `held`.
    fn ceiling(&self, class: Class, held: usize) -> usize {
        let reserve = self.total / RESERVE_DIVISOR;
        let holds_little = held <= reserve / CLIENTS_IN_RESERVE;
        match class {
            Class::Essential if held <= GUARANTEED_BYTES => usize::MAX,
            Class::Essential | Class::Game if holds_little => self.total,
            Class::Background if holds_little => self.total - reserve / 2,
            Class::Game => self.below_reserve(),
            Class::Essential | Class::Background => self.total / 4,
        }
    }
}
