//! The server's memory budget, and the rule for who may take how much of it.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::cost::{CONNECTION_BYTES, HEALTH_CALL_BYTES, PASSING_INPUT_BYTES};

const MIB: usize = 1 << 20;

/// Who may use how much of the budget, in bytes.
#[derive(Debug)]
struct Shares {
    total: usize,
    /// A client that holds up to this much holds little. The reserve has room for 64 such.
    little: usize,
    /// A connection may always hold this much for health checks, which is enough for two.
    checks: usize,

    // Calls are admitted while all calls together use up to:
    /// For a client that holds little, apart from its background work.
    for_small_clients: usize,
    /// For the background work of a client that holds little.
    for_small_background: usize,
    /// For the game's calls of any other client. The last eighth is the reserve.
    for_large_clients: usize,
    /// For the health calls and background work of any other client, which need no token.
    for_large_background: usize,

    // These come out of the process's margin, and take no room from calls:
    /// The connection of the call that is being admitted, with TLS, tables and passing input.
    own_connection: usize,
    /// Output that the sockets have not yet taken.
    spare_output: usize,
    /// What h2's tables keep for the ended calls of busy connections.
    unused_tables: usize,
    /// Idle connections that stay open, or half of what calls have left if that is more.
    idle_open: usize,
    /// Idle connections that are being closed.
    idle_closing: usize,
    /// Past this much more than the budget, connections with unsent output stop reading.
    overdraft: usize,
}

impl Shares {
    fn of(total: usize) -> Self {
        Self {
            total,
            little: total / 512,
            checks: 2 * HEALTH_CALL_BYTES,
            for_small_clients: total,
            for_small_background: total - total / 16,
            for_large_clients: total - total / 8,
            for_large_background: total / 4,
            own_connection: 2 * CONNECTION_BYTES + PASSING_INPUT_BYTES,
            spare_output: 8 * MIB,
            unused_tables: total / 4,
            idle_open: 4 * MIB,
            idle_closing: 16 * MIB,
            overdraft: 24 * MIB,
        }
    }

    /// The most that all calls may use, for a request that would leave its client with `held`.
    fn ceiling(&self, class: Class, held: usize) -> usize {
        match (class, held <= self.little) {
            (Class::Essential, _) if held <= self.checks => usize::MAX,
            (Class::Essential | Class::Game, true) => self.for_small_clients,
            (Class::Background, true) => self.for_small_background,
            (Class::Game, false) => self.for_large_clients,
            (Class::Essential | Class::Background, false) => self.for_large_background,
        }
    }
}

/// How much memory all clients may hold together.
#[derive(Debug)]
pub(crate) struct Budget {
    shares: Shares,
    used: AtomicUsize,
    /// The size of each [`Part`] of `used`.
    parts: [AtomicUsize; 3],
}

/// Memory of connections that is charged, but within its share takes no room from calls.
#[derive(Clone, Copy)]
pub(super) enum Part {
    Idle,
    Output,
    UnusedTables,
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
    pub(crate) fn new(total: usize) -> Self {
        Self {
            shares: Shares::of(total),
            used: AtomicUsize::new(0),
            parts: Default::default(),
        }
    }

    pub(crate) fn total(&self) -> usize {
        self.shares.total
    }

    pub(crate) fn used(&self) -> usize {
        self.used.load(Relaxed)
    }

    /// Whether nothing is left but the reserve.
    pub(crate) fn is_low(&self) -> bool {
        self.used() > self.shares.for_large_clients
    }

    /// Whether the use is over the budget by most of the process's margin. This
    /// can happen because a connection's memory is never refused.
    pub(crate) fn is_far_exceeded(&self) -> bool {
        self.used() > self.shares.total.saturating_add(self.shares.overdraft)
    }

    /// Whether the buffers of unsent output can double in size, without taking the reserve.
    pub(crate) fn has_room_for_output(&self) -> bool {
        let output = self.part(Part::Output);
        2 * output <= self.shares.spare_output
            || self.used() + output <= self.shares.for_large_clients
    }

    /// How much idle connections may take: those that stay open, and those that are being closed.
    pub(crate) fn idle_limits(&self) -> (usize, usize) {
        let live = self.used().saturating_sub(self.exempt());
        let left = self.shares.total.saturating_sub(live);
        (
            self.shares.idle_open.max(left / 2),
            self.shares.idle_closing,
        )
    }

    /// The part of the use that does not count against calls. An idle connection's output is in
    /// both terms, so this may be too high by up to the spare output.
    fn exempt(&self) -> usize {
        self.part(Part::Idle)
            + self.part(Part::Output).min(self.shares.spare_output)
            + self.part(Part::UnusedTables).min(self.shares.unused_tables)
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
        let never_fits = alone > self.shares.ceiling(class, alone);
        let ceiling = self.shares.ceiling(class, held.saturating_add(wanted));
        let exempt = self.exempt();
        let ceiling = ceiling.saturating_add(self.shares.own_connection + exempt);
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
                total: self.shares.total,
                never_fits,
            }),
        }
    }

    /// Changes a connection's charge whether or not there is room, so that a health check can always
    /// connect.
    pub(super) fn resize_connection(&self, before: usize, after: usize) {
        resize(&self.used, before, after);
    }

    fn part(&self, part: Part) -> usize {
        self.parts[part as usize].load(Relaxed)
    }

    /// Records that a connection's share of a part, which is charged already, has changed.
    pub(super) fn resize_part(&self, part: Part, before: usize, after: usize) {
        resize(&self.parts[part as usize], before, after);
    }

    pub(super) fn release(&self, bytes: usize) {
        self.used.fetch_sub(bytes, Relaxed);
    }
}

/// Replaces one term of a sum.
fn resize(sum: &AtomicUsize, before: usize, after: usize) {
    if before != after {
        sum.fetch_add(after.wrapping_sub(before), Relaxed);
    }
}
