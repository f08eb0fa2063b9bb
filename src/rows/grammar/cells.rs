//! Reading a list of cells, up to the end of its line or its closing bracket.

use anyhow::Result;

use super::item::{Item, Shape};
use super::separators::Separators;
use crate::rows::lexer::Lexer;
use crate::rows::lexer::cursor::LineCursor;
use crate::rows::lexer::number::{self, Number};
use crate::rows::lexer::token::{Bracket, Kind, TextToken};

/// An array whose opening bracket has been read.
#[derive(Clone, Copy)]
pub(super) struct Array {
    pub(super) bracket: Bracket,
    /// Whether it may break anywhere. Otherwise its first break must come after a comma.
    pub(super) wraps: bool,
    pub(super) context: Context,
}

/// What comes before an array, which decides whether `0; 5` in it may be five zeros.
#[derive(Clone, Copy)]
pub(super) enum Context {
    Data,
    /// In source code it may, within square brackets.
    Code,
    /// After a macro such as `vec!` it may, within any brackets.
    Macro,
}

/// Reads the rest of the line as cells.
#[inline]
pub(super) fn read_line(lexer: &mut Lexer, item: &mut Item) -> Result<()> {
    let mut list = List::new(item, None);
    list.read_to_line_end(lexer)?;
    if list.item.numbers.is_empty() && list.separators.is_one_empty_cell() {
        list.item.shape = Shape::Empty;
    }
    list.finish();
    lexer.bump()
}

/// Reads an array's cells, and returns whether its closing bracket was found. If it was not, the
/// line that it broke off on has been passed.
pub(super) fn read_array(lexer: &mut Lexer, item: &mut Item, array: Array) -> Result<bool> {
    let mut list = List::new(item, Some(array.bracket));
    let mut wraps = array.wraps;
    let is_closed = loop {
        list.read_to_line_end(lexer)?;
        let Some(token) = lexer.peek()? else {
            break false;
        };
        let is_closed = token.kind != Kind::LineEnd;
        wraps |= list.separators.ends_with_comma();
        if !is_closed {
            list.separators.push(token);
        }
        lexer.bump()?;
        if is_closed || !wraps {
            break is_closed;
        }
    };
    let may_repeat = match array.context {
        Context::Data => false,
        Context::Code => array.bracket == Bracket::Square,
        Context::Macro => true,
    };
    if may_repeat && list.separators.is_repeat(&list.item.numbers) {
        let line = list.item.line;
        list.item.fail(
            line,
            "this could be two numbers, or one repeated; use commas",
        );
    }
    list.finish();
    Ok(is_closed)
}

struct List<'a> {
    item: &'a mut Item,
    /// The bracket that closes it, if it is an array.
    bracket: Option<Bracket>,
    separators: Separators,
}

impl<'a> List<'a> {
    fn new(item: &'a mut Item, bracket: Option<Bracket>) -> Self {
        Self {
            item,
            bracket,
            separators: Separators::new(bracket.is_some()),
        }
    }

    /// Reads until the next token is a line break or the closing bracket.
    #[inline]
    fn read_to_line_end(&mut self, lexer: &mut Lexer) -> Result<()> {
        let line = lexer.line();
        loop {
            lexer.take(|cursor| self.read_bare_cells(cursor, line))?;
            match lexer.peek_kind()? {
                None | Some(Kind::LineEnd) => return Ok(()),
                Some(Kind::Close(bracket)) if Some(bracket) == self.bracket => return Ok(()),
                Some(Kind::Comment) => lexer.skip_rest_of_line()?,
                Some(Kind::Quote) => {
                    // A quoted cell can hold separators, so it may not all have been read yet.
                    lexer.make_ready(|cursor| _ = quoted_cell(cursor))?;
                    lexer.take(|cursor| self.read_quoted_cell(cursor, line))?;
                }
                Some(_) => {}
            }
        }
    }

    /// Reads cells and separators up to anything else.
    #[inline]
    fn read_bare_cells(&mut self, cursor: &mut LineCursor<'_>, line: u64) {
        let close = self.bracket.map_or(Kind::LineEnd, Kind::Close);
        let mut last_gap = None;
        let mut cell_end = None;
        loop {
            while cursor.kind().is_separator() {
                self.separators.push(cursor.bump());
            }
            let gap = cell_end.map(|end| cursor.since(end));
            // A gap that repeats the last one needs no new checks, so those cells take a fast path.
            // The gap stays in `separators`, as the gap after the last cell that is read here.
            if let Some(gap) = gap.filter(|_| gap == last_gap && cursor.kind().is_number()) {
                let accepts = self.separators.fast_path_filter();
                let numbers = &mut self.item.numbers;
                cursor.take_bytes(|text| number::read_run(text, gap, accepts, numbers));
                if cursor.kind().is_separator() {
                    cell_end = None;
                    continue;
                }
            }
            if matches!(cursor.kind(), Kind::Quote | Kind::Comment | Kind::LineEnd)
                || cursor.kind() == close
            {
                return;
            }
            self.push(cursor.cell(|kind| kind.is_gap() || kind == close), line);
            cell_end = Some(cursor.offset());
            last_gap = gap;
        }
    }

    fn read_quoted_cell(&mut self, cursor: &mut LineCursor<'_>, line: u64) {
        let quote = cursor.first();
        let (cell, is_closed) = quoted_cell(cursor);
        self.separators.push(quote);
        if !cell.bytes.is_empty() {
            self.push(cell, line);
        }
        if is_closed {
            self.separators.push(quote);
        }
    }

    /// Adds a cell. One that is not a number fails the item, and 0 keeps its place.
    #[inline]
    fn push(&mut self, cell: TextToken<'_>, line: u64) {
        let value = match cell.kind {
            Kind::Number(Number::Plain(value)) => value,
            Kind::Number(Number::Literal(value)) if self.bracket.is_some() => value,
            _ => {
                self.item.fail(line, number::explain(&cell.text()));
                0
            }
        };
        if let Err(problem) = self.separators.end_gap(&self.item.numbers, cell, value) {
            self.item.fail(line, problem);
        }
        self.item.numbers.push(value);
    }

    fn finish(self) {
        self.item.separators = self.separators.used;
        if let Err(problem) = self.separators.check() {
            self.item.fail(self.item.line, problem);
        }
    }
}

/// Takes a cell that starts with a quote, and says whether a quote closed it on this line.
fn quoted_cell<'a>(cursor: &mut LineCursor<'a>) -> (TextToken<'a>, bool) {
    cursor.bump();
    let cell = cursor.cell(|kind| kind == Kind::Quote);
    (cell, cursor.eat(Kind::Quote))
}
