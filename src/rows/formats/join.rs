//! Reading a whole input as one row.

use anyhow::{Result, bail};

use super::Note;
use crate::rows::grammar::item::{Item, Shape};
use crate::rows::grammar::scanner::Scanner;

/// The items that are `held` and all those after them as one row, or the first problem among them.
/// If there is a `note`, it is told when lines of several numbers are joined.
pub(in crate::rows) fn join(
    held: Vec<Item>,
    mut scanner: Scanner,
    mut note: Option<Note>,
) -> Result<Item> {
    let mut held = held.into_iter();
    let Some(mut row) = held.next().map(Ok).or_else(|| scanner.next()).transpose()? else {
        bail!("the row is empty");
    };
    while row.problem.is_none() {
        if held.as_slice().is_empty() && row.shape == Shape::Plain {
            scanner.read_column(&mut row.numbers)?;
        }
        let Some(mut next) = held.next().map(Ok).or_else(|| scanner.next()).transpose()? else {
            break;
        };
        if row.shape != Shape::Plain || next.shape != Shape::Plain {
            next.fail(
                next.line,
                "a JSON array or object must be the only row here, or pass --format rows",
            );
        }
        if next.problem.is_some() {
            return Ok(next);
        }
        if let Some(note) = note.take_if(|_| next.numbers.len() > 1) {
            note("the lines are joined into one row; pass --format rows if each line is a game");
        }
        row.numbers.append(&mut next.numbers);
        row.extras.id = None;
    }
    Ok(row)
}
