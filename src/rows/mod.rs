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
mod block;
mod cells;
mod entry;
mod fast;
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
use std::{iter, vec};

use anyhow::Result;

pub(crate) use block::Block;
pub(crate) use entry::{Entry, Extras};
use entry::{Item, Shape};
pub(crate) use formats::Format;
use formats::{Counted, doubts, join};
use lines::Lines;
pub(crate) use lines::decoded;
use reader::Reader;
pub(crate) use table::Columns;

/// The rows of an input. An `Err` among them means that no more of it can be read.
pub(crate) struct Entries(Source);

enum Source {
    /// Each item is a row. Some were read ahead, to settle the format.
    Rows {
        held: vec::IntoIter<Item>,
        reader: Box<Reader>,
    },
    Other(Box<dyn Iterator<Item = Result<Entry>> + Send>),
}

impl Entries {
    pub(crate) fn one(entry: Result<Entry>) -> Self {
        Self(Source::Other(Box::new(iter::once(entry))))
    }

    /// Takes the next lines, if they can be read on another thread. It gives no note.
    pub(crate) fn take_block(&mut self) -> Result<Option<Block>> {
        match &mut self.0 {
            Source::Rows { held, reader } if held.as_slice().is_empty() => reader.take_block(),
            _ => Ok(None),
        }
    }
}

impl Iterator for Entries {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Result<Entry>> {
        let (held, reader) = match &mut self.0 {
            Source::Rows { held, reader } => (held, reader),
            Source::Other(entries) => return entries.next(),
        };
        // Between rows, a line with only an empty cell is just a blank line.
        let is_row = |item: &Result<Item>| !item.as_ref().is_ok_and(|it| it.shape == Shape::Empty);
        let item = held.map(Ok).chain(reader).find(is_row)?;
        Some(item.map(Entry::from))
    }
}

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
        return Ok(Entries::one(Ok(join(reader)?.into())));
    }
    let held = doubts::check(&mut reader, format, note)?.into_iter();
    if let Some(Format::Judge | Format::Cases) = format {
        let rows = Counted::new(
            Box::new(held.map(Ok).chain(reader)),
            format == Some(Format::Cases),
        );
        let entries = rows.map(|item| item.map(Entry::from));
        return Ok(Entries(Source::Other(Box::new(entries))));
    }
    let reader = reader.into();
    Ok(Entries(Source::Rows { held, reader }))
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
