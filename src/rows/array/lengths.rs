//! The lengths that an array's type declares. C and Go fill a short array with zeros, so where the
//! count differs, the numbers that are written are not the row.

use std::cmp::Ordering;

#[derive(Default)]
pub(super) struct Lengths {
    /// How many numbers each row has.
    row: Option<usize>,
    /// How many rows there are.
    rows: Option<usize>,
}

impl Lengths {
    /// The lengths in an array's first opener, such as `[4]int{`, or else in its declaration.
    pub(super) fn declared(declaration: &str, opener: &str) -> Self {
        let has_digit = |code: &&str| code.contains(|it: char| it.is_ascii_digit());
        let codes = [opener, declaration].into_iter().filter(has_digit);
        let mut found = codes.map(|code| dimensions(code, opener.ends_with('{')));
        let found = found.find(|it| it.iter().any(Option::is_some));
        let Some((&row, outer)) = found.as_deref().and_then(<[_]>::split_first) else {
            return Self::default();
        };
        let product = outer.iter().copied().reduce(|a, b| a?.checked_mul(b?));
        Self {
            row,
            rows: product.flatten(),
        }
    }

    pub(super) fn check_row(&self, numbers: usize) -> Result<(), String> {
        check(self.row, numbers, "numbers")
    }

    pub(super) fn check_rows(&self, rows: usize) -> Result<(), String> {
        check(self.rows, rows, "rows")
    }
}

fn check(declared: Option<usize>, found: usize, what: &str) -> Result<(), String> {
    let Some(declared) = declared else {
        return Ok(());
    };
    let remedy = match found.cmp(&declared) {
        Ordering::Equal => return Ok(()),
        Ordering::Less => "write them all, or correct the length",
        Ordering::Greater => "correct the length",
    };
    Err(format!(
        "the array is declared to have {declared} {what}, but has {found}; {remedy}"
    ))
}

/// The dimensions of a type, with the innermost first. One that is not a number is `None`.
fn dimensions(code: &str, has_braces: bool) -> Vec<Option<usize>> {
    // `[i64; 3]` and `array<int, 3>`, and the types that have no fixed length.
    let in_type = regex!(r"[;,]\s*(\w+)\s*[\]>]|(?i:vec|vector|list)<[\w ]+>|&\[\w+\]");
    // `a[2][3]` and `[2][3]int`. Before anything but a brace, `a[2]` is an index.
    let in_brackets = regex!(r"\[\s*([\w.]*)\s*\]");
    let length = |found: regex_lite::Captures<'_>| found.get(1)?.as_str().parse().ok();
    let mut dimensions = Vec::from_iter(in_type.captures_iter(code).map(length));
    if has_braces {
        let outermost_first = Vec::from_iter(in_brackets.captures_iter(code).map(length));
        dimensions.extend(outermost_first.into_iter().rev());
    }
    dimensions
}
