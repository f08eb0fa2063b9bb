//! The definition of a lead, in exponential time. Every other method is tested against it.

use crate::game::BySide;

/// The opponent's lead after each move. `numbers` must not be empty.
pub(crate) fn replies(numbers: &[i64]) -> BySide<i64> {
    BySide {
        left: lead(&numbers[1..]),
        right: lead(&numbers[..numbers.len() - 1]),
    }
}

pub(super) fn lead(numbers: &[i64]) -> i64 {
    let (Some(left), Some(right)) = (numbers.first(), numbers.last()) else {
        return 0;
    };
    let replies = replies(numbers);
    (left - replies.left).max(right - replies.right)
}
