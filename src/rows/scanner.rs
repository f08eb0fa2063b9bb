//! Turning text into records, and passing over the lines that hold none.

use std::io::Read;

use anyhow::{Result, bail, ensure};

use super::cell::excerpt;
use super::head::{self, Labels};
use super::record::{Note, Record, Shape};
use super::source::Source;
use super::{json, list};

/// How many lines in a row may be skipped as text.
const MAX_SKIPPED_LINES: u64 = 10_000;

/// The records of an input.
pub(super) struct Scanner {
    source: Source,
    /// Whether an array may break anywhere, and not only after a bracket or a comma.
    wraps: bool,
    /// Absent if no line may be skipped.
    note: Option<Note>,
    place: Place,
    labels: Labels,
    /// How many arrays of rows are open.
    depth: usize,
}

/// Which part of a file the scanner is in.
#[derive(Clone, Copy, Eq, PartialEq)]
enum Place {
    Titles,
    Data,
    /// After `Output:` or `Explanation:` in a pasted problem statement, where rows may be quoted.
    Prose,
}

impl Scanner {
    pub(super) fn new(input: Box<dyn Read + Send>, wraps: bool, note: Option<Note>) -> Self {
        let (source, labels) = (Source::new(input), Labels::default());
        Self {
            source,
            wraps,
            note,
            place: Place::Titles,
            labels,
            depth: 0,
        }
    }

    fn read(&mut self) -> Result<Option<Record>> {
        let mut skipped = 0;
        loop {
            let line = self.source.line;
            let mut record = Record {
                line,
                ..Record::default()
            };
            if self.depth > 0 {
                self.read_in_array(&mut record)?;
            } else if self.source.rest()?.is_empty() {
                return Ok(None);
            } else if self.skip_text()? {
                skipped += 1;
                ensure!(
                    skipped < MAX_SKIPPED_LINES,
                    "line {line}: {skipped} lines together hold no row"
                );
            } else {
                self.read_line(&mut record)?;
            }
            if record.shape == Shape::Empty && self.place == Place::Titles {
                // Between two titles, an empty cell is only a gap.
                if self.skip_text()? {
                    continue;
                }
                return Ok(Some(record));
            }
            if record.shape != Shape::Plain
                || record.problem.is_some()
                || !record.request.nums.is_empty()
            {
                self.place = Place::Data;
                return Ok(Some(record));
            }
        }
    }

    /// Passes over the line if it is a comment, a title, a header or a statement's prose.
    fn skip_text(&mut self) -> Result<bool> {
        let (number, rest) = (self.source.line, self.source.rest()?);
        let Some(note) = self
            .note
            .filter(|_| self.place == Place::Prose || !is_plain(rest))
        else {
            return Ok(false);
        };
        let whole = String::from_utf8_lossy(rest);
        let line = whole.trim().trim_start_matches(['*', '\u{feff}']);
        let start = head::row_start(&whole);
        let is_heading = |word: &str| {
            line.strip_prefix(word).is_some_and(|rest| {
                rest.trim_start_matches(|c: char| c == ' ' || c.is_numeric())
                    .starts_with(':')
            })
        };
        let labels = Labels::of(&whole).filter(|_| self.place == Place::Titles);
        let is_text = match self.place {
            _ if line.is_empty() => false,
            _ if ["Output", "Explanation", "Constraints"]
                .into_iter()
                .any(is_heading)
                && self.place != Place::Titles =>
            {
                self.place = Place::Prose;
                true
            }
            _ if head::is_comment(line.as_bytes()) || labels.is_some() => true,
            _ if is_heading("Example") || is_heading("Input") => {
                self.place = if self.place == Place::Titles {
                    self.place
                } else {
                    Place::Data
                };
                start.is_none() && head::is_title(line) && !line.ends_with(char::is_numeric)
            }
            Place::Titles => start.is_none() && head::is_title(line),
            Place::Data => false,
            Place::Prose => {
                !head::is_numbers(line)
                    && start.is_none_or(|at| at > 0 && !whole[..at].contains('='))
            }
        };
        if is_text {
            let labelled = labels.map_or(
                "",
                |_| "; its first column labels the rows, and is not played",
            );
            note(&format!(
                "line {number}: skipped as a title or header: {}{labelled}",
                excerpt(line)
            ));
            if self.place == Place::Titles && !head::is_comment(line.as_bytes()) {
                ensure!(
                    !head::has_late_id(line),
                    "line {number}: an id or index column must come before the numbers"
                );
                self.labels = labels.unwrap_or_default();
            }
            self.source.skip_line()?;
        }
        Ok(is_text)
    }

