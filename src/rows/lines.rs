//! From bytes to lines of text. A line can be gigabytes long, so a long one comes in pieces.

use std::io::{self, Read};

use anyhow::{Result, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The longest piece of a line. It is also how much is read at once.
const PIECE_BYTES: usize = 64 << 10;

/// About how much text is taken at once as whole lines, and the longest line that is taken so.
const BLOCK_BYTES: usize = 128 << 10;
const MAX_TAKEN_LINE_BYTES: usize = 1 << 20;

/// Fewer bytes than this, before a line that is not wanted, are quicker to read where they are. The
/// unit tests have a lower limit, so that their small inputs make blocks too.
const MIN_BLOCK_BYTES: usize = if cfg!(test) { 16 } else { 4 << 10 };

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
    /// No lines are taken until the current one has this number.
    takes_lines_from: u64,
}

impl Lines {
    pub(super) fn new(input: Box<dyn Read + Send>) -> Self {
        Self {
            input: Box::new(decoded(input)),
            buffer: vec![0; 2 * PIECE_BYTES],
            ..Self::of_one(String::new(), 0)
        }
    }

    /// Some whole lines, which come after line `number`.
    pub(super) fn of_block(text: Vec<u8>, number: u64) -> Self {
        Self {
            end: text.len(),
            buffer: text,
            ..Self::of_one(String::new(), number)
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
            takes_lines_from: 0,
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

    /// The text that has been read and not yet used, from the start of the next line.
    fn unread(&self) -> &[u8] {
        let rest = &self.buffer[self.start..self.end];
        match self.is_after_return {
            _ if self.is_cut => &[],
            true => rest.strip_prefix(b"\n").unwrap_or(rest),
            false => rest,
        }
    }

    /// Lets a fast path read the next line, if that has already come. `read` gets the text from the
    /// line's start on. If it returns where the line ends, the line is gone past.
    #[inline]
    pub(super) fn read_fast(&mut self, read: impl FnOnce(&[u8]) -> Option<usize>) -> bool {
        // A fast path would parse the start of a very long line, only to find that it does not end.
        self.end - self.start <= MAX_TAKEN_LINE_BYTES && self.pass_line(read)
    }

    #[inline]
    fn pass_line(&mut self, read: impl FnOnce(&[u8]) -> Option<usize>) -> bool {
        let rest = self.unread();
        let Some([ending @ (b'\n' | b'\r'), after @ ..]) = read(rest).and_then(|it| rest.get(it..))
        else {
            return false;
        };
        (self.is_after_return, self.start) = (*ending == b'\r', self.end - after.len());
        self.number += 1;
        true
    }

    /// Takes the next lines as they are, for as long as `is_wanted` accepts each, unless those are
    /// very few. It waits for input only until it has one whole line.
    pub(super) fn take_lines(&mut self, is_wanted: impl Fn(&[u8]) -> bool) -> io::Result<Vec<u8>> {
        if self.number < self.takes_lines_from || !self.wait_for_line()? {
            return Ok(Vec::new());
        }
        let before = (self.start, self.is_after_return, self.number);
        let start = self.end - self.unread().len();
        let whole_line = |rest: &[u8]| line_end(rest).filter(|&end| is_wanted(&rest[..end]));
        while self.start < start + BLOCK_BYTES && self.pass_line(whole_line) {}
        if self.start < start + MIN_BLOCK_BYTES && line_end(self.unread()).is_some() {
            self.takes_lines_from = self.number + 1;
            (self.start, self.is_after_return, self.number) = before;
            return Ok(Vec::new());
        }
        Ok(self.buffer[start..self.start].to_vec())
    }

    /// Reads until the whole next line has come, and returns whether it has. A very long one has not.
    fn wait_for_line(&mut self) -> io::Result<bool> {
        let mut searched = 0;
        while line_end(&self.unread()[searched..]).is_none() {
            searched = self.unread().len();
            if self.is_cut || searched > MAX_TAKEN_LINE_BYTES {
                return Ok(false);
            }
            self.make_room(BLOCK_BYTES);
            if !self.read_more()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Makes sure that `bytes` more can be read at once.
    fn make_room(&mut self, bytes: usize) {
        if self.buffer.len() - self.end < bytes {
            self.move_to_start();
            self.buffer
                .resize(self.buffer.len().max(self.end + bytes), 0);
        }
    }

    fn move_to_start(&mut self) {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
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
            if let Some(place) = line_end(&window[searched..]) {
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
        if self.buffer.len() - self.end < PIECE_BYTES {
            self.move_to_start();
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

/// Where the first line of `text` ends, if it does.
pub(super) fn line_end(text: &[u8]) -> Option<usize> {
    memchr::memchr2(b'\n', b'\r', text)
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
