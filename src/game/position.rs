//! A row part-way through a game.

use std::ops::Range;

use super::{ByPlayer, BySide, Outcome, Player, Row, Side};

/// A row, what remains of it, and the points taken so far.
///
/// Two positions are equal if they have the same row and scores, and as many moves from each end. The
/// order of those moves does not matter.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Position {
    row: Row,
    window: Range<usize>,
    scores: ByPlayer<i64>,
    /// The sums of the numbers that remain at the row's even places and at its odd ones.
    sums: [i64; 2],
}

impl Position {
    /// The position before any move.
    pub fn new(row: Row) -> Self {
        Self {
            window: 0..row.numbers().len(),
            scores: ByPlayer::default(),
            sums: row.sums,
            row,
        }
    }

    /// The position after `moves`.
    ///
    /// # Errors
    ///
    /// It fails if there are more moves than numbers.
    pub fn after(row: Row, moves: &[Side]) -> Result<Self, TooManyMoves> {
        check_move_count(&row, moves)?;
        let mut position = Self::new(row);
        for &side in moves {
            position.take(side);
        }
        Ok(position)
    }

    /// The whole row, including the numbers that have been taken.
    pub fn row(&self) -> &Row {
        &self.row
    }

    /// The numbers not yet taken.
    pub fn remaining(&self) -> &[i64] {
        &self.row.numbers()[self.window.clone()]
    }

    /// The number at each end, until the game is over.
    pub fn ends(&self) -> Option<BySide<i64>> {
        let remaining = self.remaining();
        Some(BySide {
            left: *remaining.first()?,
            right: *remaining.last()?,
        })
    }

    /// How many moves have been played.
    pub fn ply(&self) -> u32 {
        (self.row.numbers().len() - self.window.len()) as u32
    }

    /// Whose turn it is, until the game is over.
    pub fn to_move(&self) -> Option<Player> {
        let player = [Player::First, Player::Second][self.ply() as usize % 2];
        (!self.window.is_empty()).then_some(player)
    }

    /// The points taken so far.
    pub fn scores(&self) -> ByPlayer<i64> {
        self.scores
    }

    /// How the game ended, once it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.window.is_empty().then(|| Outcome::of(self.scores))
    }

    /// Plays a move and returns the number it takes, or `None` if the game is over.
    pub fn take(&mut self, side: Side) -> Option<i64> {
        let player = self.to_move()?;
        let place = match side {
            Side::Left => self.window.next()?,
            Side::Right => self.window.next_back()?,
        };
        let number = self.row.numbers()[place];
        self.scores[player] += number;
        self.sums[place % 2] -= number;
        Some(number)
    }

    /// The first remaining number, minus the second, plus the third, and so on.
    pub(crate) fn alternating_sum(&self) -> i64 {
        let first = self.window.start % 2;
        self.sums[first] - self.sums[1 - first]
    }
}

/// A list of moves that goes on after the game is over.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("{moves} moves are too many; the limit is the row's length, {numbers}")]
pub struct TooManyMoves {
    moves: usize,
    numbers: usize,
}

pub(crate) fn check_move_count(row: &Row, moves: &[Side]) -> Result<(), TooManyMoves> {
    let moves = moves.len();
    let numbers = row.numbers().len();
    if moves > numbers {
        return Err(TooManyMoves { moves, numbers });
    }
    Ok(())
}
