//! Fast paths for the commonest lines. Each gives what the general path would, or else nothing.
//!
//! They get the text from the start of a line on, and return where the line's last cell ends.

use super::number;

/// Appends one number.
#[inline]
pub(super) fn lone_number(text: &[u8], numbers: &mut Vec<i64>) -> Option<usize> {
    let (value, length) = number::leading(text)?;
    matches!(text.get(length)?, b'\n' | b'\r').then(|| numbers.push(value))?;
    Some(length)
}

/// Appends numbers that have one space, tab, comma or semicolon between each two.
#[inline]
pub(super) fn plain_line(text: &[u8], numbers: &mut Vec<i64>) -> Option<usize> {
    let (first, mut end) = number::leading(text)?;
    numbers.push(first);
    let separator = *text.get(end)?;
    if !matches!(separator, b' ' | b'\t' | b',' | b';') {
        return Some(end);
    }
    // Commas before groups of three digits could mark thousands, which the general path judges.
    let (mut has_padding, mut has_only_groups) = (false, true);
    while text.get(end) == Some(&separator) {
        let cell = &text[end + 1..];
        let (value, length) = number::leading(cell)?;
        numbers.push(value);
        has_padding |= length == 3 && cell[0] == b'0';
        has_only_groups &= length == 3;
        end += 1 + length;
    }
    (separator != b',' || !has_padding && !has_only_groups).then_some(end)
}
