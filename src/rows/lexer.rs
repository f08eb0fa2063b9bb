//! Text, a piece of a line at a time. A whole line is never held, since it can be gigabytes long.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

const PIECE_BYTES: usize = 64 << 10;

/// Reads `bytes` as UTF-8, or as their byte order mark says.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

/// Text in which every line, the last one too, ends with a single `\n`.
pub(super) struct Source {
    input: BufReader<Box<dyn Read + Send>>,
    piece: Vec<u8>,
    used: usize,
    /// The last byte that was taken from the input.
    last: u8,
    /// The number of the line that the next byte is on.
    pub(super) line: u64,
}

impl Source {
    pub(super) fn new(input: Box<dyn Read + Send>) -> Self {
        let input: Box<dyn Read + Send> = Box::new(decoded(input));
        let input = BufReader::with_capacity(PIECE_BYTES, input);
        Self {
            input,
            piece: Vec::new(),
            used: 0,
            last: b'\n',
            line: 1,
        }
    }

    /// The rest of the line, or the next part of a very long one. It is empty only at the end.
    #[inline]
    pub(super) fn rest(&mut self) -> io::Result<&[u8]> {
        if self.used == self.piece.len() {
            self.refill()?;
        }
        Ok(&self.piece[self.used..])
    }

    /// Moves past `count` bytes of what [`Source::rest`] returned.
    pub(super) fn advance(&mut self, count: usize) {
        self.line += u64::from(self.piece[self.used..][..count].ends_with(b"\n"));
        self.used += count;
    }

    /// Moves past the bytes that pass `test`, and returns the next one without taking it.
    pub(super) fn skip(&mut self, test: impl Fn(u8) -> bool) -> io::Result<Option<u8>> {
        loop {
            match self.rest()?.first().copied() {
                Some(byte) if test(byte) => self.advance(1),
                next => return Ok(next),
            }
        }
    }

    pub(super) fn skip_line(&mut self) -> io::Result<()> {
        let end = self.skip(|byte| byte != b'\n')?;
        self.advance(end.is_some().into());
        Ok(())
    }

    fn refill(&mut self) -> io::Result<()> {
        self.piece.clear();
        self.used = 0;
        while self.piece.len() < PIECE_BYTES && !self.piece.ends_with(b"\n") {
            let ahead = match self.input.fill_buf()? {
                [] if b"\r\n".contains(&self.last) => break,
                [] => b"\n",
                ahead => ahead,
            };
            let end = ahead
                .iter()
                .position(|&byte| byte == b'\n' || byte == b'\r');
            let text = &ahead[..end.unwrap_or(ahead.len())];
            self.piece.extend(text);
            if end.is_some() && !(self.last == b'\r' && ahead[0] == b'\n') {
                self.piece.push(b'\n');
            }
            let count = text.len() + usize::from(end.is_some());
            self.last = ahead[count - 1];
            self.input.consume(count);
        }
        Ok(())
    }
}
