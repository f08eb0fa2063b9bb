//! What a line is, as far as its own text shows.

use super::array;
use super::words::{is_comment, is_separator, is_word, tokens};

#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Kind {
    /// It has nothing but separators and quotes.
    Blank,
    /// A comment, or the fence of a Markdown code block.
    Comment,
    /// `""`, which is how a single column has an empty cell.
    EmptyCell,
    /// Anything else, which is read or refused.
    Content,
}

/// How a line outside a table is read.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Content {
    /// An array or an object, whose opener is this far into the line.
    Array(usize),
    /// A name, `=` and one number, which is this far into the line.
    NamedNumber(usize),
    /// A name, `=` and other text, which starts this far into the line.
    Named(usize),
    Plain,
}

/// `is_cut` says that the line goes on after `text`.
pub(super) fn kind(text: &str, is_cut: bool) -> Kind {
    let text = text.trim();
    if is_comment(text) || text.starts_with("```") {
        Kind::Comment
    } else if text == "\"\"" {
        Kind::EmptyCell
    } else if !is_cut && text.chars().all(|it| is_separator(it) || it == '"') {
        Kind::Blank
    } else {
        Kind::Content
    }
}

pub(super) fn content(text: &str) -> Content {
    let trimmed = text.trim_start();
    let indent = text.len() - trimmed.len();
    if let Some(start) = array::start(trimmed) {
        return Content::Array(indent + start);
    }
    let name = Some(trimmed).filter(|it| it.starts_with(char::is_alphabetic));
    let name = name.and_then(|it| regex!(r"^\w+( \w+)?(\[\])?\s*=\s*").find(it));
    let start = name.map(|it| indent + it.end());
    if text.contains('=') && regex!(r"^\s*[\w ]+=\s*-?\d+\s*[;,]?\s*$").is_match(text) {
        return Content::NamedNumber(start.unwrap_or(0));
    }
    start.map_or(Content::Plain, Content::Named)
}

/// Whether a line only draws a rule, such as the `---,---` under a header.
pub(super) fn is_rule(text: &str) -> bool {
    regex!(r"^[-=_*+|:,;\s]*$").is_match(text) && regex!(r"[-=_*]{2}").is_match(text)
}

/// Whether a line has code that a row could come from, which must not be skipped as text.
pub(super) fn is_code(text: &str) -> bool {
    let assignment = regex!(r"^\s*\w[\w\s.:<>\[\]&*]*[-+*/|]?=");
    let is_assignment =
        text.contains('=') && !text.starts_with("sep=") && assignment.is_match(text);
    is_assignment || array::is_expression(text) || array::start(text.trim_start()).is_some()
}

/// Whether a line could be a title. `Rows for 2026` could, but `x 5 2`, `1x 5` and `n/a` are bad rows.
pub(super) fn is_title(text: &str) -> bool {
    let Some(first) = tokens(text).next().filter(|it| is_word(it)) else {
        return false;
    };
    let words = Vec::from_iter(tokens(text).map(is_word));
    let word_count = words.iter().filter(|&&it| it).count();
    let has_run = |length: usize| words.windows(length).any(|run| !run.contains(&true));
    // A sentence may have two numbers together, as a date or a range has.
    let has_row = has_run(3) || has_run(2) && word_count <= 2;
    let may_be_mistyped =
        first.starts_with(char::is_numeric) && (words.len() == 1 || words.contains(&false));
    2 * word_count >= words.len() && !has_row && !may_be_mistyped && !is_code(text)
}
