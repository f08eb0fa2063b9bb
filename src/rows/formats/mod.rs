//! The ways in which an input can be laid out, and how each groups items into rows.

mod counted;
mod counts;
pub(super) mod doubts;

use anyhow::{Context, Result};

use super::entry::{Item, Shape};
use super::reader::Reader;
pub(super) use counted::Counted;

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

/// All the items as one row, or the first problem among them.
pub(super) fn join(mut reader: Reader) -> Result<Item> {
    let mut row = reader.next().context("the input has no rows")??;
    row.check_joinable();
    while row.problem.is_none() {
        if row.shape == Shape::Plain {
            reader.read_column(&mut row.numbers);
        }
        let Some(mut next) = reader.next().transpose()? else {
            break;
        };
        if row.shape == Shape::Bracketed || next.shape == Shape::Bracketed {
            let problem = "a JSON array or object must be the only row here, or pass --format rows";
            next.fail(next.line, problem);
        }
        next.check_joinable();
        if let Some(problem) = next.problem {
            row.fail(next.line, problem);
        }
        row.numbers.append(&mut next.numbers);
        row.extras.id = None;
    }
    Ok(row)
}
