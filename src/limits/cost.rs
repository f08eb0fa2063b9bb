//! Estimates of what each job takes: an upper bound on memory, and time to within a few times.

use std::ops::Add;

use crate::analysis::{Method, Move, PredictOptions};
use crate::solver::Oracle;
use crate::solver::table::Table;
use crate::wire::Census;

/// What an open call holds before it does any work: its future, stream state and small buffers.
pub(super) const CALL_BYTES: usize = 6 << 10;

/// The longest job to run on an async worker. A thread hop and back costs about as much.
const SHORT_NANOS: usize = 100_000;

/// The most that a number takes in a response: decoded, encoded, and in tonic's buffer.
const ANSWER_BYTES: usize = 8 + 2 * 10;

/// The memory and time that a job takes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cost {
    pub(super) bytes: usize,
    nanos: usize,
}

impl Cost {
    /// Reading through an encoded message.
    pub(super) fn of_reading(size: usize) -> Self {
        Self::per(size, 0, 8)
    }

    /// Holding and checking a decoded request, whose vectors may have grown by doubling.
    pub(super) fn of_request(census: Census) -> Self {
        Self::per(census.numbers, 16, 1) + Self::per(census.moves, 10, 10)
    }

    /// Predicting, with options that are within their limits for the `remaining` numbers.
    pub(super) fn of_predict(remaining: usize, options: PredictOptions) -> Self {
        let mut cost = match options.method {
            Method::Recursion => Self::per(1 << remaining, 0, 3),
            Method::Table => Self::per(remaining, 20, remaining / 4),
            Method::Linear => Self::per(remaining, 8, 8),
        };
        if options.include_line {
            cost = cost + Self::of_game(remaining, remaining) + Self::per(remaining, 8, 10);
        }
        if options.include_table {
            cost = cost + Self::per(Table::cell_count(remaining), 8 + ANSWER_BYTES, 20);
        }
        cost
    }

    /// Setting up a game and playing some of its moves.
    pub(super) fn of_game(numbers: usize, moves: usize) -> Self {
        let set_up = Self {
            bytes: Oracle::bytes(numbers),
            nanos: numbers * 100,
        };
        set_up + Self::per(moves, 0, 200)
    }

    /// Dealing a row and sending it.
    pub(super) fn of_deal(numbers: usize) -> Self {
        Self::per(numbers, 8 + ANSWER_BYTES, 40)
    }

    /// Grading a game, and holding its moves until they are sent.
    pub(super) fn of_review(census: Census) -> Self {
        Self::of_game(census.numbers, census.moves) + Self::per(census.moves, size_of::<Move>(), 10)
    }

    /// One turn of a match.
    pub(super) fn of_turn(oracle: &Oracle) -> Self {
        const NANOS_PER_MEMBER: usize = 200;
        let is_long = oracle.may_climb(2, SHORT_NANOS / NANOS_PER_MEMBER);
        Self::per(is_long.into(), 0, 2 * SHORT_NANOS)
    }

    pub(super) fn is_short(self) -> bool {
        self.nanos <= SHORT_NANOS
    }

    fn per(count: usize, bytes: usize, nanos: usize) -> Self {
        Self {
            bytes: count * bytes,
            nanos: count * nanos,
        }
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            bytes: self.bytes + other.bytes,
            nanos: self.nanos + other.nanos,
        }
    }
}
