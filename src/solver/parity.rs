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

/// The plan, when an even, non-zero count of numbers remains.
pub(crate) fn plan(position: &Position) -> Option<ParityPlan> {
    let count = position.remaining().len();
    let alt = position.alternating_sum();
    let leads = BySide {
        left: alt,
        right: -alt,
    };
    (count > 0 && count.is_multiple_of(2)).then(|| ParityPlan {
        first_move: leads.best(),
        guaranteed_lead: alt.abs(),
    })
}

/// The plan's move or, facing an odd count, the move that does best against the opponent's plan.
pub(crate) fn choose(position: &Position, ends: BySide<i64>) -> Side {
    if let Some(plan) = plan(position) {
        return plan.first_move;
    }
    // On an odd count, both ends are added in the alternating sum.
    let opponents_lead = |side: Side| (position.alternating_sum() - ends[side]).abs();
    BySide::from_fn(|side| ends[side] - opponents_lead(side)).best()
}
