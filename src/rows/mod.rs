//! Reading rows as people save and type them, one at a time. `docs/input.md` has the grammar.
//!
//! The grammar is closed: a line is read only if it has a known shape, and anything else is refused.
//! `line` and `statement` classify a line. The `reader` then gives it to `cells`, `array` or `table`,
//! which make items of it, and the format groups the items into rows.

/// A regular expression that is compiled when it is first used.
macro_rules! regex {
    ($($part:literal)+) => {{
        use {regex_lite::Regex, std::sync::LazyLock};
        static REGEX: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!($($part),+)).expect("the pattern is valid"));
        &*REGEX
    }};
}

mod array;
mod cells;
mod entry;
mod formats;
mod line;
mod lines;
mod number;
mod object;
mod reader;
mod skipped;
mod statement;
mod table;
#[cfg(test)]
mod tests;
mod words;

use std::io::{Cursor, Read};
use std::iter;

use anyhow::Result;

pub(crate) use entry::{Entry, Extras};
use entry::{Item, Shape};
pub(crate) use formats::Format;
use formats::{Counted, doubts, join};
use lines::Lines;
pub(crate) use lines::decoded;
use reader::Reader;
pub(crate) use table::Columns;

/// The rows of an input. An `Err` among them means that no more of it can be read.
pub(crate) type Entries = Box<dyn Iterator<Item = Result<Entry>> + Send>;

/// How to read an input.
#[derive(Clone)]
pub(crate) struct Options {
    /// Without one, input that could mean two things is refused.
    pub(crate) format: Option<Format>,
    pub(crate) columns: Option<Columns>,
    /// Tells the user of something that is not an error.
    pub(crate) note: fn(&str),
}

/// Reads the rows of an input.
pub(crate) fn read(input: Box<dyn Read + Send>, options: Options) -> Result<Entries> {
    let Options { format, note, .. } = options;
    let mut reader = Reader::new(Lines::new(input), options);
    reader.read_top()?;
    if format == Some(Format::Single) {
        return Ok(Box::new(iter::once(Ok(join(reader)?.into()))));
    }
    let held = doubts::check(&mut reader, format, note)?;
    let items = held.into_iter().map(Ok).chain(reader);
    let entry = |item: Result<Item>| item.map(Entry::from);
    if let Some(Format::Judge | Format::Cases) = format {
        let rows = Counted::new(Box::new(items), format == Some(Format::Cases));
        return Ok(Box::new(rows.map(entry)));
    }
    // Between rows, a line with only an empty cell is just a blank line.
    let is_row = |item: &Result<Item>| !item.as_ref().is_ok_and(|it| it.shape == Shape::Empty);
    Ok(Box::new(items.filter(is_row).map(entry)))
}

/// Reads one row from the command line, where nothing is skipped as a title.
pub(crate) fn typed(text: String) -> Result<Entry> {
    let options = Options {
        format: Some(Format::Single),
        columns: None,
        note: |_| {},
    };
    let reader = Reader::new(Lines::new(Box::new(Cursor::new(text))), options);
    join(reader).map(Entry::from)
}
