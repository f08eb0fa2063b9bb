//! A connection's charge to the budget.

use std::sync::Arc;

use super::budget::Part;
use super::client::Resources;

/// The memory that a connection holds, in bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Holdings {
    /// Its fixed overhead, and h2's tables.
    pub(crate) tables: usize,
    /// The part of `tables` that is kept for calls that have ended.
    pub(crate) unused_tables: usize,
    /// Output that its socket has not yet taken.
    pub(crate) output: usize,
}

/// Keeps the budget in step with what one connection holds, and gives it all back when dropped.
/// No change can be refused, because the memory has already been taken.
pub(crate) struct ConnectionCharge {
    resources: Arc<Resources>,
    holdings: Holdings,
    is_idle: bool,
}

impl ConnectionCharge {
    /// Charges a new connection, which is idle.
    pub(crate) fn new(resources: Arc<Resources>, bytes: usize) -> Self {
        let mut charge = Self {
            resources,
            holdings: Holdings::default(),
            is_idle: true,
        };
        charge.set_holdings(Holdings {
            tables: bytes,
            ..Holdings::default()
        });
        charge
    }

    pub(crate) fn bytes(&self) -> usize {
        self.holdings.tables + self.holdings.output
    }

    pub(crate) fn set_holdings(&mut self, holdings: Holdings) {
        self.update(holdings, self.is_idle);
    }

    pub(crate) fn set_idle(&mut self, is_idle: bool) {
        self.update(self.holdings, is_idle);
    }

    fn update(&mut self, holdings: Holdings, is_idle: bool) {
        let (bytes_before, parts_before) = (self.bytes(), self.parts());
        (self.holdings, self.is_idle) = (holdings, is_idle);
        let budget = &self.resources.budget;
        for ((part, before), (_, after)) in parts_before.into_iter().zip(self.parts()) {
            budget.resize_part(part, before, after);
        }
        budget.resize_connection(bytes_before, self.bytes());
    }

    /// How much of the charge is in each part of the budget that takes no room from calls.
    fn parts(&self) -> [(Part, usize); 3] {
        let (idle, unused_tables) = match self.is_idle {
            true => (self.bytes(), 0),
            false => (0, self.holdings.unused_tables),
        };
        [
            (Part::Idle, idle),
            (Part::UnusedTables, unused_tables),
            (Part::Output, self.holdings.output),
        ]
    }
}

impl Drop for ConnectionCharge {
    fn drop(&mut self) {
        self.set_holdings(Holdings::default());
    }
}
