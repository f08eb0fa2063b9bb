//! What one cell says.

use std::num::{IntErrorKind, ParseIntError};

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
        let whole = cell.strip_suffix(".0").or(cell.strip_suffix(".00"));
        whole
            .unwrap_or(cell)
            .replace('−', "-")
            .parse()
            .map_err(explain)
    })
}

/// A whole number, also as source code writes it: `1_000`, `5L` or `5i64`.
pub(super) fn literal(cell: &str) -> Result<i64, String> {
    number(cell).or_else(|problem| {
        let suffixes = ["i32", "i64", "u32", "u64", "usize", "LL", "L", ""];
        let digits = suffixes.iter().find_map(|suffix| cell.strip_suffix(suffix));
        digits
            .unwrap_or(cell)
            .replace('_', "")
            .parse()
            .map_err(|_| problem)
    })
}

/// The start of `text`, in quotes.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(30) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
