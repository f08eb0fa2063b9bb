//! Cost estimates. Memory is an upper bound, and time is correct to within a small factor.

use std::ops::{Add, Mul};

use crate::analysis::{Method, Move, PredictOptions};
use crate::server::codec::{DESCRIPTORS, RequestCounts};
use crate::solver::Oracle;

/// What a connection takes: its task, and h2's buffers and tables.
pub(crate) const CONNECTION_BYTES: usize = 48 << 10;

/// What TLS adds to a connection.
pub(crate) const TLS_BYTES: usize = 32 << 10;

/// What a connection takes for each call that it had open at its peak. h2's tables never shrink.
const STREAM_BYTES: usize = 640;

/// What a connection takes for each frame that h2 held at its peak, beyond one for each call.
const FRAME_BYTES: usize = 384;

/// What an open call of the game takes: its future, its stream's state and its small buffers.
pub(crate) const CALL_BYTES: usize = 7 << 10;

/// The same for health, which uses tonic's two default buffers of 8 KiB.
pub(crate) const HEALTH_CALL_BYTES: usize = CALL_BYTES + (16 << 10);

/// The same for reflection. It holds one file's descriptor for the client, and looks up the next.
pub(crate) const REFLECTION_CALL_BYTES: usize = HEALTH_CALL_BYTES + 4 * DESCRIPTORS.len();

/// [`CALL_BYTES`] includes this much for each of unread input, a request message and work.
pub(super) const INCLUDED_BYTES: usize = 512;

/// The most unread input that a call has while it reads as fast as its frames arrive.
pub(super) const PASSING_INPUT_BYTES: usize = 32 << 10;

/// A job up to this long runs in its connection's task. Handing it to a thread would take as long.
const TINY_NANOS: usize = 20_000;

/// The longest job that goes in the pool's queue for short jobs.
const SHORT_NANOS: usize = 2_000_000;

/// The most that a number takes in a response: as a number, encoded, and in tonic's buffer.
const ANSWER_BYTES: usize = 8 + 2 * 10;

// What one of each thing costs, as bytes and nanoseconds.
const BYTE_READ: Cost = Cost::new(0, 4);
const NUMBER_DECODED: Cost = Cost::new(16, 1);
const MOVE_DECODED: Cost = Cost::new(10, 10);
const NUMBER_DEALT: Cost = Cost::new(8 + ANSWER_BYTES, 40);
const NUMBER_FUSED: Cost = Cost::new(8, 8);
const NUMBER_LINKED: Cost = Cost::new(0, 100);
const NUMBER_IN_DIAGONALS: Cost = Cost::new(20, 0);
const FOUR_CELLS_FILLED: Cost = Cost::new(0, 1);
const CELL_RETURNED: Cost = Cost::new(8 + ANSWER_BYTES, 20);
const RECURSIVE_CALL: Cost = Cost::new(0, 3);
const MOVE_PLAYED: Cost = Cost::new(0, 200);
const MOVE_RETURNED: Cost = Cost::new(8, 10);
const MOVE_GRADED: Cost = Cost::new(size_of::<Move>(), 10);

/// What a connection has grown by, given the most calls and frames that it has had at one time.
pub(crate) fn connection_growth(peak_calls: usize, peak_frames: usize) -> usize {
    peak_calls * STREAM_BYTES + peak_frames * FRAME_BYTES
}

/// The memory and time that a job takes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    pub(super) bytes: usize,
    pub(super) nanos: usize,
}

impl Cost {
    pub(crate) const fn new(bytes: usize, nanos: usize) -> Self {
        Self { bytes, nanos }
    }

    /// Reading through an encoded message of `size` bytes.
    pub(crate) fn of_reading(size: usize) -> Self {
        BYTE_READ * size
    }

    /// Holding and checking a decoded request, whose vectors may have grown by doubling.
    pub(crate) fn of_request(counts: RequestCounts) -> Self {
        NUMBER_DECODED * counts.numbers + MOVE_DECODED * counts.moves
    }

    /// Predicting, with options that are within their limits for the `remaining` numbers.
    pub(crate) fn of_predict(remaining: usize, options: PredictOptions) -> Self {
        let mut cost = match options.method {
            Method::Recursion => RECURSIVE_CALL * (1 << remaining),
            Method::Table => {
                (NUMBER_IN_DIAGONALS + FOUR_CELLS_FILLED * (remaining / 8)) * remaining
            }
            Method::Linear => NUMBER_FUSED * remaining,
        };
        if options.include_line {
            cost = cost + Self::of_game(remaining, remaining) + MOVE_RETURNED * remaining;
        }
        if options.include_table {
            cost = cost + CELL_RETURNED * (remaining * (remaining + 1) / 2);
        }
        cost
    }

    /// Setting up a game and playing some of its moves.
    pub(crate) fn of_game(numbers: usize, moves: usize) -> Self {
        Self::new(Oracle::bytes(numbers), 0) + NUMBER_LINKED * numbers + MOVE_PLAYED * moves
    }

    /// Dealing a row and sending it.
    pub(crate) fn of_deal(numbers: usize) -> Self {
        NUMBER_DEALT * numbers
    }

    /// Grading a game, and holding its moves until they are sent.
    pub(crate) fn of_review(counts: RequestCounts) -> Self {
        Self::of_game(counts.numbers, counts.moves) + MOVE_GRADED * counts.moves
    }

    pub(super) fn is_tiny(self) -> bool {
        self.nanos <= TINY_NANOS
    }

    pub(super) fn is_short(self) -> bool {
        self.nanos <= SHORT_NANOS
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.bytes + other.bytes, self.nanos + other.nanos)
    }
}

impl Mul<usize> for Cost {
    type Output = Self;

    fn mul(self, count: usize) -> Self {
        Self::new(self.bytes * count, self.nanos * count)
    }
}
