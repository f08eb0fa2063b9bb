//! A row to solve, with its options and what to print beside its answer.

use serde_json::Value;

use crate::analysis::{Method, PredictOptions};
use crate::game::History;

/// A game to solve, or why it could not be read.
pub(super) struct Query {
    pub(super) game: Result<History, String>,
    pub(super) options: PredictOptions,
    pub(super) echo: Echo,
}

/// What is printed of a row beside its answer.
pub(super) struct Echo {
    pub(super) id: Option<Box<Value>>,
    pub(super) nums: Option<Vec<i64>>,
    pub(super) line: u64,
    /// Whether the best line was asked for.
    pub(super) tells_line: bool,
    pub(super) method: Method,
}
