//! What is read from an input, and the ways in which it can be laid out.

use crate::proto::pb;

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
    /// Its numbers, with 0 for each cell that is not one, and any options that came with them.
    pub(crate) request: pb::PredictRequest,
    pub(crate) problem: Option<String>,
    /// The user's own name for the row, which is echoed with the answer.
    pub(crate) id: Option<Box<serde_json::Value>>,
    /// Whether the row itself is to be echoed with the answer.
    pub(crate) include_nums: bool,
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
