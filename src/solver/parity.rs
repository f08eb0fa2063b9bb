//! Stone Game's argument (LeetCode 877): facing an even count, the player to move can take all the
//! odd places or all the even ones, whatever the replies.

use crate::game::{BySide, Position, Side};

/// A way to never fall behind on an even count of numbers. It is not always best.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub struct ParityPlan {
    /// The end that starts on the better of the odd and the even places.
    pub first_move: Side,
    /// The lead that the plan keeps against any reply. Never negative.
    pub guaranteed_lead: i64,
}

/// `alt` of a position's remaining numbers, which can follow it move by move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Parity {
    alt: i64,
    even_count: bool,
}

impl Parity {
    pub(crate) fn of(position: &Position) -> Self {
        let (pairs, last) = position.remaining().as_chunks();
        let paired: i64 = pairs.iter().map(|[even, odd]| even - odd).sum();
        Self {
            alt: paired + last.iter().sum::<i64>(),
            even_count: last.is_empty(),
        }
    }

    /// The parity once `number` is taken from `side`.
    pub(crate) fn after(self, side: Side, number: i64) -> Self {
        let alt = match side {
            Side::Left => number - self.alt,
            Side::Right if self.even_count => self.alt + number,
            Side::Right => self.alt - number,
        };
        Self {
            alt,
            even_count: !self.even_count,
        }
    }

    /// The plan, when the count is even.
    pub(crate) fn plan(self) -> Option<ParityPlan> {
        let leads = BySide {
            left: self.alt,
            right: -self.alt,
        };
        self.even_count.then(|| ParityPlan {
            first_move: leads.best(),
            guaranteed_lead: self.alt.abs(),
        })
    }

    /// The plan's move or, facing an odd count, the move that does best against the opponent's.
    pub(crate) fn choose(self, ends: BySide<i64>) -> Side {
        match self.plan() {
            Some(plan) => plan.first_move,
            None => {
                BySide::from_fn(|side| ends[side] - self.after(side, ends[side]).alt.abs()).best()
            }
        }
    }
}
