//! Cutting a line of a table into cells, with the `csv` crate.

use std::collections::VecDeque;

use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord, Terminator};

use crate::rows::lines::Lines;
use crate::rows::number::unquoted;

/// What stands for the delimiter of a table that only spaces divide.
pub(super) const SPACES: u8 = b' ';

/// Each cell takes several times the memory of its text.
const MAX_CELLS: usize = 10_000_000;

const DELIMITERS: &[u8] = b"\t;,|";

/// A line without any comment that follows its last number.
pub(super) fn without_comment(text: &str) -> &str {
    let start = text
        .find(' ')
        .and_then(|_| text.find(" # ").or(text.find(" // ")));
    let before = start.map(|start| text[..start].trim_end());
    let is_data = |it: &&str| it.ends_with(char::is_numeric) && !it.contains('"');
    before.filter(is_data).unwrap_or(text)
}

/// The delimiter of a line: a tab, or else a semicolon, a comma or a bar, outside quotes.
pub(super) fn delimiter_of(text: &str) -> u8 {
    // A tab before words that spaces divide is an indent.
    let is_indented = text.trim().contains(' ') && !text.trim().contains('\t');
    let text = if is_indented { text.trim() } else { text };
    // After a stray quote, nothing is known to be quoted.
    let step = 2 - text.matches('"').count() % 2;
    let has = |byte: &u8| {
        text.split('"')
            .step_by(step)
            .any(|it| it.as_bytes().contains(byte))
    };
    DELIMITERS.iter().copied().find(has).unwrap_or(SPACES)
}

/// Takes the whole line, with the next ones for as long as a quoted cell is open.
pub(in crate::rows) fn hold_record(lines: &mut Lines) -> Result<()> {
    lines.hold_line()?;
    let line = lines.number;
    let mut place = Place::CellStart.after(lines.rest(), DELIMITERS);
    while place == Place::Quoted {
        let length = lines.rest().len();
        ensure!(
            lines.join_next_line()?,
            "line {line}: a quote is never closed; reading stops here"
        );
        place = place.after(&lines.rest()[length..], DELIMITERS);
    }
    Ok(())
}

/// Whether a line leaves no quoted cell open, so that [`hold_record`] would take no more.
pub(in crate::rows) fn is_whole_record(line: &[u8]) -> bool {
    memchr::memchr(b'"', line).is_none()
        || Place::CellStart.after_each(line, DELIMITERS) != Place::Quoted
}

/// Where a record has got to. Its quotes are followed here, because `csv` reads `"1"2` as 12.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Place {
    CellStart,
    Bare,
    Quoted,
    AfterQuote,
    AfterStrayQuote,
}

impl Place {
    fn after(self, text: &str, delimiters: &[u8]) -> Self {
        if self != Self::Quoted && !text.contains('"') {
            return Self::Bare;
        }
        self.after_each(text.as_bytes(), delimiters)
    }

    fn after_each(self, bytes: &[u8], delimiters: &[u8]) -> Self {
        bytes
            .iter()
            .fold(self, |place, &byte| place.next(byte, delimiters))
    }

    fn next(self, byte: u8, delimiters: &[u8]) -> Self {
        match (self, byte) {
            (Self::Quoted, b'"') => Self::AfterQuote,
            (Self::Quoted | Self::AfterStrayQuote, _) => self,
            (Self::CellStart | Self::AfterQuote, b'"') => Self::Quoted,
            (_, b'\n') => Self::AfterStrayQuote,
            _ if delimiters.contains(&byte) => Self::CellStart,
            (Self::AfterQuote, b' ') => self,
            (Self::AfterQuote, _) => Self::AfterStrayQuote,
            _ => Self::Bare,
        }
    }
}

fn count_cells(text: &str, delimiter: u8) -> usize {
    let places = text.bytes().scan(Place::CellStart, |place, byte| {
        *place = place.next(byte, &[delimiter]);
        Some(*place)
    });
    1 + places.filter(|&place| place == Place::CellStart).count()
}

