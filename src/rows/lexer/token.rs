//! The tokens that text is made of.

use std::borrow::Cow;

use super::number::{self, Number};

/// A token, and the text that it was made from.
#[derive(Clone, Copy, Debug)]
pub(in crate::rows) struct TextToken<'a> {
    pub(in crate::rows) kind: Kind,
    pub(in crate::rows) bytes: &'a [u8],
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(in crate::rows) enum Kind {
    Number(Number),
    /// Any other run of characters that are none of the marks below.
    Word,
    /// Any kind of space, or the byte order mark that joined files have in their middle.
    Space,
    Tab,
    Comma,
    Semicolon,
    Quote,
    Open(Bracket),
    Close(Bracket),
    /// `=` or `:`, which can come between a name and its row.
    Assign,
    /// The `//`, or the `#` before a space, that starts a comment.
    Comment,
    /// A line break. The end of the text is one too, with no bytes.
    LineEnd,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(in crate::rows) enum Bracket {
    Round,
    Square,
    Curly,
}

impl<'a> TextToken<'a> {
    /// The token that `text` starts with. The text must not end in the middle of one.
    #[inline]
    pub(in crate::rows) fn first_of(text: &'a [u8]) -> Self {
        let (kind, length) = match (mark(text), number::leading(text)) {
            (Some(mark), _) => mark,
            (None, Some((value, length))) if mark(&text[length..]).is_some() => {
                (Kind::Number(Number::Plain(value)), length)
            }
            (None, _) => word(text),
        };
        Self {
            kind,
            bytes: &text[..length],
        }
    }

    pub(in crate::rows) fn text(self) -> Cow<'a, str> {
        String::from_utf8_lossy(self.bytes)
    }

    pub(in crate::rows) fn is(self, word: &str) -> bool {
        self.bytes == word.as_bytes()
    }
}

impl Kind {
    pub(in crate::rows) fn is_number(self) -> bool {
        matches!(self, Self::Number(_))
    }

    pub(in crate::rows) fn is_blank(self) -> bool {
        matches!(self, Self::Space | Self::Tab)
    }

    /// Whether it divides the columns of a table.
    pub(in crate::rows) fn is_delimiter(self) -> bool {
        matches!(self, Self::Tab | Self::Comma | Self::Semicolon)
    }

    pub(in crate::rows) fn is_separator(self) -> bool {
        self == Self::Space || self.is_delimiter()
    }

    /// Whether it can come between two cells.
    pub(in crate::rows) fn is_gap(self) -> bool {
        self == Self::Quote || self.is_separator()
    }
}

impl Bracket {
    pub(in crate::rows) fn closer(self) -> char {
        match self {
            Self::Round => ')',
            Self::Square => ']',
            Self::Curly => '}',
        }
    }
}

/// The mark that `text` starts with, and its length. A mark ends the word before it.
#[inline]
pub(in crate::rows) fn mark(text: &[u8]) -> Option<(Kind, usize)> {
    let Some(first) = text.first() else {
        return Some((Kind::LineEnd, 0));
    };
    let kind = match first {
        b'\n' => Kind::LineEnd,
        b' ' | b'\x0b' | b'\x0c' => Kind::Space,
        b'\t' => Kind::Tab,
        b',' => Kind::Comma,
        b';' => Kind::Semicolon,
        b'"' => Kind::Quote,
        b'=' | b':' => Kind::Assign,
        b'(' => Kind::Open(Bracket::Round),
        b'[' => Kind::Open(Bracket::Square),
        b'{' => Kind::Open(Bracket::Curly),
        b')' => Kind::Close(Bracket::Round),
        b']' => Kind::Close(Bracket::Square),
        b'}' => Kind::Close(Bracket::Curly),
        0x80.. => return wide_space(text).map(|length| (Kind::Space, length)),
        _ => return None,
    };
    Some((kind, 1))
}

/// The most bytes that a space takes.
pub(in crate::rows) const MAX_SPACE_BYTES: usize = 3;

/// The length of the space outside ASCII that `text` starts with, such as a no-break space.
#[cold]
fn wide_space(text: &[u8]) -> Option<usize> {
    let start = text[..text.len().min(MAX_SPACE_BYTES)]
        .utf8_chunks()
        .next()?;
    let first = start.valid().chars().next()?;
    (first.is_whitespace() || first == '\u{feff}').then_some(first.len_utf8())
}

/// The word that `text` starts with, which may turn out to be a comment's start or a number.
#[cold]
fn word(text: &[u8]) -> (Kind, usize) {
    if text.starts_with(b"//") {
        return (Kind::Comment, 2);
    }
    if text.starts_with(b"# ") {
        return (Kind::Comment, 1);
    }
    let mut length = 1;
    while mark(&text[length..]).is_none() {
        length += 1;
    }
    let number = str::from_utf8(&text[..length]).ok().and_then(number::parse);
    (number.map_or(Kind::Word, Kind::Number), length)
}
