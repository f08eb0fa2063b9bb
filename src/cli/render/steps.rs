//! Replaying moves one at a time, to describe a game.

use std::ops::Range;

use crate::game::{BySide, Player, Position, Side};

/// One move, and what it was chosen from.
pub(super) struct Step {
    pub(super) player: Player,
    pub(super) side: Side,
    pub(super) ends: BySide<i64>,
    /// The places that remained before the move, counted from the starting position's left end.
    pub(super) places: Range<usize>,
}

/// The steps that `moves` make from `start`, as far as the game lasts.
pub(super) fn steps<M: IntoIterator<Item = Side>>(
    start: &Position,
    moves: M,
) -> impl Iterator<Item = Step> + use<M> {
    let mut position = start.clone();
    let mut first_place = 0;
    moves.into_iter().map_while(move |side| {
        let step = Step {
            player: position.to_move()?,
            side,
            ends: position.ends()?,
            places: first_place..first_place + position.remaining().len(),
        };
        position.take(side);
        first_place += usize::from(side == Side::Left);
        Some(step)
    })
}
