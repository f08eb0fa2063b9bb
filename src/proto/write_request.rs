//! From the terms of a match to the request that starts it.

use super::pb;
use crate::play::{Setup, Strategy};

impl From<Setup> for pb::StartMatch {
    fn from(setup: Setup) -> Self {
        let (strategy, mistake_rate) = match setup.strategy {
            Strategy::Optimal => (pb::Strategy::Optimal, 0.0),
            Strategy::Fallible(rate) => (pb::Strategy::Optimal, rate.0),
            Strategy::Parity => (pb::Strategy::Parity, 0.0),
            Strategy::Greedy => (pb::Strategy::Greedy, 0.0),
            Strategy::Random => (pb::Strategy::Random, 0.0),
        };
        let moves = setup.moves.into_iter().map(pb::Side::from);
        Self {
            nums: setup.row.numbers().to_vec(),
            seed: Some(setup.seed),
            client_seat: pb::Player::from(setup.client_seat).into(),
            strategy: strategy.into(),
            mistake_rate,
            moves: moves.map(Into::into).collect(),
            ..Self::default()
        }
    }
}
