//! What is read before it is known to be a row.

use crate::wire::pb;

/// A line that is not blank, or a JSON value that runs over several.
pub(super) struct Record {
    /// The line that it starts on, or that its problem is on.
    pub(super) line: u64,
    pub(super) shape: Shape,
    /// Its numbers, with 0 for each cell that is not one.
    pub(super) request: pb::PredictRequest,
    pub(super) problem: Option<String>,
}

#[derive(Eq, PartialEq)]
pub(super) enum Shape {
    /// Separated cells.
    Bare,
    /// An array or an object.
    Json,
    /// Mostly words, starting with these.
    Title(String),
}

/// A row, or what is wrong with it.
pub(in crate::cli) struct Entry {
    /// The line that the row starts on, or that the problem is on.
    pub(in crate::cli) line: u64,
    pub(in crate::cli) request: Result<pb::PredictRequest, String>,
}

impl From<Record> for Entry {
    fn from(record: Record) -> Self {
        Self {
            line: record.line,
            request: record.problem.map_or(Ok(record.request), Err),
        }
    }
}
