//! Stone Game's argument (LeetCode 877): facing an even count, the player to move can take all the
//! odd places or all the even ones, whatever the replies.

use crate::game::{BySide, Position, Side};

/// A way to never fall behind on an even count of numbers. It is not always best.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct ParityPlan {
    /// The move that starts taking the odd places or the even ones, whichever sum to more.
    pub first_move: Side,
    /// The lead that the plan keeps against any reply. Never negative.
    pub guaranteed_lead: i64,
}

/// The plan, when an even, non-zero count of numbers remains.
pub(crate) fn plan(position: &Position) -> Option<ParityPlan> {
    let count = position.remaining().len();
    let alt = position.alternating_sum();
    (count > 0 && count.is_multiple_of(2)).then(|| ParityPlan {
        first_move: first_move(alt),
        guaranteed_lead: alt.abs(),
    })
}

/// The plan's move or, facing an odd count, the move that does best against the opponent's plan.
/// `alt` is the alternating sum of the `count` numbers that remain.
pub(crate) fn choose(ends: BySide<i64>, count: usize, alt: i64) -> Side {
    if count.is_multiple_of(2) {
        return first_move(alt);
    }
    // On an odd count, both ends are added in the alternating sum.
    let opponents_lead = |side: Side| (alt - ends[side]).abs();
    BySide::from_fn(|side| ends[side] - opponents_lead(side)).best()
}

fn first_move(alt: i64) -> Side {
    let leads = BySide {
        left: alt,
        right: -alt,
    };
    leads.best()
}
