//! A row that has been read, with whatever came with it.

use crate::analysis::Method;
use crate::game::{Row, Side};
use crate::id::Id;
use crate::record::Caption;

/// One row of an input, or why it could not be read.
#[derive(Debug, PartialEq)]
pub(crate) struct Entry {
    /// The line that it starts on, or that its problem is on.
    pub(crate) line: u64,
    pub(crate) row: Result<Row, String>,
    pub(crate) extras: Extras,
}

/// What a JSON object or an `id` column says besides the numbers.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Extras {
    /// The user's own name for the row.
    pub(crate) id: Option<Id>,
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

/// A plain line, an array, a JSON object or a line of a table, before the format groups it.
#[derive(Default)]
pub(super) struct Item {
    /// The line that it starts on, or that its problem is on.
    pub(super) line: u64,
    /// Its numbers, with 0 for each cell that is not one.
    pub(super) numbers: Vec<i64>,
    pub(super) problem: Option<String>,
    pub(super) extras: Extras,
    pub(super) shape: Shape,
    /// Whether all of it could be a single number, as `1,200` could.
    pub(super) may_be_one_number: bool,
    /// Whether it is a plain line that starts with a space.
    pub(super) is_indented: bool,
    /// Whether `NA` or `NaN` came after its numbers.
    pub(super) has_missing_value: bool,
}

#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(super) enum Shape {
    /// Numbers with separators between them.
    #[default]
    Plain,
    /// The same, in one cell of a table.
    InOneCell,
    /// Several cells of a table, with a number in each.
    InColumns,
    /// An array or an object.
    Bracketed,
    /// One empty cell.
    Empty,
}

impl Item {
    pub(super) fn at(line: u64) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    /// Most rows fit this without growing it.
    pub(super) fn with_room(line: u64) -> Self {
        let mut item = Self::at(line);
        item.numbers = Vec::with_capacity(32);
        item
    }

    pub(super) fn failed(line: u64, problem: impl Into<String>) -> Self {
        let mut item = Self::at(line);
        item.fail(line, problem);
        item
    }

    pub(super) fn shaped(self, shape: Shape) -> Self {
        Self { shape, ..self }
    }

    /// Notes a problem, unless there is an earlier one.
    pub(super) fn fail(&mut self, line: u64, problem: impl Into<String>) {
        if self.problem.is_none() {
            self.line = line;
            self.problem = Some(problem.into());
        }
    }

    /// Notes a problem if it cannot be a part of a longer row.
    pub(super) fn check_joinable(&mut self) {
        if self.has_missing_value {
            let problem = "a value is missing; NA and NaN may only end a line that is a whole row";
            self.fail(self.line, problem);
        } else if self.may_be_one_number && self.shape == Shape::InOneCell {
            let problem = "the cell could be one number, with its thousands or decimals marked; remove the marks";
            self.fail(self.line, problem);
        }
    }

    /// Whether it is one cell, and so could be part of a column.
    pub(super) fn is_lone(&self) -> bool {
        match self.shape {
            Shape::Plain => self.numbers.len() == 1,
            Shape::InOneCell => self.numbers.len() <= 1,
            shape => shape == Shape::Empty,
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
