//! A row with its answer, and the ways of timing work on it.

use std::hint::black_box;
use std::time::Duration;

use coinrow::{Method, Position, Row, Session, Setup};

use crate::baselines::stack_loop;
use crate::measure::time;
use crate::support::rows;

pub const MILLION: usize = 1_000_000;

/// A row with its answer, which every contender must give.
pub struct Case {
    pub position: Position,
    pub answer: i64,
}

impl Case {
    pub fn new(numbers: &[i64]) -> Self {
        Self {
            position: rows::position(numbers),
            answer: stack_loop(numbers),
        }
    }

    pub fn shaped(shape: &str, length: usize) -> Self {
        Self::new(&rows::shaped(shape, length, 1))
    }

    pub fn baseline(&self, solve: fn(&[i64]) -> i64) -> Duration {
        time(|| assert_eq!(solve(black_box(self.position.remaining())), self.answer))
    }

    pub fn product(&self, method: Method) -> Duration {
        let solve = || rows::solve_with(black_box(&self.position), method).unwrap();
        time(|| assert_eq!(solve().margin, self.answer))
    }

    pub fn set_up(&self) -> Duration {
        time(|| {
            let advice = start(self.position.row()).advice().unwrap();
            assert_eq!(advice.values[advice.best_move].margin, self.answer);
        })
    }
}

pub fn start(row: &Row) -> Session {
    Session::start(Setup::new(row.clone())).unwrap().0
}

/// Plays random moves against the engine to the end, and calls `after_turn` after each.
pub fn play_out(session: &mut Session, mut after_turn: impl FnMut()) {
    let mut rng = fastrand::Rng::with_seed(1);
    while session.play(rows::random_side(&mut rng), None).is_ok() {
        after_turn();
    }
}
