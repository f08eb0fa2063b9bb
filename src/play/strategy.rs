//! Ways to choose a move.

use super::dice::{self, Purpose};
use crate::analysis::GradedGame;
use crate::game::{BySide, Side};
use crate::solver::parity;

/// How the engine chooses its moves. Whatever it plays, every move is valued exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Strategy {
    /// Perfect play.
    #[default]
    Optimal,
    /// Perfect play, except that it takes the worse end this often, where one is worse.
    Fallible(MistakeRate),
    /// Aims for the better of the odd and the even places, chosen afresh at each move.
    Parity,
    /// Takes the larger end.
    Greedy,
    /// Takes either end with equal chance.
    Random,
}

/// All that a strategy looks at in a position that is not over.
#[derive(Clone, Copy)]
pub(crate) struct PositionFeatures {
    pub(crate) ends: BySide<i64>,
    /// How many numbers remain.
    pub(crate) count: usize,
    pub(crate) alternating_sum: i64,
    pub(crate) points_lost: BySide<i64>,
}

/// What a strategy does in one position.
#[derive(Clone, Copy)]
pub(crate) struct Policy {
    pub(crate) usual_move: Side,
    /// The chance that it plays the other move.
    pub(crate) chance_of_other: f64,
}

impl Strategy {
    /// The move to play, unless the game is over.
    pub(crate) fn choose(self, game: &GradedGame, seed: u64) -> Option<Side> {
        let position = game.position();
        let advice = game.advice()?;
        let features = PositionFeatures {
            ends: position.ends()?,
            count: position.remaining().len(),
            alternating_sum: position.alternating_sum(),
            points_lost: BySide::from_fn(|side| advice.values[side].points_lost),
        };
        Some(self.policy(features).draw(seed, position.ply()))
    }

    #[inline]
    pub(crate) fn policy(self, features: PositionFeatures) -> Policy {
        let PositionFeatures {
            ends,
            count,
            alternating_sum,
            points_lost,
        } = features;
        let best_move = BySide::from_fn(|side| -points_lost[side]).best();
        let (usual_move, chance_of_other) = match self {
            Self::Fallible(MistakeRate(rate)) if points_lost[best_move.other()] > 0 => {
                (best_move, rate)
            }
            Self::Optimal | Self::Fallible(_) => (best_move, 0.0),
            Self::Parity => (parity::choose(ends, count, alternating_sum), 0.0),
            Self::Greedy => (ends.best(), 0.0),
            Self::Random => (Side::Left, if count > 1 { 0.5 } else { 0.0 }),
        };
        Policy {
            usual_move,
            chance_of_other,
        }
    }
}

impl Policy {
    /// The move that is played. The random choice depends only on the seed and the ply.
    #[inline]
    pub(crate) fn draw(self, seed: u64, ply: u32) -> Side {
        let bits = dice::draw(seed, Purpose::Move, ply.into()) >> 11;
        if (bits as f64) < self.chance_of_other * (1_u64 << 53) as f64 {
            self.usual_move.other()
        } else {
            self.usual_move
        }
    }
}

/// A chance from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MistakeRate(pub(crate) f64);

impl MistakeRate {
    /// Makes `rate` the chance of a mistake.
    ///
    /// # Errors
    ///
    /// It fails if `rate` is below 0, above 1, or NaN.
    pub fn new(rate: f64) -> Result<Self, BadMistakeRate> {
        if !(0.0..=1.0).contains(&rate) {
            return Err(BadMistakeRate(rate));
        }
        Ok(Self(rate))
    }
}

/// A number that is not a [`MistakeRate`].
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("{0:?} is not a rate from 0 to 1")]
pub struct BadMistakeRate(f64);
