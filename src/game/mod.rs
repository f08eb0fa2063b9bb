//! The rules: rows, sides, players and positions.

mod player;
mod position;
mod row;
mod side;

pub use player::{ByPlayer, Outcome, Player};
pub(crate) use position::check_move_count;
pub use position::{Position, TooManyMoves};
pub use row::{Row, RowError};
pub use side::{BadSide, BySide, Side};
