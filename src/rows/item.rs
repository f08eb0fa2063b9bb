//! What is read from an input, and the ways in which it can be laid out.

use super::entry::{Entry, Extras};
use crate::game::Row;

/// Tells the user of something that is not an error.
pub(crate) type Note = fn(&str);

pub(super) type Records = Box<dyn Iterator<Item = anyhow::Result<Record>> + Send>;

/// How an input's numbers are grouped into rows.
#[derive(Clone, Copy, Debug, Eq, PartialEq, clap::ValueEnum)]
pub(crate) enum Format {
    /// Each line, array or JSON object is a row
    Rows,
    /// A count and then that many numbers, repeated; a count of 0 may end it
    Judge,
    /// The number of cases, and then for each a count and that many numbers
    Cases,
    /// The whole input is one row
    Single,
}

/// A line of numbers, an array or a JSON object. Once the format is applied, it is a row.
#[derive(Default)]
pub(crate) struct Record {
    /// The line that it starts on, or that its problem is on.
    pub(crate) line: u64,
    /// Its numbers, with 0 for each cell that is not one.
    pub(crate) nums: Vec<i64>,
    pub(crate) problem: Option<String>,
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

impl Record {
    pub(super) fn at(line: u64) -> Self {
        Self {
            line,
            ..Self::default()
        }
    }

    pub(crate) fn failed(line: u64, problem: String) -> Self {
        Self {
            problem: Some(problem),
            ..Self::at(line)
        }
    }

    /// Notes a problem, unless there is an earlier one.
    pub(super) fn fail(&mut self, line: u64, problem: impl Into<String>) {
        if self.problem.is_none() {
            (self.line, self.problem) = (line, Some(problem.into()));
        }
    }
}

impl From<Record> for Entry {
    fn from(record: Record) -> Self {
        let row = match record.problem {
            Some(problem) => Err(problem),
            None => Row::new(record.nums).map_err(|error| format!("nums: {error}")),
        };
        Self {
            line: record.line,
            row,
            extras: record.extras,
        }
    }
}
