//! Reading rows as people save and type them, one at a time. `docs/input.md` has the grammar.
//!
//! The scanner turns text into [`Record`]s, and the format then groups records into rows.

mod counted;
mod entry;
mod fit;
mod item;
mod lexer;
mod number;
mod object;
mod row_start;
mod scanner;
mod separators;

use std::io::Read;
use std::iter;

use anyhow::{Result, bail};

use counted::Counted;
pub(crate) use entry::Entry;
pub(crate) use item::{Format, Note};
use item::{Record, Records, Shape};
pub(crate) use lexer::decoded;
use scanner::Scanner;

pub(crate) type Entries = Box<dyn Iterator<Item = Result<Entry>> + Send>;

/// Reads the rows of an input. An `Err` item means that no more of it can be read.
///
/// With no format given, each line is a row, unless `joins_lines` makes plain lines one long row.
/// Input that looks like another format is then refused.
pub(crate) fn read(
    input: Box<dyn Read + Send>,
    given: Option<Format>,
    joins_lines: bool,
    note: Note,
) -> Result<Entries> {
    let mut scanner = Scanner::new(
        input,
        joins_lines || given == Some(Format::Single),
        Some(note),
    );
    let held = fit::check(&mut scanner, given, joins_lines, note)?;
    let is_joined = joins_lines && held[0].shape == Shape::Plain;
    let mut records = held.into_iter().map(Ok).chain(scanner);
    let rows: Records = match given {
        Some(Format::Judge) => Box::new(Counted::new(Box::new(records), false)),
        Some(Format::Cases) => Box::new(Counted::new(Box::new(records), true)),
        Some(Format::Single) => Box::new(iter::once_with(move || join(&mut records, None))),
        None if is_joined => Box::new(iter::once_with(move || join(&mut records, Some(note)))),
        // Between rows, a line with only an empty cell is just a blank line.
        _ => Box::new(records.filter(|it| !it.as_ref().is_ok_and(|it| it.shape == Shape::Empty))),
    };
    Ok(Box::new(rows.map(|row| row.map(Entry::from))))
}

/// Reads one row from the command line, where nothing is skipped as a title.
pub(crate) fn typed(text: &str) -> Result<Entry> {
    let text = Box::new(std::io::Cursor::new(text.to_owned()));
    join(&mut Scanner::new(text, true, None), None).map(Entry::from)
}

/// All the records as one row, or the first problem among them.
fn join(
    records: &mut dyn Iterator<Item = Result<Record>>,
    mut note: Option<Note>,
) -> Result<Record> {
    let Some(mut row) = records.next().transpose()? else {
        bail!("the row is empty");
    };
    while row.problem.is_none()
        && let Some(mut next) = records.next().transpose()?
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
        if let Some(note) = note.take_if(|_| next.nums.len() > 1) {
            note("the lines are joined into one row; pass --format rows if each line is a game");
        }
        row.nums.append(&mut next.nums);
        row.extras.id = None;
    }
    Ok(row)
}
