//! Ways to choose a move.

use super::dice::{self, Purpose};
use crate::analysis::GradedGame;
use crate::game::Side;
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

impl Strategy {
    /// The move to play, unless the game is over. Chance depends on the seed and the ply alone.
    pub(crate) fn choose(self, game: &GradedGame, seed: u64) -> Option<Side> {
        let position = game.position();
        let ends = position.ends()?;
        let happens = |chance: f64| {
            let bits = dice::draw(seed, Purpose::Move, position.ply().into()) >> 11;
            (bits as f64) < chance * (1_u64 << 53) as f64
        };
        Some(match self {
            Self::Optimal => game.advice()?.best_move,
            Self::Fallible(MistakeRate(rate)) => {
                let advice = game.advice()?;
                let other = advice.best_move.other();
                let errs = advice.values[other].points_lost > 0 && happens(rate);
                if errs { other } else { advice.best_move }
            }
            Self::Parity => parity::choose(position, ends),
            Self::Greedy => ends.best(),
            Self::Random if position.remaining().len() > 1 && happens(0.5) => Side::Right,
            Self::Random => Side::Left,
        })
    }
}

/// A chance from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MistakeRate(pub(crate) f64);

impl MistakeRate {
    /// Checks that `rate` is from 0 to 1.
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
