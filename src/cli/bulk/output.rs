//! Answers and errors that wait to be written.

use std::sync::Arc;
use std::{io, mem};

use super::order::{Order, Turn};
use crate::cli::{stdout, text};

/// Output is written once there is this much, even if that means waiting for its turn.
const FULL_BYTES: usize = 4 << 20;

/// How many rows there have been, and how many of them could not be answered.
#[derive(Clone, Copy, Default)]
pub(in crate::cli) struct Counts {
    pub(in crate::cli) rows: u64,
    pub(in crate::cli) failures: u64,
}

/// By default it has the first turn in an order of its own, so it never waits to write.
#[derive(Default)]
pub(in crate::cli) struct Output {
    bytes: Vec<u8>,
    /// Each message for standard error, with how many of the bytes come before it.
    errors: Vec<(usize, String)>,
    counts: Counts,
    order: Arc<Order>,
    turn: Turn,
}

impl Output {
    pub(super) fn in_order(order: &Arc<Order>) -> Self {
        Self {
            order: Arc::clone(order),
            ..Self::default()
        }
    }

    /// The text for standard output, to append to.
    pub(in crate::cli) fn bytes(&mut self) -> &mut Vec<u8> {
        &mut self.bytes
    }

    pub(in crate::cli) fn count_row(&mut self, has_failed: bool) {
        self.counts.rows += 1;
        self.counts.failures += u64::from(has_failed);
    }

    /// The rows of this turn.
    pub(in crate::cli) fn counts(&self) -> Counts {
        self.counts
    }

    /// Adds a message for standard error.
    pub(in crate::cli) fn error(&mut self, message: String) {
        self.errors.push((self.bytes.len(), message));
    }

    pub(in crate::cli) fn write_if_full(&mut self) -> io::Result<()> {
        match self.bytes.len() >= FULL_BYTES {
            true => self.write(),
            false => Ok(()),
        }
    }

    /// Writes all that it holds, once its turn has come.
    pub(in crate::cli) fn write(&mut self) -> io::Result<()> {
        self.wait_for_turn();
        let mut written = 0;
        let result = self.errors.drain(..).try_for_each(|(place, message)| {
            stdout::write(&self.bytes[mem::replace(&mut written, place)..place])?;
            text::report_error(message)
        });
        let result = result.and_then(|()| stdout::write(&self.bytes[written..]));
        self.bytes.clear();
        result
    }

    /// Takes the next place in the order, for the answers to so many bytes of input.
    pub(super) fn take_turn(&mut self, bytes: usize) {
        self.turn = self.order.next_turn(bytes);
    }

    pub(super) fn has_turn(&self) -> bool {
        self.order.has_come(self.turn)
    }

    pub(super) fn wait_for_turn(&self) {
        self.order.wait_for(self.turn);
    }

    pub(super) fn end_turn(&mut self) {
        self.order.end(self.turn, mem::take(&mut self.counts));
    }
}