    fn read_line(&mut self, record: &mut Record) -> Result<()> {
        let mut has_label = false;
        for column in 0..self.labels.count {
            let rest = self.source.rest()?;
            let length = self.labels.first_cell(rest);
            let label = String::from_utf8_lossy(&rest[..length]);
            let label = label.trim_matches([' ', '\t', ',', ';', '"']);
            has_label |= !label.is_empty();
            if self.labels.id == Some(column) {
                record.id = Some(Box::new(label.into()));
            }
            self.source.advance(length);
        }
        let rest = self.source.rest()?;
        let text = if is_plain(rest) {
            ""
        } else {
            rest.utf8_chunks().next().map_or("", |it| it.valid())
        };
        let start = head::row_start(text).or(text.starts_with(['[', '{']).then_some(0));
        // In Rust, [0; 5] is five zeros.
        let repeats = start.is_some_and(|at| {
            at > 0
                && text[at..]
                    .split(']')
                    .next()
                    .is_some_and(|it| it.matches(';').count() == 1 && !it.contains(','))
        });
        let is_array = start.is_some_and(|at| text[at..].starts_with(['[', '{', '(']));
        let may_be_title = self.place == Place::Titles
            && self.note.is_some()
            && start.is_none()
            && text.starts_with(char::is_alphabetic);
        self.source.advance(start.unwrap_or(0));
        if is_array {
            self.read_array(record)?;
        } else {
            list::read(&mut self.source, record, None, false)?;
        }
        if record.shape == Shape::Empty || has_label && record.request.nums.is_empty() {
            record.fail(
                record.line,
                "the cell is empty; write 0, or remove the line",
            );
        } else if repeats && is_array && record.request.nums.len() == 2 {
            record.fail(
                record.line,
                "this could be two numbers, or one repeated; write them out with commas",
            );
        } else if let Some(problem) = record.problem.as_mut().filter(|_| may_be_title) {
            *problem += "; if this line is a title and not a row, start it with \"# \"";
        }
        Ok(())
    }

    /// Reads from an opening bracket: a row, an object, or just the start of an array of those.
    fn read_array(&mut self, record: &mut Record) -> Result<()> {
        let open = self.source.rest()?.first().copied();
        self.source.advance(1);
        let next = self.source.skip(|byte| byte.is_ascii_whitespace())?;
        let wraps = self.wraps || self.depth > 0 || self.source.line > record.line;
        if matches!(next, Some(b'[' | b'{' | b'(')) || self.source.rest()?.starts_with(b"vec![") {
            self.depth += 1;
            return Ok(());
        }
        let close = match open {
            Some(b'[') => b']',
            Some(b'(') => b')',
            _ => b'}',
        };
        let is_object = close == b'}' && next == Some(b'"');
        let is_closed = match is_object {
            true => json::read(&mut self.source, record, wraps)?,
            false => list::read(&mut self.source, record, Some(close), wraps)?,
        };
        record.shape = Shape::Bracketed;
        if !is_closed {
            record.fail(
                record.line,
                format!("the array has no \"{}\"", char::from(close)),
            );
            ensure!(
                self.depth == 0,
                "line {}: {}; reading stops here",
                record.line,
                record.problem.take().unwrap_or_default()
            );
        }
        if self.depth == 0 && (is_closed || is_object) {
            self.end_line(record, close)?;
        }
        Ok(())
    }

    fn read_in_array(&mut self, record: &mut Record) -> Result<()> {
        let next = self
            .source
            .skip(|byte| byte.is_ascii_whitespace() || b",vec!".contains(&byte))?;
        record.line = self.source.line;
        match next {
            Some(b'[' | b'{' | b'(') => self.read_array(record)?,
            Some(close @ (b']' | b'}' | b')')) => {
                self.source.advance(1);
                self.depth -= 1;
                if self.depth == 0 {
                    self.end_line(record, close)?;
                }
            }
            _ if head::is_comment(self.source.rest()?) => self.source.skip_line()?,
            _ => bail!(
                "line {}: an array of rows holds only arrays or objects, and ends with a bracket",
                record.line
            ),
        }
        Ok(())
    }

    /// Passes over the rest of a line whose array has ended.
    fn end_line(&mut self, record: &mut Record, close: u8) -> Result<()> {
        let (line, rest) = (
            self.source.line,
            String::from_utf8_lossy(self.source.rest()?),
        );
        if !head::is_trailer(&rest) {
            record.fail(
                line,
                format!(
                    "{} comes after the \"{}\"",
                    excerpt(rest.trim()),
                    char::from(close)
                ),
            );
        }
        Ok(self.source.skip_line()?)
    }
}

/// Whether a line is plainly numbers, as most are, so that its text needs no closer look.
fn is_plain(line: &[u8]) -> bool {
    !line.starts_with(b",")
        && !line.starts_with(b";")
        && !line.starts_with(b"\t")
        && line
            .iter()
            .all(|byte| byte.is_ascii_digit() || b" \t\n,;-".contains(byte))
}

impl Iterator for Scanner {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
