//! Turning text into records, and passing over the lines that hold none.

use std::io::Read;

use anyhow::{Result, bail, ensure};

use super::item::{Note, Record, Shape};
use super::lexer::Source;
use super::number::excerpt;
use super::row_start::{
    self, COMMENT, EXAMPLE, FIELD, LATE_LABEL, ONLY_NUMBERS, ONLY_TRAILER, PROSE, REPEAT, WORD,
};
use super::{object, separators};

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
    /// For each label column, whether it is the id.
    labels: Vec<bool>,
    /// Whether spaces separate the header's cells.
    is_spaced: bool,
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
        Self {
            source: Source::new(input),
            wraps,
            note,
            place: Place::Titles,
            labels: Vec::new(),
            is_spaced: false,
            depth: 0,
        }
    }

    fn read(&mut self) -> Result<Option<Record>> {
        let mut skipped = 0;
        while skipped < MAX_SKIPPED_LINES {
            let mut record = Record::at(self.source.line);
            if self.depth > 0 {
                self.read_in_array(&mut record)?;
            } else if self.source.rest()?.is_empty() {
                return Ok(None);
            } else if self.skip_text()? {
                skipped += 1;
            } else {
                self.read_line(&mut record)?;
            }
            let is_blank = record.nums.is_empty() && record.problem.is_none();
            match record.shape {
                Shape::Plain if is_blank => {}
                // Between two titles, an empty cell is only a gap.
                Shape::Empty if self.place == Place::Titles && self.skip_text()? => skipped += 1,
                Shape::Empty => return Ok(Some(record)),
                _ => {
                    self.place = Place::Data;
                    return Ok(Some(record));
                }
            }
        }
        bail!("{skipped} lines together hold no row")
    }

    /// Passes over the line if it is a comment, a title, a header or a statement's prose.
    fn skip_text(&mut self) -> Result<bool> {
        let (number, line) = (self.source.line, self.source.rest()?);
        let may_be_text = self.place == Place::Prose || !row_start::is_plain(line);
        let Some(note) = self.note.filter(|_| may_be_text && line != b"\n") else {
            return Ok(false);
        };
        let (start, mut remark) = (row_start::row_start(line), "");
        let holds_row = || {
            let is_named = start.is_some_and(|at| line[..at].contains(&b'=') || at == 0);
            is_named || ONLY_NUMBERS.is_match(line) || line.starts_with(b"Input")
        };
        match self.place {
            _ if COMMENT.is_match(line) || EXAMPLE.is_match(line) && start.is_none() => {}
            Place::Data | Place::Prose if PROSE.is_match(line) => self.place = Place::Prose,
            Place::Prose if !holds_row() => {}
            Place::Titles if start.is_none() => {
                let labels = row_start::labels(line);
                if labels.is_none() && !row_start::is_title(line) {
                    return Ok(false);
                }
                self.labels = labels.unwrap_or_default();
                self.is_spaced = !line.iter().any(|byte| b",;\t".contains(byte));
                let late = LATE_LABEL.find_iter(line).count() >= self.labels.len().max(1);
                ensure!(
                    !late,
                    "line {number}: an id or index column must come before the numbers"
                );
                if !self.labels.is_empty() {
                    remark = "; its first column labels the rows, and is not played";
                }
            }
            _ => return Ok(false),
        }
        let text = excerpt(String::from_utf8_lossy(line).trim());
        note(&format!(
            "line {number}: skipped as a title or header: {text}{remark}"
        ));
        Ok(self.source.skip_line().map(|()| true)?)
    }

    fn read_line(&mut self, record: &mut Record) -> Result<()> {
        let (mut has_label, pattern) = (false, if self.is_spaced { &WORD } else { &FIELD });
        for &is_id in &self.labels {
            let Some((field, [label])) =
                pattern.captures(self.source.rest()?).map(|it| it.extract())
            else {
                break;
            };
            has_label |= !label.is_empty();
            if is_id {
                record.extras.id = Some(Box::new(String::from_utf8_lossy(label).trim().into()));
            }
            let length = field.len();
            self.source.advance(length);
        }
        let line = self.source.rest()?;
        let start = row_start::row_start(line);
        let is_array = matches!(line[start.unwrap_or(0)..], [b'[' | b'{', ..])
            || start.is_some_and(|at| line[at] == b'(');
        if start.is_some() && REPEAT.is_match(line) {
            record.fail(
                record.line,
                "this could be two numbers, or one repeated; use commas",
            );
        }
        let is_wordy = start.is_none() && line.first().is_some_and(u8::is_ascii_alphabetic);
        self.source.advance(start.unwrap_or(0));
        if is_array {
            return self.read_array(record);
        }
        separators::read(&mut self.source, record, None, false)?;
        if record.shape == Shape::Empty || has_label && record.nums.is_empty() {
            record.fail(record.line, "the cell is empty; write 0, or remove it");
        } else if is_wordy
            && self.place == Place::Titles
            && self.note.is_some()
            && let Some(problem) = &mut record.problem
        {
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
            true => object::read(&mut self.source, record, wraps)?,
            false => separators::read(&mut self.source, record, Some(close), wraps)?,
        };
        record.shape = Shape::Bracketed;
        let (line, close) = (record.line, char::from(close));
        if !is_closed {
            record.fail(line, format!("the array has no \"{close}\""));
            let problem = record.problem.as_deref().unwrap_or_default();
            ensure!(
                self.depth == 0,
                "line {line}: {problem}; reading stops here"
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
                    self.end_line(record, close.into())?;
                }
            }
            _ if COMMENT.is_match(self.source.rest()?) => self.source.skip_line()?,
            _ => bail!(
                "line {}: an array of rows holds only arrays or objects, and ends with a bracket",
                record.line
            ),
        }
        Ok(())
    }

    /// Passes over the rest of a line whose array has ended.
    fn end_line(&mut self, record: &mut Record, close: char) -> Result<()> {
        let (line, rest) = (self.source.line, self.source.rest()?);
        if rest != b"\n" && !ONLY_TRAILER.is_match(rest) {
            let rest = excerpt(String::from_utf8_lossy(rest).trim());
            record.fail(line, format!("{rest} comes after the \"{close}\""));
        }
        Ok(self.source.skip_line()?)
    }
}

impl Iterator for Scanner {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}
