//! From the engine's types to requests.

use super::pb;
use super::values::side;
#[cfg(feature = "client")]
use crate::analysis::{Method, PredictOptions};
#[cfg(feature = "client")]
use crate::game::Row;
use crate::game::Side;
use crate::play::{Setup, Strategy};

impl From<Setup> for pb::StartMatch {
    fn from(setup: Setup) -> Self {
        let (strategy, mistake_rate) = strategy(setup.strategy);
        Self {
            nums: setup.row.numbers().to_vec(),
            seed: Some(setup.seed),
            client_seat: pb::Player::from(setup.client_seat).into(),
            strategy: strategy.into(),
            mistake_rate,
            moves: sides(&setup.moves),
            ..Self::default()
        }
    }
}

#[cfg(feature = "client")]
pub(crate) fn predict_request(
    row: &Row,
    moves: &[Side],
    options: PredictOptions,
) -> pb::PredictRequest {
    let method = match options.method {
        Method::Recursion => pb::Method::Recursion,
        Method::Table => pb::Method::Table,
        Method::Linear => pb::Method::Linear,
    };
    pb::PredictRequest {
        nums: row.numbers().to_vec(),
        moves: sides(moves),
        method: method.into(),
        include_line: options.include_line,
        include_table: options.include_table,
    }
}

#[cfg(feature = "client")]
pub(crate) fn review_request(row: &Row, moves: &[Side]) -> pb::ReviewRequest {
    pb::ReviewRequest {
        nums: row.numbers().to_vec(),
        moves: sides(moves),
    }
}

pub(crate) fn sides(moves: &[Side]) -> Vec<i32> {
    moves.iter().copied().map(side).collect()
}

/// A strategy and its mistake rate.
pub(crate) fn strategy(strategy: Strategy) -> (pb::Strategy, f64) {
    match strategy {
        Strategy::Optimal => (pb::Strategy::Optimal, 0.0),
        Strategy::Fallible(rate) => (pb::Strategy::Optimal, rate.0),
        Strategy::Parity => (pb::Strategy::Parity, 0.0),
        Strategy::Greedy => (pb::Strategy::Greedy, 0.0),
        Strategy::Random => (pb::Strategy::Random, 0.0),
    }
}
