//! What one heading says of its column. Only the headings that are listed here are known.

use std::ops::Range;

use crate::rows::number::excerpt;
use crate::rows::words::is_list_name;

/// How many headings a message lists.
const LISTED: usize = 12;

/// The words that may come before a count, as in `coin1`. Each may have a plural's `s` too.
const STEMS: [&str; 11] = [
    "n", "c", "v", "x", "num", "number", "coin", "pile", "value", "col", "column",
];

const OTHERS: [&str; 8] = [
    "case", "seed", "expected", "answer", "margin", "result", "label", "winner",
];

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Kind {
    /// Each cell may hold a whole row.
    List,
    /// With its neighbours, it may head a row that has one number in each column.
    Member(Style, u32),
    /// It is known to be no part of the row.
    Other,
    Unknown,
}

/// How the members of a series count.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(super) enum Style {
    /// `a`, `b`, `c`, which count from 1.
    Letters,
    Ordinals,
    /// Numbers alone.
    Bare,
    Stem(&'static str),
}

/// The kind of a heading that is in lower case, at a place from 0.
pub(super) fn kind(heading: &str, place: usize) -> Kind {
    if is_list_name(heading) {
        Kind::List
    } else if is_index(heading, place) || OTHERS.contains(&heading) {
        Kind::Other
    } else {
        member(heading).unwrap_or(Kind::Unknown)
    }
}

/// Whether a column only names the rows. An unnamed index comes first, and pandas reads it back as
/// `Unnamed: 0`.
pub(super) fn is_index(heading: &str, place: usize) -> bool {
    matches!(heading, "id" | "index") || place == 0 && matches!(heading, "" | "#" | "unnamed: 0")
}

fn member(heading: &str) -> Option<Kind> {
    if let &[letter @ b'a'..=b'z'] = heading.as_bytes() {
        return Some(Kind::Member(Style::Letters, (letter - b'a' + 1).into()));
    }
    let (before, count, after) = split_at_count(heading)?;
    let style = match (before, after) {
        ("", "") => Style::Bare,
        ("", "st" | "nd" | "rd" | "th") => Style::Ordinals,
        (_, "" | "]" | ")") => {
            let word = before.trim_end_matches([' ', '_', '.', '-', '#', '[', '(']);
            let singular = word.strip_suffix('s').unwrap_or(word);
            Style::Stem(STEMS.into_iter().find(|&it| it == singular)?)
        }
        _ => return None,
    };
    Some(Kind::Member(style, count))
}

/// The first number in a heading, with the text before and after it.
pub(super) fn split_at_count(heading: &str) -> Option<(&str, u32, &str)> {
    let (before, rest) = heading.split_at(heading.find(|it: char| it.is_ascii_digit())?);
    let after = rest.trim_start_matches(|it: char| it.is_ascii_digit());
    let count = rest[..rest.len() - after.len()].parse().ok()?;
    Some((before, count, after))
}

/// Two or more neighbours that count up in one style, from `a`, 0 or 1.
#[derive(Clone)]
pub(super) struct Series {
    pub(super) style: Style,
    pub(super) first_count: u32,
    pub(super) places: Range<usize>,
}

/// Every series among some headings.
pub(super) fn series(kinds: &[Kind]) -> Vec<Series> {
    let is_next = |this: &Kind, next: &Kind| match *this {
        Kind::Member(style, count) => *next == Kind::Member(style, count.saturating_add(1)),
        _ => false,
    };
    let mut found = Vec::new();
    let mut start = 0;
    for run in kinds.chunk_by(is_next) {
        let places = start..start + run.len();
        start = places.end;
        if let &[Kind::Member(style, first_count @ (0 | 1)), _, ..] = run {
            found.push(Series {
                style,
                first_count,
                places,
            });
        }
    }
    found
}

/// The first few of some headings, for a message.
pub(super) fn list<'a>(headings: impl IntoIterator<Item = &'a String>) -> String {
    let mut headings = headings.into_iter();
    let listed = Vec::from_iter(headings.by_ref().take(LISTED).map(|it| excerpt(it)));
    listed.join(", ") + headings.next().map_or("", |_| " and more")
}
