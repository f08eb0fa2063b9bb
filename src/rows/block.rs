//! Runs of lines that can be read on another thread.
//!
//! A line is *self-contained* if reading it neither needs the lines around it, nor changes how they
//! are read, nor gives a note. A block of such lines is read by a reader of its own.

use multiversion::multiversion;

use super::reader::Reader;
use super::table;
use super::{Entries, Source};

/// Some lines of an input, which have not been read yet.
pub(crate) struct Block {
    reader: Reader,
    bytes: usize,
}

impl Block {
    pub(super) fn new(reader: Reader, bytes: usize) -> Self {
        Self { reader, bytes }
    }

    /// The size of its text.
    pub(crate) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn entries(self) -> Entries {
        Entries(Source::Rows {
            held: Vec::new().into_iter(),
            reader: self.reader.into(),
        })
    }
}

/// Whether a line outside a table is self-contained: it is empty, or plain numbers, or a flat array
/// of them, or a flat JSON object.
pub(super) fn is_self_contained(line: &[u8]) -> bool {
    match line {
        [] => true,
        [b'0'..=b'9' | b'-' | b' ', ..] => has_only_numbers(line),
        [b'[', inside @ .., b']'] => has_only_numbers(inside),
        [b'{', b'"', inside @ .., b'}'] => {
            // With no escape and an even count of quotes, the last brace is not in a string.
            let count = |(quotes, others): (u8, bool), byte: &u8| {
                (
                    quotes ^ u8::from(*byte == b'"'),
                    others | matches!(byte, b'{' | b'}' | b'\\'),
                )
            };
            inside.iter().fold((1, false), count) == (0, false)
        }
        _ => false,
    }
}

/// Whether a line of a table is self-contained: it is no comment, and closes its quotes.
pub(super) fn is_self_contained_record(line: &[u8]) -> bool {
    match line {
        [] => true,
        [b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' | b'-' | b'"', ..] => table::is_whole_record(line),
        _ => false,
    }
}

/// It looks at every byte, so that the compiler can use SIMD.
#[multiversion(targets("x86_64+avx2"))]
fn has_only_numbers(text: &[u8]) -> bool {
    let is_known =
        |byte: u8| byte.is_ascii_digit() | matches!(byte, b' ' | b'\t' | b',' | b';' | b'-' | b'.');
    text.iter().fold(true, |all, &byte| all & is_known(byte))
}
