//! Reading a whole input as one row.

use anyhow::{Context, Result};

use crate::rows::entry::{Item, Shape};
use crate::rows::reader::Reader;

/// The items that are `held` and all those after them as one row, or the first problem among them.
pub(in crate::rows) fn join(held: Vec<Item>, mut reader: Reader) -> Result<Item> {
    let mut held = held.into_iter().map(Ok);
    let mut row = held
        .next()
        .or_else(|| reader.next())
        .context("the row is empty")??;
    while row.problem.is_none() {
        if held.len() == 0 && row.shape == Shape::Plain {
            reader.read_column(&mut row.numbers);
        }
        let Some(mut next) = held.next().or_else(|| reader.next()).transpose()? else {
            break;
        };
        if row.shape == Shape::Bracketed || next.shape == Shape::Bracketed {
            next.fail(
                next.line,
                "a JSON array or object must be the only row here, or pass --format rows",
            );
        }
        if next.problem.is_some() {
            return Ok(next);
        }
        row.numbers.append(&mut next.numbers);
        row.extras.id = None;
    }
    Ok(row)
}
