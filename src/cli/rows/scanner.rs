//! Splitting text into records: lines, or JSON values that run over several.
//!
//! A line is never held as text, since one row can be gigabytes long.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::mem;

use super::line::Line;
use super::record::{Record, Shape};
use super::separators::Mark;
use super::{Bytes, Format, object};
use crate::cli::text;

/// The records of an input.
pub(super) struct Scanner {
    input: BufReader<Bytes>,
    format: Format,
    line: u64,
    after_return: bool,
    /// The record's last byte that was not blank.
    last: u8,
    /// Whether the record's JSON value has been found to run over lines.
    is_wrapped: bool,
}

impl Scanner {
    pub(super) fn new(input: Bytes, format: Format) -> Self {
        Self {
            input: BufReader::with_capacity(64 << 10, Box::new(text::decoded(input))),
            format,
            line: 1,
            after_return: false,
            last: 0,
            is_wrapped: false,
        }
    }

    /// The next byte, with each kind of line ending as one `\n`.
    #[inline]
    fn byte(&mut self) -> io::Result<Option<u8>> {
        loop {
            let Some(&byte) = self.input.fill_buf()?.first() else {
                return Ok(None);
            };
            self.input.consume(1);
            let after_return = mem::replace(&mut self.after_return, byte == b'\r');
            match byte {
                b'\n' if after_return => continue,
                b'\n' | b'\r' => {
                    self.line += 1;
                    return Ok(Some(b'\n'));
                }
                b' ' | b'\t' => {}
                _ => self.last = byte,
            }
            return Ok(Some(byte));
        }
    }

    /// Moves the digits that are next in the buffer to `word`. Most of a file is read here.
    fn digits(&mut self, word: &mut Vec<u8>) {
        let ahead = self.input.buffer();
        let count = ahead
            .iter()
            .take_while(|byte| byte.is_ascii_digit())
            .count();
        word.extend(&ahead[..count]);
        self.input.consume(count);
    }

    /// At a line's end inside a JSON value: whether the value goes on, as it does when it is
    /// pretty-printed, or was cut short.
    fn wraps(&mut self) -> bool {
        self.is_wrapped |= self.format == Format::Single || b"[{,".contains(&self.last);
        self.is_wrapped
    }

    fn read(&mut self) -> io::Result<Option<Record>> {
        let (mut line, mut cells, mut word) = (self.line, Line::default(), Vec::new());
        let (mut is_quoted, mut problem_line) = (false, None);
        self.is_wrapped = false;
        loop {
            let (here, byte) = (self.line, self.byte()?);
            let mark = match byte {
                None | Some(b'\n') => Mark::LineEnd,
                Some(b'"') => Mark::Quote,
                Some(b'{') if word.is_empty() && cells.is_blank() && !is_quoted => {
                    return self.object().map(Some);
                }
                Some(b' ') if !is_quoted => Mark::Space,
                Some(b'\t') if !is_quoted => Mark::Tab,
                Some(b',') if !is_quoted => Mark::Comma,
                Some(b';') if !is_quoted => Mark::Semicolon,
                Some(b'[') if !is_quoted => Mark::Open,
                Some(b']') if !is_quoted => Mark::Close,
                Some(byte) => {
                    word.push(byte);
                    self.digits(&mut word);
                    continue;
                }
            };
            if !word.is_empty() {
                cells.word(&String::from_utf8_lossy(&word), is_quoted);
                word.clear();
            }
            cells.mark(mark);
            is_quoted = mark == Mark::Quote && !is_quoted;
            if cells.has_problem() {
                problem_line.get_or_insert(here);
            }
            if mark == Mark::LineEnd && !(byte.is_some() && cells.is_open() && self.wraps()) {
                match (cells.is_blank(), byte) {
                    (false, _) => return Ok(Some(cells.into_record(problem_line.unwrap_or(line)))),
                    (true, None) => return Ok(None),
                    (true, Some(_)) => (line, cells) = (self.line, Line::default()),
                }
            }
        }
    }

    /// Reads a JSON object whose opening brace has been read.
    fn object(&mut self) -> io::Result<Record> {
        let line = self.line;
        let mut rest = ObjectText {
            scanner: self,
            depth: 1,
            has_ended: false,
        };
        let parsed = object::parse(b"{".chain(&mut rest));
        io::copy(&mut rest, &mut io::sink())?;
        Ok(Record {
            line,
            shape: Shape::Json,
            problem: parsed.as_ref().err().cloned(),
            request: parsed.unwrap_or_default(),
        })
    }
}

impl Iterator for Scanner {
    type Item = io::Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        self.read().transpose()
    }
}

/// The input up to the end of the line that an object ends on.
struct ObjectText<'a> {
    scanner: &'a mut Scanner,
    depth: i64,
    has_ended: bool,
}

impl Read for ObjectText<'_> {
    fn read(&mut self, mut buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended || buffer.is_empty() {
            return Ok(0);
        }
        let byte = self.scanner.byte()?;
        match byte {
            Some(b'{') => self.depth += 1,
            Some(b'}') => self.depth -= 1,
            Some(b'\n') => self.has_ended = self.depth <= 0 || !self.scanner.wraps(),
            Some(_) => {}
            None => self.has_ended = true,
        }
        buffer.write(byte.as_slice())
    }
}
