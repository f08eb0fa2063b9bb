//! Reading rows as people save and type them, one at a time. `docs/input.md` has the grammar.
//!
//! The lexer turns text into tokens. The grammar is small functions that look at those through a
//! cursor, and the scanner uses them to find items: lines of cells, arrays and objects. The format
//! then groups the items into rows.

mod entry;
mod formats;
mod grammar;
mod lexer;
#[cfg(test)]
mod tests;

use std::io::Read;
use std::iter;

use anyhow::Result;

pub(crate) use entry::{Entry, Extras};
use formats::counted::Counted;
use formats::join::join;
pub(crate) use formats::{Format, Note};
use grammar::item::{Item, Items, Shape};
use grammar::scanner::Scanner;
pub(crate) use lexer::decoded;

/// The rows of an input. An `Err` among them means that no more of it can be read.
pub(crate) type Entries = Box<dyn Iterator<Item = Result<Entry>> + Send>;

/// Reads the rows of an input.
///
/// With no format given, each line is a row, unless `joins_lines` makes plain lines one long row.
/// Input that looks like another format is then refused.
pub(crate) fn read(
    input: Box<dyn Read + Send>,
    given: Option<Format>,
    joins_lines: bool,
    note: Note,
) -> Result<Entries> {
    let wraps = joins_lines || given == Some(Format::Single);
    let mut scanner = Scanner::new(input, wraps, note);
    let held = formats::detector::check(&mut scanner, given, joins_lines, note)?;
    let rows: Items = match given {
        Some(Format::Judge) => Box::new(Counted::new(resume(held, scanner), false)),
        Some(Format::Cases) => Box::new(Counted::new(resume(held, scanner), true)),
        Some(Format::Single) => Box::new(iter::once_with(move || join(held, scanner, None))),
        None if joins_lines && held[0].shape == Shape::Plain => {
            Box::new(iter::once_with(move || join(held, scanner, Some(note))))
        }
        Some(Format::Rows) | None => {
            // Between rows, a line with only an empty cell is just a blank line.
            let is_blank =
                |item: &Result<Item>| item.as_ref().is_ok_and(|item| item.shape == Shape::Empty);
            Box::new(resume(held, scanner).filter(move |item| !is_blank(item)))
        }
    };
    Ok(Box::new(rows.map(|row| row.map(Entry::from))))
}

/// Reads one row from the command line, where nothing is skipped as a title.
pub(crate) fn typed(text: &str, note: Note) -> Result<Entry> {
    join(Vec::new(), Scanner::of_typed(text, note), None).map(Entry::from)
}

/// The items that were held back, and then the rest.
fn resume(held: Vec<Item>, scanner: Scanner) -> Items {
    Box::new(held.into_iter().map(Ok).chain(scanner))
}
