//! What to ask about a row, from the flags and from the row's own entry.

use clap::ValueEnum;

use crate::analysis::{Method, PredictOptions};
use crate::cli::args::Moves;
use crate::game::History;
use crate::id::Id;
use crate::proto::BadField;
use crate::rows::Entry;

/// A game to solve, or why it could not be read.
pub(super) struct Query {
    pub(super) game: Result<History, String>,
    pub(super) options: PredictOptions,
    pub(super) echo: Echo,
}

/// What is printed of a row beside its answer.
pub(super) struct Echo {
    pub(super) id: Option<Id>,
    pub(super) nums: Option<Vec<i64>>,
    pub(super) line: u64,
    /// Whether the best line was asked for.
    pub(super) tells_line: bool,
    pub(super) method: Method,
}

// What to ask about each row. A JSON object's own method overrides the flag.
#[derive(clap::Args)]
pub(super) struct Options {
    /// Moves already played, such as LRL
    #[arg(long)]
    moves: Option<Moves>,
    /// How to solve each row; all methods give the same answers [default: linear]
    #[arg(long)]
    method: Option<MethodName>,
    /// Show the best moves to the end, and who takes which number
    #[arg(long)]
    line: bool,
    /// Draw the DP table with the best line marked, for up to 512 numbers
    #[arg(long)]
    table: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Exponential time, up to 24 numbers
    Recursion,
    /// Quadratic time, up to 10,000 numbers
    Table,
    /// Linear time
    Linear,
}

impl From<MethodName> for Method {
    fn from(name: MethodName) -> Self {
        match name {
            MethodName::Recursion => Self::Recursion,
            MethodName::Table => Self::Table,
            MethodName::Linear => Self::Linear,
        }
    }
}

impl Options {
    pub(super) fn query(&self, entry: Entry, is_json: bool) -> Query {
        let mut extras = entry.extras;
        let filled = self
            .moves
            .as_ref()
            .map_or(Ok(()), |it| it.fill_in(&mut extras.moves));
        let tells_line = extras.include_line || self.line;
        let include_table = extras.include_table || self.table;
        let method = extras
            .method
            .or(self.method.map(Method::from))
            .unwrap_or_default();
        Query {
            game: entry.row.and_then(|row| {
                filled?;
                History::new(row, extras.moves).map_err(|error| BadField::from(error).to_string())
            }),
            options: PredictOptions {
                method,
                // A table that is drawn has the best line marked in it.
                include_line: tells_line || include_table && !is_json,
                include_table,
            },
            echo: Echo {
                id: extras.id,
                nums: extras.echoed_numbers,
                line: entry.line,
                tells_line,
                method,
            },
        }
    }
}
