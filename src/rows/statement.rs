//! The parts of a pasted problem statement, of which only what follows `Input:` is read.

use super::{line, words};

/// A line that divides a statement.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Heading {
    /// `Input:`, which ends this far into its line. Rows follow it.
    Input(usize),
    /// `Input:` after other text, with numbers or nothing after it.
    InputAfterText,
    Example,
    /// Such as `Output:`, after which there are no rows.
    Prose,
}

/// The heading that a line has, such as `Example 2:` or `**Output:**`.
pub(super) fn heading(text: &str) -> Option<Heading> {
    let is_numbers = text.starts_with(|it: char| it.is_ascii_digit()) && !text.contains(':');
    let is_json = text.starts_with(['[', '{']) && (text.contains('{') || !text.contains(':'));
    if is_numbers || is_json {
        return None;
    }
    let Some((kind, length)) = leading_heading(text) else {
        return has_input(text).then_some(Heading::InputAfterText);
    };
    Some(match (kind, leading_heading(&text[length..])) {
        (Heading::Input(_), _) => kind,
        (Heading::Example, Some((Heading::Input(more), _))) => Heading::Input(length + more),
        _ if has_input(text) => Heading::InputAfterText,
        _ => kind,
    })
}

/// The heading that `text` starts with, and its length.
fn leading_heading(text: &str) -> Option<(Heading, usize)> {
    let heading = regex!(
        r"(?i)^(?:##+|[-*>\s])*((sample|expected|example) )?(input|output|example|explanation|constraints)"
        r" *#?\d{0,2}\**\s*(:\**\s*|$)"
    );
    let found = heading.captures(text)?;
    let length = found[0].len();
    let kind = match found[3].to_ascii_lowercase().as_str() {
        "input" => Heading::Input(length),
        "example" => Heading::Example,
        _ => Heading::Prose,
    };
    Some((kind, length))
}

/// Whether a line has an `Input:` that a row could follow. `let input: Vec<i64>` is a declaration.
fn has_input(text: &str) -> bool {
    text.contains(':')
        && regex!(r"(?i)\binput *#?\d{0,2}\**\s*:(.*[\d=\[]|\W*$)").is_match(text)
        && !regex!(r"^\s*(let|let mut|var|val|const) input\b").is_match(text)
}

/// Whether a line is a title although it has an `Input:`, as `Puzzle input: day 3` is.
pub(super) fn is_title(text: &str) -> bool {
    line::is_title(text) && !regex!(r":\W*\d").is_match(text)
}

/// Whether a line under `Input:` describes the input, and so has no row.
pub(super) fn is_sentence(text: &str) -> bool {
    words::count_words(text) >= 4 && line::is_title(text)
}
