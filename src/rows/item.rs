//! What the grammar finds in a text, before the format groups it into rows.

use anyhow::Result;

use super::entry::{Entry, Extras};
use crate::game::Row;

/// An `Err` among them means that no more of the input can be read.
pub(super) type Items = Box<dyn Iterator<Item = Result<Item>> + Send>;

/// A line of cells, an array or a JSON object.
#[derive(Default)]
pub(super) struct Item {
    /// The line that it starts on, or that its problem is on.
    pub(super) line: u64,
    /// Its numbers, with 0 for each cell that is not one.
    pub(super) numbers: Vec<i64>,
    pub(super) problem: Option<String>,
    pub(super) extras: Extras,
    pub(super) shape: Shape,
}

#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(super) enum Shape {
    /// Cells with separators between them.
    #[default]
    Plain,
    /// An array or an object.
    Bracketed,
    /// A line that is one empty cell.
    Empty,
}

impl Item {
    pub(super) fn at(line: u64) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    /// Notes a problem, unless there is an earlier one.
    pub(super) fn fail(&mut self, line: u64, problem: impl Into<String>) {
        if self.problem.is_none() {
            self.line = line;
            self.problem = Some(problem.into());
        }
    }
}

impl From<Item> for Entry {
    fn from(item: Item) -> Self {
        let row = match item.problem {
            Some(problem) => Err(problem),
            None => Row::new(item.numbers).map_err(|error| format!("nums: {error}")),
        };
        Self {
            line: item.line,
            row,
            extras: item.extras,
        }
    }
}
