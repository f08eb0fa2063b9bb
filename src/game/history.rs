//! A position together with the moves that led to it.

use super::{Position, Row, Side, TooManyMoves};

/// A position and its moves, which are enough to resume the game elsewhere.
#[derive(Clone, Debug)]
pub(crate) struct History {
    position: Position,
    moves: Vec<Side>,
}

impl History {
    pub(crate) fn new(row: Row, moves: Vec<Side>) -> Result<Self, TooManyMoves> {
        let position = Position::after(row, &moves)?;
        Ok(Self { position, moves })
    }

    pub(crate) fn position(&self) -> &Position {
        &self.position
    }

    pub(crate) fn moves(&self) -> &[Side] {
        &self.moves
    }

    /// Plays a move, unless the game is over.
    pub(crate) fn take(&mut self, side: Side) {
        if self.position.take(side).is_some() {
            self.moves.push(side);
        }
    }
}

impl From<Row> for History {
    fn from(row: Row) -> Self {
        Self {
            position: Position::new(row),
            moves: Vec::new(),
        }
    }
}