pub(super) struct Splitter {
    delimiter: u8,
    /// It is given one record at a time, because it would otherwise read ahead and stall a pipe. It
    /// takes long to build, so that is left until a line has a quote.
    parser: Option<csv::Reader<VecDeque<u8>>>,
    record: StringRecord,
}

impl Splitter {
    pub(super) fn new(delimiter: u8) -> Self {
        Self {
            delimiter,
            parser: None,
            record: StringRecord::new(),
        }
    }

    pub(super) fn delimiter(&self) -> u8 {
        self.delimiter
    }

    /// The cells of a record that is not blank, without the spaces around them.
    pub(super) fn split<'a>(&'a mut self, text: &'a str) -> Result<Vec<&'a str>, String> {
        let delimiter = self.delimiter;
        if text.len() >= MAX_CELLS && count_cells(text, delimiter) > MAX_CELLS {
            return Err("a line of a table may have 10,000,000 cells; give a longer row as an array or as plain numbers".into());
        }
        match (text.contains('"'), delimiter) {
            (true, SPACES) => self.split_quoted(&without_padding(text)),
            (true, _) => self.split_quoted(text),
            (false, SPACES) => {
                let mut cells = split_bare(text, SPACES);
                cells.retain(|it| !it.is_empty());
                Ok(cells)
            }
            (false, _) => Ok(split_bare(text, delimiter)),
        }
    }

    fn split_quoted(&mut self, text: &str) -> Result<Vec<&str>, String> {
        if let Place::Quoted | Place::AfterStrayQuote =
            Place::CellStart.after(text, &[self.delimiter])
        {
            return Err("it has a stray quote".into());
        }
        let parser = self.parser.get_or_insert_with(|| {
            let mut builder = ReaderBuilder::new();
            builder.has_headers(false).flexible(true);
            builder.terminator(Terminator::Any(b'\n'));
            builder
                .delimiter(self.delimiter)
                .from_reader(VecDeque::new())
        });
        parser.get_mut().extend(text.as_bytes());
        parser.get_mut().push_back(b'\n');
        let read = parser.read_record(&mut self.record);
        read.map_err(|error| error.to_string())?;
        // A quote after a space does not count as one for `csv`.
        Ok(self.record.iter().map(str::trim).map(unquoted).collect())
    }
}

impl Clone for Splitter {
    fn clone(&self) -> Self {
        Self::new(self.delimiter)
    }
}

/// A line with just one space between its cells, so that only `""` is an empty cell.
fn without_padding(text: &str) -> String {
    let mut place = Place::CellStart;
    let is_kept = |character: &char| {
        let is_padding = place == Place::CellStart && character.is_whitespace();
        if !is_padding {
            place = place.after_each(character.encode_utf8(&mut [0; 4]).as_bytes(), &[SPACES]);
        }
        !is_padding
    };
    text.trim_end().chars().filter(is_kept).collect()
}

/// Without quotes, every delimiter ends a cell.
fn split_bare(text: &str, delimiter: u8) -> Vec<&str> {
    let mut cells = Vec::with_capacity(32);
    let mut start = 0;
    for end in memchr::memchr_iter(delimiter, text.as_bytes()).chain([text.len()]) {
        let cell = &text[start..end];
        let is_trimmed = matches!(cell.as_bytes(), [b'!'..=b'~', .., b'!'..=b'~']);
        cells.push(if is_trimmed { cell } else { cell.trim() });
        start = end + 1;
    }
    cells
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_without_quotes_is_cut_as_the_csv_parser_cuts_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let parts = ["1", "ab", "é", " ", "\u{a0}", "\t", ",", ";", "|"];
        for _ in 0..5000 {
            let text: String = (0..rng.usize(1..9))
                .flat_map(|_| rng.choice(parts))
                .collect();
            let delimiter = DELIMITERS[rng.usize(..DELIMITERS.len())];
            let mut splitter = Splitter::new(delimiter);
            assert_eq!(
                splitter.split_quoted(&text),
                Ok(split_bare(&text, delimiter))
            );
        }
    }
}
