//! What the characters and words of a line are.

pub(super) fn is_separator(character: char) -> bool {
    matches!(character, ',' | ';' | '|') || character.is_whitespace()
}

/// Whether a comment starts here. `#N/A` is a cell, so a `#` needs a space after it.
pub(super) fn is_comment(text: &str) -> bool {
    let is_hash = matches!(
        text.trim_start_matches('#').bytes().next(),
        None | Some(b' ')
    );
    text.starts_with("//") || text.starts_with('#') && is_hash
}

/// A line up to any comment.
pub(super) fn before_comment(text: &str) -> &str {
    let starts = ["# ", "//"].map(|it| text.find(it).unwrap_or(text.len()));
    &text[..starts[0].min(starts[1])]
}

/// The parts of a line that have a letter or a digit, whatever divides them.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split(|it: char| is_separator(it) || it == '"');
    parts.filter(|part| part.contains(char::is_alphanumeric))
}

pub(super) fn count_words(text: &str) -> usize {
    tokens(text).filter(|token| is_word(token)).count()
}

/// Whether a token is a word, and not a number or what a spreadsheet writes in place of one.
pub(super) fn is_word(token: &str) -> bool {
    let is_placeholder = || regex!(r"(?i)^(#?n/?a|null|none|#\S+[!?])$").is_match(token);
    // Parsing finds `NaN`, `inf` and `1e3` too.
    token.contains(char::is_alphabetic) && !is_placeholder() && token.parse::<f64>().is_err()
}

/// Whether a cell has digits and no word, as a number or a list of them has.
pub(super) fn is_numeric(cell: &str) -> bool {
    cell.contains(char::is_numeric) && count_words(cell) == 0
}

/// Whether a cell is how R, pandas or NumPy writes an empty one.
pub(super) fn is_missing_value(cell: &str) -> bool {
    matches!(cell, "NA" | "NaN" | "nan")
}

/// Whether this is one of the names that people give to a whole row.
pub(super) fn is_list_name(name: &str) -> bool {
    const NAMES: [&str; 6] = ["nums", "piles", "coins", "arr", "row", "values"];
    NAMES.iter().any(|it| it.eq_ignore_ascii_case(name))
}
