//! Parsing words as whole numbers.

/// The suffixes that source code puts on a whole number.
const TYPE_SUFFIXES: [&str; 7] = ["i32", "i64", "u32", "u64", "usize", "LL", "L"];

/// From here on, a 64-bit float cannot hold every whole number.
pub(super) const FLOAT_LIMIT: u64 = 1 << 53;

/// Reads the digits that `text` starts with, after any minus sign, if they are too few to overflow.
/// It returns their value and their length.
#[inline]
pub(super) fn leading(text: &[u8]) -> Option<(i64, usize)> {
    match text.first_chunk().and_then(leading_of_eight) {
        Some((value, 8)) => leading_one_by_one(text, value, 8),
        Some(found) => Some(found),
        None => leading_one_by_one(text, 0, 0),
    }
}

/// Reads up to eight digits as one word, with no branch on how many there are.
#[inline]
fn leading_of_eight(text: &[u8; 8]) -> Option<(i64, usize)> {
    const ONES: u64 = 0x0101_0101_0101_0101;
    // Each digit becomes its value. Any other byte is then above 9, and adding 6 shows that.
    let bytes = u64::from_le_bytes(*text) ^ (u64::from(b'0') * ONES);
    let others = (bytes | bytes.wrapping_add(6 * ONES)) & (0xf0 * ONES);
    let length = others.trailing_zeros() / 8;
    if length == 0 {
        return None;
    }
    // With zeros in front there are eight digits. Neighbours are joined in twos, fours and eights.
    let digits = bytes << (64 - 8 * length);
    let twos = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    let value = fours.wrapping_mul(10_000 << 32 | 1) >> 32;
    Some((value.cast_signed(), length as usize))
}

/// Reads on after `known` digits, which have `value`.
#[inline]
fn leading_one_by_one(text: &[u8], mut value: i64, known: usize) -> Option<(i64, usize)> {
    const MAX_DIGITS: usize = 18;
    let start = usize::from(text.first() == Some(&b'-'));
    let mut end = start + known;
    while let Some(digit @ b'0'..=b'9') = text.get(end) {
        value = value.wrapping_mul(10).wrapping_add((digit - b'0').into());
        end += 1;
    }
    if !(1..=MAX_DIGITS).contains(&(end - start)) {
        return None;
    }
    Some((if start == 1 { -value } else { value }, end))
}

/// Reads a number in plain digits, or as programs (`5.0`) and typeset pages (`−5`) write it.
pub(super) fn parse(cell: &str) -> Result<i64, String> {
    match leading(cell.as_bytes()) {
        Some((value, length)) if length == cell.len() => Ok(value),
        _ => parse_word(&cell.replace('−', "-")).map_err(|problem| about(cell, problem)),
    }
}

/// Like [`parse`], for source code. There `1_000`, `5L`, `5i64` and `np.int64(5)` are numbers too.
pub(super) fn parse_code(cell: &str) -> Result<i64, String> {
    let mut word = numpy_scalar(cell)
        .filter(|it| it.length == cell.len())
        .map_or(cell, |it| it.digits)
        .replace('−', "-");
    if !word.trim_start_matches('-').starts_with('_') {
        word = word.replace('_', "");
    }
    let typed = TYPE_SUFFIXES.iter().find_map(|it| word.strip_suffix(it));
    let word = typed.filter(|it| !it.contains('.')).unwrap_or(&word);
    parse_word(word).map_err(|problem| about(cell, problem))
}

/// A number such as `np.int64(5)`, which is how NumPy's numbers are printed in a Python list.
pub(super) struct NumpyScalar<'a> {
    digits: &'a str,
    /// The length of all its text.
    pub(super) length: usize,
}

/// The NumPy number that `text` starts with, if it starts with one.
pub(super) fn numpy_scalar(text: &str) -> Option<NumpyScalar<'_>> {
    let types = ["np.int64(", "np.int32("];
    let inside = types.iter().find_map(|it| text.strip_prefix(it))?;
    let (digits, after) = inside.split_at(leading(inside.as_bytes())?.1);
    let length = text.len() - after.strip_prefix(')')?.len();
    Some(NumpyScalar { digits, length })
}

fn about(cell: &str, problem: &str) -> String {
    format!("{} {problem}", excerpt(cell))
}

fn parse_word(word: &str) -> Result<i64, &'static str> {
    const NOT_WHOLE: &str = "is not a whole number in plain digits";
    let (mantissa, exponent) = match word.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, Some(exponent)),
        None => (word, None),
    };
    let (whole, fraction) = match mantissa.split_once('.') {
        Some((whole, fraction)) => (whole, Some(fraction)),
        None => (mantissa, None),
    };
    let digits = whole.strip_prefix(['-', '+']).unwrap_or(whole);
    let is_digits = |text: &str| text.bytes().all(|it| it.is_ascii_digit());
    if !word.contains(char::is_numeric) {
        return Err("is not a number");
    } else if digits.is_empty() || !is_digits(digits) || !fraction.is_none_or(is_digits) {
        return Err(NOT_WHOLE);
    } else if exponent.is_none() && fraction.is_none() {
        let too_large = "is too large; the limit for the sum of magnitudes is 2^61";
        return word.parse().map_err(|_| too_large);
    }

    let shift: usize = exponent.map_or(Ok(0), str::parse).map_err(|_| NOT_WHOLE)?;
    let Some((shifted, decimals)) = fraction.unwrap_or("").split_at_checked(shift) else {
        return Err(
            "may be rounded, since its last digits are not given; save the numbers in full",
        );
    };
    if fraction.is_none() || decimals.bytes().any(|it| it != b'0') {
        return Err(NOT_WHOLE);
    } else if exponent.is_none() && decimals.len() == 3 && digits.len() <= 3 && digits != "0" {
        return Err("could have its thousands marked, or have three decimals; leave the point out");
    }
    let value = match shifted {
        "" => whole.parse::<i64>(),
        _ => format!("{whole}{shifted}").parse(),
    };
    let exact = value.ok().filter(|it| it.unsigned_abs() < FLOAT_LIMIT);
    exact.ok_or("may be rounded, since it is a float of 2^53 or more; save it as an integer")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_of_digits_is_read_as_they_are_one_by_one() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..200_000 {
            let byte = |_| {
                if rng.u8(..5) > 0 {
                    rng.u8(b'0'..=b'9')
                } else {
                    rng.u8(..)
                }
            };
            let text: [u8; 10] = std::array::from_fn(byte);
            assert_eq!(leading(&text), leading_one_by_one(&text, 0, 0), "{text:?}");
        }
    }
}
