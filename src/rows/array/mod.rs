//! Arrays as JSON and source code write them.

mod broken;
mod lengths;
mod syntax;

use std::collections::VecDeque;

use anyhow::Result;

use super::cells::{Cells, Setting};
use super::entry::{Item, Shape};
use super::lines::Lines;
use super::number::excerpt;
use super::object::{self, Object};
use super::words::is_comment;
pub(super) use broken::Broken;
use lengths::Lengths;
use syntax::{Opener, unknown_code};
pub(super) use syntax::{is_expression, start};

/// The rows of an array of arrays are held back until its end shows that no code changes them, or
/// until there are this many.
const MAX_HELD_ROWS: usize = 1000;

const MAX_DEPTH: usize = 16;

const UNCLOSED: &str = "the array has no end; to go on to another line, it must break after a comma, so print a NumPy array with .tolist()";

/// An array that is being read. It may hold other arrays, or JSON objects.
#[derive(Default)]
pub(super) struct Array {
    /// The line that it starts on, and how far that is indented.
    line: u64,
    indent: usize,
    /// What comes before its first opener.
    declaration: String,
    lengths: Lengths,
    /// The brackets that are open, with the innermost last.
    open: Vec<Bracket>,
    /// The numbers in the innermost one, once it has any.
    cells: Option<Cells>,
    /// Whether a line break may come anywhere. Otherwise the first must follow a bracket or a comma.
    wraps: bool,
    held_rows: Vec<Item>,
    row_count: usize,
    has_ended: bool,
}

#[derive(Clone, Copy, Default)]
struct Bracket {
    line: u64,
    closer: char,
    /// Whether it may hold numbers. One that has members cannot, nor can a call that takes a list.
    takes_numbers: bool,
    has_members: bool,
}

/// What is left of an array when some of it has been read.
pub(super) enum Unfinished {
    /// It has more rows than are held at once.
    Rows(Box<Array>),
    /// It was refused, and its end has not been seen.
    Broken(Broken),
}

/// Why an array is read no further.
enum Stop {
    Refused(String),
    /// No more of the input can be read.
    Fatal(anyhow::Error),
}

impl From<anyhow::Error> for Stop {
    fn from(error: anyhow::Error) -> Self {
        Self::Fatal(error)
    }
}

/// Refuses the current line as code that is not known, with any lines that it goes on to.
pub(super) fn refuse_code(
    lines: &mut Lines,
    items: &mut VecDeque<Item>,
) -> Result<Option<Unfinished>> {
    lines.rewind();
    let problem = unknown_code(lines.rest().trim());
    Array::at(lines, 0, false).refuse(lines, problem, items)
}

impl Array {
    /// The array whose opener is `start` bytes further on in the current line.
    pub(super) fn at(lines: &mut Lines, start: usize, wraps: bool) -> Self {
        let array = Self {
            line: lines.number,
            indent: broken::indent(lines.piece()),
            declaration: lines.rest()[..start].into(),
            wraps,
            ..Self::default()
        };
        lines.advance(start);
        array
    }

    /// Reads on from where it left off, and adds some rows, or its refusal, to `items`.
    pub(super) fn read(
        mut self,
        lines: &mut Lines,
        items: &mut VecDeque<Item>,
    ) -> Result<Option<Unfinished>> {
        match self.read_rows(lines) {
            Ok(()) => {
                items.extend(self.held_rows.drain(..));
                Ok((!self.has_ended).then(|| Unfinished::Rows(self.into())))
            }
            Err(Stop::Refused(problem)) => self.refuse(lines, problem, items),
            Err(Stop::Fatal(error)) => Err(error),
        }
    }

    fn refuse(
        self,
        lines: &mut Lines,
        problem: String,
        items: &mut VecDeque<Item>,
    ) -> Result<Option<Unfinished>> {
        let mut broken = Broken::new(self.line, self.indent, self.open.len());
        items.push_back(broken.refuse(lines, problem, self.wraps)?);
        Ok(broken.is_open().then_some(Unfinished::Broken(broken)))
    }

