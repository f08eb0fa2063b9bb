//! A row that has been read, with whatever came with it.

use serde_json::Value;

use crate::analysis::Method;
use crate::game::{Row, Side};
use crate::record::Caption;

/// One row of an input, or why it could not be read.
#[derive(Debug, PartialEq)]
pub(crate) struct Entry {
    /// The line that it starts on, or that its problem is on.
    pub(crate) line: u64,
    pub(crate) row: Result<Row, String>,
    pub(crate) extras: Extras,
}

/// What a JSON object or a label column says besides the numbers.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Extras {
    /// The user's own name for the row.
    pub(crate) id: Option<Box<Value>>,
    /// What a game record says about its match.
    pub(crate) caption: Option<Box<Caption>>,
    /// A copy of the numbers, if they are to be printed with the answer.
    pub(crate) echoed_numbers: Option<Vec<i64>>,
    pub(crate) moves: Vec<Side>,
    pub(crate) method: Option<Method>,
    pub(crate) include_line: bool,
    pub(crate) include_table: bool,
}

impl Entry {
    pub(crate) fn new(line: u64, row: Result<Row, String>) -> Self {
        Self {
            line,
            row,
            extras: Extras::default(),
        }
    }
}
