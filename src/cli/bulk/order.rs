//! Whose turn it is to write.

use parking_lot::{Condvar, Mutex};

use super::output::Counts;

/// A block is begun only while those before it that are not yet written have less text than this.
const MAX_BYTES_IN_FLIGHT: usize = 16 << 20;

#[derive(Default)]
pub(super) struct Order {
    state: Mutex<State>,
    turn_ended: Condvar,
}

#[derive(Default)]
struct State {
    /// How many turns have been given out, and how many have ended.
    given: u64,
    ended: u64,
    bytes_in_flight: usize,
    /// The rows of the turns that have ended.
    counts: Counts,
}

/// A place in the order, by default the first.
#[derive(Clone, Copy, Default)]
pub(super) struct Turn {
    number: u64,
    bytes: usize,
}

impl Order {
    /// Gives the next place to the answers for so many bytes of input, once there is room for them.
    pub(super) fn next_turn(&self, bytes: usize) -> Turn {
        let mut state = self.state.lock();
        self.turn_ended
            .wait_while(&mut state, |it| it.bytes_in_flight >= MAX_BYTES_IN_FLIGHT);
        state.bytes_in_flight += bytes;
        state.given += 1;
        Turn {
            number: state.given - 1,
            bytes,
        }
    }

    pub(super) fn has_come(&self, turn: Turn) -> bool {
        self.state.lock().ended == turn.number
    }

    pub(super) fn wait_for(&self, turn: Turn) {
        let mut state = self.state.lock();
        self.turn_ended
            .wait_while(&mut state, |it| it.ended != turn.number);
    }

    pub(super) fn end(&self, turn: Turn, counts: Counts) {
        let mut state = self.state.lock();
        state.ended += 1;
        state.bytes_in_flight -= turn.bytes;
        state.counts.rows += counts.rows;
        state.counts.failures += counts.failures;
        self.turn_ended.notify_all();
    }

    pub(super) fn counts(&self) -> Counts {
        self.state.lock().counts
    }
}
