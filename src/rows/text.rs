//! The lines that hold text and no row: comments, titles, and the headings of a problem statement.

use super::array;
use super::words::{is_word, tokens};

/// Whether a line only draws a rule, such as the `---,---` under a header.
pub(super) fn is_rule(text: &str) -> bool {
    regex!(r"^[-=_*+|:,;\s]*$").is_match(text) && regex!(r"[-=_*]{2}").is_match(text)
}

/// A heading in a pasted problem statement.
#[derive(Eq, PartialEq)]
pub(super) enum Heading {
    /// It has this length, and rows follow it.
    Input(usize),
    Example,
    /// Such as `Output:`, after which there are no rows.
    Other,
}

/// The heading that a line starts with, such as `Example 2:` or `**Output:**`.
pub(super) fn heading(text: &str) -> Option<Heading> {
    let heading = regex!(
        r"(?i)^(?:##+|[-*>\s])*((sample|expected|example) )?(input|output|example|explanation|constraints)"
        r" *#?\d{0,2}\**\s*(:\**\s*|$)"
    );
    let found = heading.captures(text)?;
    Some(match found[3].to_ascii_lowercase().as_str() {
        "input" => Heading::Input(found[0].len()),
        "example" => Heading::Example,
        _ => Heading::Other,
    })
}

/// Whether a line has a list of numbers in brackets, or is an expression that goes on below.
pub(super) fn is_expression(text: &str) -> bool {
    let pattern = regex!(r"[\[({]\s*(-?\d\w*\s*[,; ]\s*(-?\d|$)|[\[({]|$|# |//)|[^=][=+]\s*$");
    text.contains(['[', '{', '(', '=', '+']) && pattern.is_match(text)
}

/// Whether a line has code that a row could come from, which must not be skipped as text.
pub(super) fn is_code(text: &str) -> bool {
    let assignment = regex!(r"^\s*\w[\w\s.:<>\[\]&*]*[-+*/|]?=");
    let is_assignment =
        text.contains('=') && !text.starts_with("sep=") && assignment.is_match(text);
    is_assignment || is_expression(text) || array::start(text.trim_start()).is_some()
}

/// Whether a line gives a name to one number, as `n = 4` does.
pub(super) fn is_scalar(text: &str) -> bool {
    text.contains('=') && regex!(r"^\s*[\w ]+=\s*-?\d+\s*[;,]?\s*$").is_match(text)
}

/// The length of the `name =` that a plain line starts with, or 0.
pub(super) fn name_length(text: &str) -> usize {
    let name = |text| regex!(r"^\w+( \w+)?(\[\])?\s*=\s*").find(text);
    let named = Some(text).filter(|it| it.starts_with(char::is_alphabetic));
    named.and_then(name).map_or(0, |it| it.end())
}

/// Whether a line is a title. `Rows for 2026` is, but `x 5 2`, `1x 5` and `n/a` are bad rows.
pub(super) fn is_title(text: &str) -> bool {
    let words = Vec::from_iter(tokens(text).map(is_word));
    let word_count = words.iter().filter(|&&it| it).count();
    let has_run = |length: usize| words.windows(length).any(|run| !run.contains(&true));
    // A sentence may have two numbers together, as a date or a range has.
    let has_row = has_run(3) || has_run(2) && word_count <= 2;
    let may_be_mistyped = tokens(text)
        .next()
        .is_some_and(|it| it.starts_with(char::is_numeric))
        && (words.len() == 1 || words.contains(&false));
    words.first() == Some(&true)
        && 2 * word_count >= words.len()
        && !has_row
        && !may_be_mistyped
        && !is_code(text)
}
