//! From a stream of bytes to tokens. A line can be gigabytes long, so it is never held whole.
//!
//! The text that the lexer exposes always ends after a separator or a line break, so no token is
//! cut. `look_ahead` reads more as needed. Callers of `text` and `take` must loop until done.

pub(super) mod cursor;
pub(super) mod number;
pub(super) mod token;

use std::cell::Cell;
use std::io::{ErrorKind, Read};

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use cursor::LineCursor;
use token::{Kind, MAX_SPACE_BYTES, TextToken, mark};

const READ_BYTES: usize = 64 << 10;

/// The most text that is held at once, for one word, one title, or the code before a row.
const MAX_HELD_BYTES: usize = 128 << 20;

/// Reads `bytes` as UTF-8, or as their byte order mark says.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// The tokens of a text, in which every line, the last one too, ends with a single `\n`.
pub(super) struct Lexer {
    input: Box<dyn Read + Send>,
    piece: Box<[u8]>,
    buffer: Vec<u8>,
    /// Where the next token starts in the buffer.
    start: usize,
    /// Where the buffer's whole tokens end.
    end: usize,
    /// The last byte that was read from the input.
    last_byte: u8,
    has_ended: bool,
    line: u64,
}

impl Lexer {
    pub(super) fn new(input: Box<dyn Read + Send>) -> Self {
        Self {
            input: Box::new(decoded(input)),
            piece: vec![0; READ_BYTES].into(),
            buffer: Vec::new(),
            start: 0,
            end: 0,
            last_byte: b'\n',
            has_ended: false,
            line: 1,
        }
    }

    /// The number of the line that the next token is on.
    pub(super) fn line(&self) -> u64 {
        self.line
    }

    /// Some whole tokens from here on. It is empty only at the end of the input.
    #[inline]
    pub(super) fn text(&mut self) -> Result<&[u8]> {
        while self.start == self.end && !self.has_ended {
            self.read_more()?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// The next token, unless the input has ended.
    #[inline]
    pub(super) fn peek(&mut self) -> Result<Option<TextToken<'_>>> {
        let text = self.text()?;
        Ok((!text.is_empty()).then(|| TextToken::first_of(text)))
    }

    #[inline]
    pub(super) fn peek_kind(&mut self) -> Result<Option<Kind>> {
        Ok(self.peek()?.map(|token| token.kind))
    }

    /// Moves past some whole tokens that have been looked at.
    #[inline]
    pub(super) fn advance(&mut self, bytes: usize) {
        let passed = &self.buffer[self.start..self.start + bytes];
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count() as u64;
        self.start += bytes;
    }

    /// Moves past the next token.
    #[inline]
    pub(super) fn bump(&mut self) -> Result<()> {
        let length = self.peek()?.map_or(0, |token| token.bytes.len());
        self.advance(length);
        Ok(())
    }

    /// Moves past the tokens that pass `test`, and returns the kind of the next one.
    pub(super) fn skip_while(
        &mut self,
        test: impl Fn(TextToken<'_>) -> bool,
    ) -> Result<Option<Kind>> {
        while self.peek()?.is_some_and(&test) {
            self.bump()?;
        }
        self.peek_kind()
    }

    /// Moves up to the end of the line.
    pub(super) fn skip_rest_of_line(&mut self) -> Result<()> {
        self.skip_while(|token| token.kind != Kind::LineEnd)
            .map(drop)
    }

    /// Moves to the start of the next line.
    pub(super) fn skip_line(&mut self) -> Result<()> {
        self.skip_rest_of_line()?;
        self.bump()
    }

    /// Runs `question` on the rest of the line, without moving. If it reaches the end of the
    /// buffered text, it is run again with more.
    #[inline]
    pub(super) fn look_ahead<T>(&mut self, question: impl Fn(LineCursor<'_>) -> T) -> Result<T> {
        loop {
            let has_run_out = Cell::new(false);
            let answer = question(LineCursor::new(self.text()?, &has_run_out));
            if !has_run_out.get() {
                return Ok(answer);
            }
            self.read_much_more()?;
        }
    }

    /// Reads on until all the tokens that `walk` passes over are ready for [`Self::take`].
    pub(super) fn make_ready(&mut self, walk: impl Fn(&mut LineCursor<'_>)) -> Result<()> {
        self.look_ahead(|mut cursor| walk(&mut cursor))
    }

    /// Lets `read` consume buffered tokens. It sees the end of those as the end of the line, so the
    /// caller must check the next token afterwards.
    #[inline]
    pub(super) fn take(&mut self, read: impl FnOnce(&mut LineCursor<'_>)) -> Result<()> {
        let has_run_out = Cell::new(false);
        let mut cursor = LineCursor::new(self.text()?, &has_run_out);
        read(&mut cursor);
        self.start += cursor.offset();
        Ok(())
    }

    /// Reads to the end of the line, or until twice as much is buffered. Doubling keeps the total
    /// time of [`Self::look_ahead`] linear.
    fn read_much_more(&mut self) -> Result<()> {
        let wanted = (2 * (self.end - self.start)).min(MAX_HELD_BYTES);
        loop {
            let ready = self.end - self.start;
            self.read_more()?;
            let text = &self.buffer[self.start..self.end];
            if text.len() >= wanted || text[ready..].contains(&b'\n') {
                return Ok(());
            }
        }
    }

    /// Reads once, so that it waits only if the input has nothing ready.
    fn read_more(&mut self) -> Result<()> {
        self.buffer.drain(..self.start);
        self.end -= self.start;
        self.start = 0;
        ensure!(
            self.buffer.len() <= MAX_HELD_BYTES,
            "line {}: it has more than 128 MiB of text that is not a row; reading stops here",
            self.line
        );
        let count = match self.input.read(&mut self.piece) {
            Err(error) if error.kind() == ErrorKind::Interrupted => return Ok(()),
            count => count?,
        };
        let known = self.buffer.len();
        self.append(count);
        if count == 0 {
            self.has_ended = true;
            if !b"\r\n".contains(&self.last_byte) {
                self.buffer.push(b'\n');
            }
        }
        let new_places = known.saturating_sub(MAX_SPACE_BYTES).max(self.end)..self.buffer.len();
        if let Some(end) = new_places
            .rev()
            .find_map(|place| self.end_of_separator(place))
        {
            self.end = end;
        }
        Ok(())
    }

    /// Adds the bytes that were just read to the buffer, with `\n` for every kind of line break.
    fn append(&mut self, count: usize) {
        let piece = &self.piece[..count];
        if self.last_byte != b'\r' && !piece.contains(&b'\r') {
            self.buffer.extend_from_slice(piece);
            self.last_byte = piece.last().copied().unwrap_or(self.last_byte);
            return;
        }
        for &byte in piece {
            match (self.last_byte, byte) {
                (b'\r', b'\n') => {}
                (_, b'\r') => self.buffer.push(b'\n'),
                _ => self.buffer.push(byte),
            }
            self.last_byte = byte;
        }
    }

    /// Where the separator or the line break at `place` ends, if there is one.
    fn end_of_separator(&self, place: usize) -> Option<usize> {
        let (kind, length) = mark(&self.buffer[place..])?;
        (kind.is_separator() || kind == Kind::LineEnd).then_some(place + length)
    }
}