    fn read_rows(&mut self, lines: &mut Lines) -> Result<(), Stop> {
        while !self.has_ended {
            if self.held_rows.len() == MAX_HELD_ROWS {
                return Ok(());
            }
            self.step(lines)?;
        }
        lines.skip(|it| it.is_whitespace() || matches!(it, ',' | ';' | '`' | '"'))?;
        if !lines.rest().is_empty() && !is_comment(lines.rest()) {
            let code = excerpt(lines.rest());
            let problem = format!("{code} comes after the array, and could change the row");
            return Err(Stop::Refused(problem));
        }
        self.lengths
            .check_rows(self.row_count)
            .map_err(Stop::Refused)
    }

    /// Reads some numbers, and then a bracket, an object or a line break.
    fn step(&mut self, lines: &mut Lines) -> Result<(), Stop> {
        let inner = self.open.last().copied().unwrap_or_default();
        match &mut self.cells {
            Some(cells) => cells.read(lines)?,
            None => lines.skip(|it| it.is_whitespace() || it == ',' && inner.has_members)?,
        }
        let rest = lines.rest();
        let is_member = self.cells.is_none() && self.open.len() < MAX_DEPTH;
        if rest.is_empty() || is_comment(rest) {
            self.break_line(lines)
        } else if rest.starts_with(inner.closer) && !self.open.is_empty() {
            self.read_closer(lines, inner)
        } else if is_member && inner.closer == '}' && inner.takes_numbers && rest.starts_with('"') {
            match object::read(lines, inner.line, self.wraps)? {
                Object::Whole(row) => self.close(Some(row)),
                Object::CutShort { problem } => Err(Stop::Refused(problem)),
            }
        } else if is_member && let Some(opener) = syntax::opener(rest) {
            self.read_opener(lines, &opener);
            Ok(())
        } else if self.cells.is_none() && inner.takes_numbers {
            self.cells = Some(Cells::new(inner.line, Setting::InArray));
            Ok(())
        } else {
            // Among numbers, the code that is not known has been read as a cell.
            let code = if self.cells.is_some() {
                lines.piece().trim()
            } else {
                rest
            };
            Err(Stop::Refused(unknown_code(code)))
        }
    }

    fn break_line(&mut self, lines: &mut Lines) -> Result<(), Stop> {
        self.wraps |= self.cells.as_ref().is_none_or(Cells::ends_with_comma);
        if !self.wraps || !lines.next_line()? {
            return Err(Stop::Refused(UNCLOSED.into()));
        }
        self.cells.iter_mut().for_each(Cells::break_line);
        Ok(())
    }

    fn read_opener(&mut self, lines: &mut Lines, opener: &Opener) {
        if self.open.is_empty() {
            self.lengths = Lengths::declared(&self.declaration, &lines.rest()[..opener.length]);
        }
        self.open.push(Bracket {
            line: lines.number,
            closer: opener.closer,
            takes_numbers: opener.takes_numbers,
            has_members: false,
        });
        lines.advance(opener.length);
    }

    fn read_closer(&mut self, lines: &mut Lines, bracket: Bracket) -> Result<(), Stop> {
        lines.advance(syntax::closer_length(lines.rest()));
        let row = self.cells.take().map(Cells::finish);
        self.close(row.or((!bracket.has_members).then(|| Item::at(bracket.line))))?;
        match lines.rest() {
            index if index.starts_with('[') => Err(Stop::Refused(unknown_code(index))),
            _ => Ok(()),
        }
    }

    /// Closes the innermost bracket, which held `row` or else other arrays.
    fn close(&mut self, row: Option<Item>) -> Result<(), Stop> {
        self.open.pop();
        self.has_ended = self.open.is_empty();
        if let Some(parent) = self.open.last_mut() {
            (parent.has_members, parent.takes_numbers) = (true, false);
        }
        if let Some(row) = row {
            self.lengths
                .check_row(row.numbers.len())
                .map_err(Stop::Refused)?;
            self.row_count += 1;
            self.held_rows.push(row.shaped(Shape::Bracketed));
        }
        Ok(())
    }
}
