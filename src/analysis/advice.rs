//! The value of both moves in a position.

use crate::game::{BySide, Position, Side};

/// Both moves open to the player to move.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Advice {
    /// A move that loses no points; left if neither does.
    pub best_move: Side,
    /// What each move is worth.
    pub values: BySide<MoveValue>,
}

/// What a possible move is worth.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct MoveValue {
    /// The first player's final score minus the second's, if both play perfectly after it.
    pub margin: i64,
    /// How much it lowers its own player's final score; 0 for a best move.
    pub points_lost: i64,
}

impl Advice {
    /// Values the moves from the opponent's lead after each, unless the game is over.
    pub(super) fn new(position: &Position, replies: impl FnOnce() -> BySide<i64>) -> Option<Self> {
        let mover = position.to_move()?;
        let ends = position.ends()?;
        let scores = position.scores();
        let replies = replies();
        let leads = BySide::from_fn(|side| ends[side] - replies[side]);
        let best_move = leads.best();
        let values = BySide::from_fn(|side| MoveValue {
            margin: scores.first - scores.second + mover.view(leads[side]),
            // A point that one player loses, the other gains.
            points_lost: (leads[best_move] - leads[side]) / 2,
        });
        Some(Self { best_move, values })
    }
}
