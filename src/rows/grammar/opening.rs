//! How a line's row begins.

use super::cells::Context;
use super::labels::starts_with_name;
use super::prefix::{self, Effect};
use super::row_start::{self, Form, RowStart};
use crate::rows::lexer::cursor::LineCursor;
use crate::rows::lexer::token::{Bracket, Kind};

pub(super) struct Opening {
    /// How many bytes of code or name come before the row.
    pub(super) prefix: usize,
    pub(super) form: Form,
    pub(super) context: Context,
    /// What the reader ignores in that prefix, if it could change the row.
    pub(super) ignored: Option<String>,
    pub(super) start: Start,
}

/// What a line starts with.
pub(super) enum Start {
    /// The row itself.
    Row,
    /// A name such as `Totals:`.
    Name(String),
    /// A word and a delimiter, as in a table whose first column has names.
    NameColumn,
    /// Any other word that no row follows. The line may be a title.
    Word,
    Other,
}

impl Opening {
    #[inline]
    pub(super) fn of(line: LineCursor<'_>) -> Self {
        let is_plain = row_start::is_plain(line);
        if !is_plain && let Some(start) = row_start::find(line) {
            return Self::after_prefix(line, start);
        }
        Self {
            prefix: 0,
            form: match line.kind() {
                Kind::Open(Bracket::Square | Bracket::Curly) => Form::Bracketed,
                _ => Form::Cells,
            },
            context: Context::Data,
            ignored: None,
            start: match line.first().bytes {
                _ if is_plain => Start::Row,
                _ if starts_with_name(line) => Start::NameColumn,
                [first, ..] if first.is_ascii_alphabetic() => Start::Word,
                _ => Start::Other,
            },
        }
    }

    fn after_prefix(line: LineCursor<'_>, RowStart { cursor, form, .. }: RowStart<'_>) -> Self {
        let (form, ignored) = match (form, prefix::effect_of(line, cursor.offset())) {
            (Form::Bracketed, Effect::NotARow) => (Form::Expression, None),
            (Form::Bracketed | Form::Cells, Effect::Ignored(code)) => (form, Some(code)),
            _ => (form, None),
        };
        let ends_with = |sign: &[u8]| cursor.since(0).trim_ascii_end().ends_with(sign);
        let has_name = form == Form::Cells || form == Form::Bracketed && ends_with(b":");
        Self {
            // The error for an expression quotes all of it.
            prefix: if form == Form::Expression {
                0
            } else {
                cursor.offset()
            },
            form,
            context: match cursor.since(0) {
                [] => Context::Data,
                _ if ends_with(b"!") => Context::Macro,
                _ => Context::Code,
            },
            ignored,
            start: match cursor.offset() {
                _ if has_name => Start::Name(prefix::text_of(cursor)),
                0 => Start::Row,
                _ => Start::Other,
            },
        }
    }
}
