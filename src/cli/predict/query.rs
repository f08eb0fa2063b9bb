//! A row on its way from the reader to its answer.

use serde::Serialize;
use serde_json::Value;

use crate::analysis::PredictOptions;
use crate::game::History;

/// A game to solve, or why it could not be read.
pub(super) struct Query {
    pub(super) game: Result<History, String>,
    pub(super) options: PredictOptions,
    pub(super) echo: Echo,
}

/// What is printed of a row beside its answer. In JSON, that is the fields that are not skipped.
#[derive(Serialize)]
pub(super) struct Echo {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<Box<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) nums: Option<Vec<i64>>,
    #[serde(skip)]
    pub(super) line: u64,
    /// Whether the best line was asked for.
    #[serde(skip)]
    pub(super) tells_line: bool,
}
