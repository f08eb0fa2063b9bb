//! Parsing words as whole numbers.

/// The suffixes that source code puts on a whole number.
const TYPE_SUFFIXES: [&str; 7] = ["i32", "i64", "u32", "u64", "usize", "LL", "L"];

/// Reads the digits that `text` starts with, after any minus sign, if they are too few to overflow.
/// It returns their value and their length.
#[inline]
pub(super) fn leading(text: &[u8]) -> Option<(i64, usize)> {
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

/// Reads a number in plain digits, or as spreadsheets (`5.0`) and typeset pages (`−5`) write it. In
/// source code, `1_000`, `5L` and `5i64` are numbers too.
pub(super) fn parse(cell: &str, is_code: bool) -> Result<i64, String> {
    if let Some((value, _)) = leading(cell.as_bytes()).filter(|it| it.1 == cell.len()) {
        return Ok(value);
    }
    let mut word = cell.replace('−', "-");
    // Three zeros after a point may be a group of thousands, so they are not taken off.
    let mut suffixes = vec![".0", ".00"];
    if is_code && !word.trim_start_matches('-').starts_with('_') {
        word = word.replace('_', "");
        suffixes.extend(TYPE_SUFFIXES);
    }
    let digits = suffixes.iter().find_map(|suffix| word.strip_suffix(suffix));
    let problem = match digits.unwrap_or(&word).parse() {
        Ok(value) => return Ok(value),
        Err(_) if regex!(r"^[-+]?\d+$").is_match(&word) => {
            "is too large; the limit for the sum of magnitudes is 2^61"
        }
        Err(_) if cell.contains(char::is_numeric) => "is not a whole number in plain digits",
        Err(_) => "is not a number",
    };
    Err(format!("{} {problem}", excerpt(cell)))
}

/// A cell without the quotes around it, if it has them.
pub(super) fn unquoted(cell: &str) -> &str {
    let inner = cell.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    inner.unwrap_or(cell)
}

/// The start of `text`, in quotes.
pub(super) fn excerpt(text: &str) -> String {
    match text.char_indices().nth(30) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
