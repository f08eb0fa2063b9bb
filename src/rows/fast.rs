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
pub(super) fn plain_line(text: &[u8], numbers: &mut Vec<i64>) -> Option<usize> {
    let (first, end) = number::leading(text)?;
    numbers.push(first);
    let rest = match text.get(end)? {
        &separator @ (b' ' | b'\t' | b';') => {
            append_rest(&text[end..], separator, numbers, |_| {})?
        }
        b',' => {
            // Commas before groups of three digits could mark thousands, which the general path judges.
            let (mut has_padding, mut has_only_groups) = (false, true);
            let rest = append_rest(&text[end..], b',', numbers, |cell| {
                has_padding |= matches!(cell, [b'0', _, _]);
                has_only_groups &= cell.len() == 3;
            });
            rest.filter(|_| !has_padding && !has_only_groups)?
        }
        _ => return Some(end),
    };
    Some(text.len() - rest.len())
}

/// Appends the numbers that each follow `separator`, shows their text to `visit`, and returns the rest.
#[inline(never)]
fn append_rest<'a>(
    mut text: &'a [u8],
    separator: u8,
    numbers: &mut Vec<i64>,
    mut visit: impl FnMut(&[u8]),
) -> Option<&'a [u8]> {
    while let Some(after) = text.strip_prefix(&[separator]) {
        let (value, length) = number::leading(after)?;
        let (cell, rest) = after.split_at(length);
        visit(cell);
        numbers.push(value);
        text = rest;
    }
    Some(text)
}
