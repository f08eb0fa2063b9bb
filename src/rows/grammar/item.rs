//! What the grammar finds in a text, before the format groups it into rows.

use anyhow::Result;

use super::separators::SeparatorSet;
use crate::game::Row;
use crate::rows::entry::{Entry, Extras};

/// The items of an input. An `Err` among them means that no more of it can be read.
pub(in crate::rows) type Items = Box<dyn Iterator<Item = Result<Item>> + Send>;

/// A line of cells, an array or a JSON object.
#[derive(Default)]
pub(in crate::rows) struct Item {
    /// The line that it starts on, or that its problem is on.
    pub(in crate::rows) line: u64,
    /// Its numbers, with 0 for each cell that is not one.
    pub(in crate::rows) numbers: Vec<i64>,
    pub(in crate::rows) problem: Option<String>,
    pub(in crate::rows) extras: Extras,
    pub(in crate::rows) shape: Shape,
    pub(super) separators: SeparatorSet,
}

#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(in crate::rows) enum Shape {
    /// Cells with separators between them.
    #[default]
    Plain,
    /// An array or an object.
    Bracketed,
    /// A line that is one empty cell.
    Empty,
}

impl Item {
    pub(in crate::rows) fn at(line: u64) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    /// Notes a problem, unless there is an earlier one.
    pub(in crate::rows) fn fail(&mut self, line: u64, problem: impl Into<String>) {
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
