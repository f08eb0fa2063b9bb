//! A place among the tokens of a line. The grammar copies it to look ahead.

use std::cell::Cell;

use super::number::excerpt;
use super::token::{Kind, TextToken};

/// A cursor over a line's tokens. It never moves past the end of the line.
#[derive(Clone, Copy)]
pub(in crate::rows) struct LineCursor<'a> {
    text: &'a [u8],
    offset: usize,
    first: TextToken<'a>,
    /// Set once any copy reaches the end of the text before the end of the line.
    has_run_out: &'a Cell<bool>,
}

impl<'a> LineCursor<'a> {
    #[inline]
    pub(in crate::rows) fn new(text: &'a [u8], has_run_out: &'a Cell<bool>) -> Self {
        Self {
            text,
            offset: 0,
            first: TextToken::first_of(text),
            has_run_out,
        }
    }

    /// How many bytes it has moved.
    pub(in crate::rows) fn offset(&self) -> usize {
        self.offset
    }

    /// The next token.
    pub(in crate::rows) fn first(&self) -> TextToken<'a> {
        self.first
    }

    pub(in crate::rows) fn kind(&self) -> Kind {
        self.first.kind
    }

    pub(in crate::rows) fn is_at_line_end(&self) -> bool {
        self.kind() == Kind::LineEnd
    }

    /// Takes the next token.
    #[inline]
    pub(in crate::rows) fn bump(&mut self) -> TextToken<'a> {
        let token = self.first;
        if !self.is_at_line_end() {
            self.offset += token.bytes.len();
            self.first = TextToken::first_of(&self.text[self.offset..]);
            if self.offset == self.text.len() {
                self.has_run_out.set(true);
            }
        }
        token
    }

    /// The text from an earlier offset up to here.
    pub(in crate::rows) fn since(&self, offset: usize) -> &'a [u8] {
        &self.text[offset..self.offset]
    }

    /// Lets `read` take whole tokens straight from the text. `read` returns their length in bytes.
    #[inline]
    pub(in crate::rows) fn take_bytes(&mut self, read: impl FnOnce(&[u8]) -> usize) {
        self.offset += read(&self.text[self.offset..]);
        self.first = TextToken::first_of(&self.text[self.offset..]);
    }

    /// Takes the next token if it is of this kind.
    pub(in crate::rows) fn eat(&mut self, kind: Kind) -> bool {
        let is_next = self.kind() == kind;
        if is_next {
            self.bump();
        }
        is_next
    }

    #[inline]
    pub(in crate::rows) fn eat_while(&mut self, test: impl Fn(Kind) -> bool) {
        while !self.is_at_line_end() && test(self.kind()) {
            self.bump();
        }
    }

    /// Takes a cell, which is all the tokens before one that `ends` it, without the blanks around
    /// them. The cell is a word, unless it is just one token.
    #[inline]
    pub(in crate::rows) fn cell(&mut self, ends: impl Fn(Kind) -> bool) -> TextToken<'a> {
        self.eat_while(|kind| kind.is_blank() && !ends(kind));
        let start = self.offset;
        let mut cell = TextToken {
            kind: Kind::Word,
            bytes: &[],
        };
        while !self.is_at_line_end() && !ends(self.kind()) {
            let token = self.bump();
            if cell.bytes.is_empty() {
                cell = token;
            } else if !token.kind.is_blank() {
                cell.kind = Kind::Word;
                cell.bytes = &self.text[start..self.offset];
            }
        }
        cell
    }

    /// Whether a comment starts here. A lone `#` counts, as it does where no cell is expected.
    pub(in crate::rows) fn is_at_comment(mut self) -> bool {
        let token = self.bump();
        token.kind == Kind::Comment
            || token.is("#") && (self.is_at_line_end() || self.kind().is_blank())
    }

    /// The start of the rest of the line, in quotes.
    pub(in crate::rows) fn excerpt(mut self) -> String {
        const ENOUGH_BYTES: usize = 200;
        self.eat_while(Kind::is_blank);
        let start = self.offset;
        while !self.is_at_line_end() && self.offset - start < ENOUGH_BYTES {
            self.bump();
        }
        excerpt(String::from_utf8_lossy(&self.text[start..self.offset]).trim_end())
    }
}
