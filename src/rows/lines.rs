//! From bytes to lines of text. A line can be gigabytes long, so a long one comes in pieces.

use std::io::{self, Read};

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::number;

/// The longest piece of a line. It is also how much is read at once.
const PIECE_BYTES: usize = 64 << 10;

/// The most text that is held or skipped at once.
pub(super) const MAX_TEXT_BYTES: usize = 128 << 20;

/// Reads `bytes` as UTF-8, or as their byte order mark says.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// A place in a text. It never waits for more input than the current line.
pub(super) struct Lines {
    input: Box<dyn Read + Send>,
    buffer: Vec<u8>,
    /// The part of the buffer that has been read and not yet used.
    start: usize,
    end: usize,
    /// Whether the last line ended with a carriage return, which a line feed may belong to.
    is_after_return: bool,
    /// The current piece, and how much of it has been used.
    piece: String,
    used: usize,
    /// Whether the line goes on after this piece.
    pub(super) is_cut: bool,
    /// The number of the current line, from 1.
    pub(super) number: u64,
}

impl Lines {
    pub(super) fn new(input: Box<dyn Read + Send>) -> Self {
        Self {
            input: Box::new(decoded(input)),
            buffer: vec![0; 2 * PIECE_BYTES],
            ..Self::of_one(String::new(), 0)
        }
    }

    /// A text whose current line is its only one.
    pub(super) fn of_one(line: String, number: u64) -> Self {
        Self {
            input: Box::new(io::empty()),
            buffer: Vec::new(),
            start: 0,
            end: 0,
            is_after_return: false,
            piece: line,
            used: 0,
            is_cut: false,
            number,
        }
    }

    /// What is left of the current piece.
    pub(super) fn rest(&self) -> &str {
        &self.piece[self.used..]
    }

    /// The current piece, from its start.
    pub(super) fn piece(&self) -> &str {
        &self.piece
    }

    pub(super) fn rewind(&mut self) {
        self.used = 0;
    }

    pub(super) fn advance(&mut self, bytes: usize) {
        self.used += bytes;
    }

    /// Passes over the characters that `is_skipped` accepts, within the line.
    pub(super) fn skip(&mut self, is_skipped: impl Fn(char) -> bool) -> Result<()> {
        loop {
            self.used = self.piece.len() - self.rest().trim_start_matches(&is_skipped).len();
            if !self.rest().is_empty() || !self.next_piece()? {
                return Ok(());
            }
        }
    }

    /// Goes to the line's next piece, if it has one.
    pub(super) fn next_piece(&mut self) -> Result<bool> {
        let is_cut = self.is_cut;
        if is_cut {
            self.used = 0;
            self.piece.clear();
            self.append_piece()?;
        }
        Ok(is_cut)
    }

    /// Goes to the next line, if there is one.
    pub(super) fn next_line(&mut self) -> Result<bool> {
        self.hold_line()?;
        self.used = 0;
        self.piece.clear();
        let has_line = self.append_piece()?;
        self.number += u64::from(has_line);
        // Files that were joined each keep their byte order mark.
        self.used = self.piece.len() - self.piece.trim_start_matches('\u{feff}').len();
        Ok(has_line)
    }

    /// Makes the rest of the line one piece.
    pub(super) fn hold_line(&mut self) -> Result<()> {
        while self.is_cut {
            self.append_piece()?;
        }
        Ok(())
    }

    /// Adds the whole next line to this one, if there is one.
    pub(super) fn join_next_line(&mut self) -> Result<bool> {
        self.piece.push('\n');
        let has_line = self.append_piece()?;
        self.number += u64::from(has_line);
        self.hold_line()?;
        Ok(has_line)
    }

    /// Appends the numbers of the next line and goes past it, if that has already been read, and is
    /// one number or, if `may_be_long`, several with single spaces. This is a fast path.
    #[inline]
    pub(super) fn read_simple_line(&mut self, numbers: &mut Vec<i64>, may_be_long: bool) -> bool {
        let mut rest = &self.buffer[self.start..self.end];
        if self.is_after_return {
            rest = rest.strip_prefix(b"\n").unwrap_or(rest);
        }
        let count = numbers.len();
        while let Some((value, length)) = number::leading(rest)
            && let [next, after @ ..] = &rest[length..]
        {
            numbers.push(value);
            rest = after;
            if matches!(next, b'\n' | b'\r') && !self.is_cut {
                self.is_after_return = *next == b'\r';
                self.start = self.end - rest.len();
                self.number += 1;
                return true;
            } else if *next != b' ' || !may_be_long {
                break;
            }
        }
        numbers.truncate(count);
        false
    }

    /// Appends text up to a line break or a cut, and returns whether the input had any left.
    fn append_piece(&mut self) -> Result<bool> {
        let mut searched = 0;
        let (length, ending) = loop {
            if self.is_after_return && self.start < self.end {
                self.is_after_return = false;
                self.start += usize::from(self.buffer[self.start] == b'\n');
            }
            let window = &self.buffer[self.start..self.end.min(self.start + PIECE_BYTES)];
            self.is_cut = false;
            if let Some(place) = memchr::memchr2(b'\n', b'\r', &window[searched..]) {
                self.is_after_return = window[searched + place] == b'\r';
                break (searched + place, 1);
            }
            searched = window.len();
            if searched == PIECE_BYTES {
                self.is_cut = true;
                break (cut(window), 0);
            }
            if !self.read_more()? {
                break (searched, 0);
            }
        };
        let bytes = &self.buffer[self.start..self.start + length];
        // The lossy conversion alone is several times slower on valid text.
        self.piece +=
            &str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into);
        self.start += length + ending;
        ensure!(
            self.piece.len() <= MAX_TEXT_BYTES,
            "line {}: only a plain line or an array may be longer than 128 MiB",
            self.number
        );
        Ok(length + ending > 0)
    }

    fn read_more(&mut self) -> io::Result<bool> {
        if self.start >= PIECE_BYTES {
            self.buffer.copy_within(self.start..self.end, 0);
            self.end -= self.start;
            self.start = 0;
        }
        let count = self.input.read(&mut self.buffer[self.end..])?;
        self.end += count;
        if count == 0 {
            // A terminal would wait for more if it were read again.
            self.input = Box::new(io::empty());
        }
        Ok(count > 0)
    }
}

/// Where to end a piece, so that no number is cut in two. A comma is the best place, because it
/// cannot be inside an array's type. Failing all else, any character past ASCII may be a space.
fn cut(window: &[u8]) -> usize {
    let after_separator = memchr::memrchr(b',', window)
        .or_else(|| memchr::memrchr3(b' ', b'\t', b';', window))
        .or_else(|| memchr::memrchr(b'|', window))
        .map(|place| place + 1);
    let before_wide_character = || window.iter().rposition(|&byte| byte >= 0xc2);
    let place = after_separator.or_else(before_wide_character);
    place.filter(|&place| place > 0).unwrap_or(window.len())
}
