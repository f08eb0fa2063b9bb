//! A move that lost points.

use crate::analysis::{Advice, PredictOptions, predict};
use crate::game::{Position, Side};

#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    /// The position that it was played in.
    pub(crate) position: Position,
    pub(crate) side: Side,
    pub(crate) points_lost: i64,
}

impl Mistake {
    /// The mistake that playing `side` would be, if it is one.
    pub(super) fn of(position: &Position, advice: &Advice, side: Side) -> Option<Self> {
        let points_lost = advice.values[side].points_lost;
        (points_lost > 0).then(|| Self {
            position: position.clone(),
            side,
            points_lost,
        })
    }

    /// The best moves from its position to the end.
    pub(crate) fn best_line(&self) -> Vec<Side> {
        let options = PredictOptions {
            include_line: true,
            ..PredictOptions::default()
        };
        predict(&self.position, options)
            .map(|prediction| prediction.line)
            .unwrap_or_default()
    }
}
