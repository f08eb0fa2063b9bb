//! What one cell says.

use std::num::{IntErrorKind, ParseIntError};

/// What spreadsheets and people write for a number that they lack.
const PLACEHOLDERS: [&str; 7] = ["-", "?", "na", "n/a", "#n/a", "null", "none"];

/// A whole number, also as spreadsheets (`5.0`) and typeset pages (`−5`) write it.
pub(super) fn number(cell: &str) -> Result<i64, String> {
    let explain = |error: ParseIntError| {
        let problem = match error.kind() {
            IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
                "is too large; the limit for the sum of magnitudes is 2^61"
            }
            _ if cell.contains(char::is_numeric) => "is not a whole number in plain digits",
            _ => "is not a number",
        };
        format!("{} {problem}", excerpt(cell))
    };
    cell.parse().or_else(|_| {
        // Three zeros after a point may be a group of thousands.
        let whole = cell
            .strip_suffix(".0")
            .or(cell.strip_suffix(".00"))
            .unwrap_or(cell);
        whole.replace('−', "-").parse().map_err(explain)
    })
}

/// Whether a line that starts with `first`, which is not a number, is a title or a header.
///
/// `Rows for 2026` is, but `x 5 2`, `1x 5`, `1.5` and `n/a` are rows with a slip.
pub(super) fn starts_title(first: &str, words: usize, numbers: usize) -> bool {
    let is_text = first.contains(char::is_alphabetic) || !first.contains(char::is_numeric);
    let stands_for_number = first.parse::<f64>().is_ok()
        || PLACEHOLDERS.contains(&first.to_lowercase().as_str())
        || first.starts_with('#') && first.ends_with(['!', '?']);
    if !is_text || stands_for_number {
        false
    } else if first.starts_with(|c: char| c.is_numeric() || c == '-') {
        numbers == 0
    } else {
        numbers <= words || first == "#"
    }
}

/// The start of `text`, in quotes.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(30) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
