//! Parsing words as whole numbers.

use std::num::IntErrorKind;

/// The suffixes that source code puts on a whole number.
const TYPE_SUFFIXES: [&str; 7] = ["i32", "i64", "u32", "u64", "usize", "LL", "L"];

/// A word that is a whole number.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(in crate::rows) enum Number {
    /// In plain digits, or as spreadsheets (`5.0`) and typeset pages (`−5`) write it.
    Plain(i64),
    /// As only source code writes it: `1_000`, `5L` or `5i64`.
    Literal(i64),
    TooLarge,
}

/// Reads the digits that `text` starts with, after any minus sign, if they are too few to overflow.
/// It returns their value and their length.
#[inline]
pub(in crate::rows) fn leading(text: &[u8]) -> Option<(i64, usize)> {
    const MAX_DIGITS: usize = 18;
    let start = usize::from(text.first() == Some(&b'-'));
    let mut end = start;
    let mut value: i64 = 0;
    while let Some(digit @ b'0'..=b'9') = text.get(end) {
        value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
        end += 1;
    }
    if !(1..=MAX_DIGITS).contains(&(end - start)) {
        return None;
    }
    Some((if start == 1 { -value } else { value }, end))
}

/// Appends numbers from `text` for as long as each is followed by `gap`, has no 0 in front, and is
/// one that `accepts` passes. It returns how many bytes it has read.
///
/// This is a fast path for the most common text. It gives the same numbers as the tokenizer.
#[inline]
pub(in crate::rows) fn read_run(
    text: &[u8],
    gap: &[u8],
    accepts: impl Fn(i64) -> bool,
    numbers: &mut Vec<i64>,
) -> usize {
    let mut rest = text;
    while let Some((value, length)) = leading(rest)
        && !is_padded(&rest[..length])
        && accepts(value)
        && rest[length..].iter().take(gap.len()).eq(gap)
    {
        numbers.push(value);
        rest = &rest[length + gap.len()..];
    }
    text.len() - rest.len()
}

/// Appends the numbers of the first line of `text`, and returns its length, if it is whole and is
/// such a run with single spaces. Otherwise it may have appended some of them.
pub(in crate::rows) fn read_line(text: &[u8], numbers: &mut Vec<i64>) -> Option<usize> {
    let start = read_run(text, b" ", |_| true, numbers);
    let (last, length) = leading(&text[start..])?;
    let end = start + length;
    numbers.push(last);
    (text.get(end) == Some(&b'\n') && !is_padded(&text[start..end])).then_some(end + 1)
}

/// Whether a number has a 0 in front of its other digits.
#[inline]
pub(in crate::rows) fn is_padded(number: &[u8]) -> bool {
    matches!(number, [b'0', _, ..] | [b'-', b'0', _, ..])
}

/// Reads a whole word.
pub(in crate::rows) fn parse(word: &str) -> Option<Number> {
    let digits = word.strip_prefix(['-', '+', '−']).unwrap_or(word);
    if !digits.starts_with(|first: char| first.is_ascii_digit()) {
        return None;
    }
    let word = word.replace('−', "-");
    // Three zeros after a point may be a group of thousands, so they are not taken off.
    match without_suffix(&word, &[".0", ".00"]).parse() {
        Ok(value) => return Some(Number::Plain(value)),
        Err(error) if *error.kind() != IntErrorKind::InvalidDigit => return Some(Number::TooLarge),
        Err(_) => {}
    }
    match without_suffix(&word, &TYPE_SUFFIXES)
        .replace('_', "")
        .parse()
    {
        Ok(value) => Some(Number::Literal(value)),
        Err(error) if *error.kind() != IntErrorKind::InvalidDigit => Some(Number::TooLarge),
        Err(_) => None,
    }
}

fn without_suffix<'a>(word: &'a str, suffixes: &[&str]) -> &'a str {
    let stripped = suffixes.iter().find_map(|suffix| word.strip_suffix(suffix));
    stripped.unwrap_or(word)
}

/// Why a cell cannot be played.
pub(in crate::rows) fn explain(cell: &str) -> String {
    let problem = match parse(cell) {
        Some(Number::TooLarge) => "is too large; the limit for the sum of magnitudes is 2^61",
        _ if cell.contains(char::is_numeric) => "is not a whole number in plain digits",
        _ => "is not a number",
    };
    format!("{} {problem}", excerpt(cell))
}

/// The start of `text`, in quotes.
pub(in crate::rows) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(30) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
