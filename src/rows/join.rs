//! Reading a whole input as one row.

use anyhow::{Result, bail};

use super::format::Note;
use super::item::{Item, Shape};
use super::scanner::Scanner;

/// The items that are `held` and all those after them as one row, or the first problem among them.
/// If there is a `note`, it is told when lines of several numbers are joined.
pub(super) fn join(held: Vec<Item>, mut scanner: Scanner, mut note: Option<Note>) -> Result<Item> {
    let mut items = held.into_iter().map(Ok).chain(&mut scanner);
    let Some(mut row) = items.next().transpose()? else {
        bail!("the row is empty");
    };
    while row.problem.is_none()
        && let Some(mut next) = items.next().transpose()?
    {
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
