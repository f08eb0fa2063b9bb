//! The rules: rows, sides, players and positions, and the letters for moves.

#[cfg(feature = "client")]
mod history;
#[cfg(feature = "cli")]
pub(crate) mod letters;
mod player;
mod position;
mod row;
mod side;

#[cfg(feature = "client")]
pub(crate) use history::History;
pub use player::{ByPlayer, Outcome, Player};
pub(crate) use position::check_move_count;
pub use position::{Position, TooManyMoves};
pub use row::{Row, RowError};
pub use side::{BadSide, BySide, Side};
