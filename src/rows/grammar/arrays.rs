//! Arrays and objects, and the arrays that hold one of those for each row.

use anyhow::{Result, bail, ensure};

use super::cells::{self, Array, Context};
use super::item::{Item, Shape};
use super::object;
use super::row_start::is_trailer;
use super::text_lines::is_comment;
use crate::rows::lexer::Lexer;
use crate::rows::lexer::token::{Bracket, Kind, TextToken};

/// How deep in arrays of rows the reading is.
pub(super) struct Arrays {
    depth: usize,
    /// Whether an array may break anywhere, and not only after a bracket or a comma.
    wraps: bool,
}

impl Arrays {
    pub(super) fn new(wraps: bool) -> Self {
        Self { depth: 0, wraps }
    }

    /// Whether an array of rows is open.
    pub(super) fn is_inside(&self) -> bool {
        self.depth > 0
    }

    /// Reads from an opening bracket: a row, an object, or just the start of an array of those.
    pub(super) fn read(
        &mut self,
        lexer: &mut Lexer,
        item: &mut Item,
        context: Context,
    ) -> Result<()> {
        let Some(Kind::Open(bracket)) = lexer.peek_kind()? else {
            return Ok(());
        };
        lexer.bump()?;
        let next = lexer.skip_while(is_white_space)?;
        let is_macro = lexer.peek()?.is_some_and(|token| token.is("vec!"));
        if matches!(next, Some(Kind::Open(_))) || is_macro {
            self.depth += 1;
            return Ok(());
        }
        let wraps = self.wraps || self.is_inside() || lexer.line() > item.line;
        let is_object = bracket == Bracket::Curly && next == Some(Kind::Quote);
        let is_closed = if is_object {
            object::read(lexer, item, wraps)?
        } else {
            cells::read_array(
                lexer,
                item,
                Array {
                    bracket,
                    wraps,
                    context,
                },
            )?
        };
        item.shape = Shape::Bracketed;
        if !is_closed {
            item.fail(
                item.line,
                format!("the array has no \"{}\"", bracket.closer()),
            );
            let problem = item.problem.as_deref().unwrap_or_default();
            ensure!(
                !self.is_inside(),
                "line {}: {problem}; reading stops here",
                item.line
            );
        }
        if !self.is_inside() && (is_closed || is_object) {
            end_line(lexer, item, bracket)?;
        }
        Ok(())
    }

    /// Reads the next member of an array of rows, or its end.
    pub(super) fn read_member(&mut self, lexer: &mut Lexer, item: &mut Item) -> Result<()> {
        let comes_between =
            |token: TextToken<'_>| is_white_space(token) || token.kind == Kind::Comma;
        lexer.skip_while(comes_between)?;
        let is_macro = lexer.peek()?.is_some_and(|token| token.is("vec!"));
        let next = lexer.skip_while(|token| comes_between(token) || token.is("vec!"))?;
        item.line = lexer.line();
        match next {
            Some(Kind::Open(_)) if is_macro => self.read(lexer, item, Context::Macro),
            Some(Kind::Open(_)) => self.read(lexer, item, Context::Code),
            Some(Kind::Close(bracket)) => {
                lexer.bump()?;
                self.depth -= 1;
                if self.is_inside() {
                    Ok(())
                } else {
                    end_line(lexer, item, bracket)
                }
            }
            _ if lexer.look_ahead(is_comment)? => lexer.skip_line(),
            _ => bail!(
                "line {}: an array of rows holds only arrays or objects, and ends with a bracket",
                item.line
            ),
        }
    }
}

fn is_white_space(token: TextToken<'_>) -> bool {
    token.kind.is_blank() || token.kind == Kind::LineEnd
}

/// Passes over the rest of a line whose array has ended.
fn end_line(lexer: &mut Lexer, item: &mut Item, bracket: Bracket) -> Result<()> {
    if let Some(rest) = lexer.look_ahead(|rest| (!is_trailer(rest)).then(|| rest.excerpt()))? {
        item.fail(
            lexer.line(),
            format!("{rest} comes after the \"{}\"", bracket.closer()),
        );
    }
    lexer.skip_line()
}
