//! The lines that hold text and no row: comments, titles, and the headings of a problem statement.

use std::iter;

use crate::rows::lexer::cursor::LineCursor;
use crate::rows::lexer::token::{Bracket, Kind, TextToken};

/// What spreadsheets and people write for a number that they lack, in lower case.
const PLACEHOLDERS: [&str; 8] = ["-", "?", "na", "n/a", "#na", "#n/a", "null", "none"];

/// A heading in a pasted problem statement.
#[derive(Clone, Copy)]
pub(super) struct Heading {
    /// Whether it is `Example:` or `Input:`, and not `Output:`, `Explanation:` or `Constraints:`.
    pub(super) leads_to_input: bool,
    /// Whether nothing follows it on its line.
    pub(super) is_alone: bool,
}

/// Whether a line is a comment, or the fence of a block of code in Markdown.
pub(super) fn is_comment(mut line: LineCursor<'_>) -> bool {
    line.eat_while(Kind::is_blank);
    line.is_at_comment() || line.first().bytes.starts_with(b"```")
}

/// The heading that a line starts with, such as `Example 2:` or `**Output:**`.
pub(super) fn heading(mut line: LineCursor<'_>) -> Option<Heading> {
    skip_until(&mut line, |token| has(token, char::is_alphanumeric));
    if line.first().is("Sample") || line.first().is("Expected") {
        line.bump();
        line.eat_while(Kind::is_blank);
    }
    let word = line.bump().text();
    let name = word.trim_start_matches(|first: char| !first.is_alphanumeric());
    let name = name.trim_end_matches(|last: char| !last.is_alphabetic());
    let leads_to_input = match name {
        "Example" | "Input" => true,
        "Output" | "Explanation" | "Constraints" => false,
        _ => return None,
    };
    skip_until(&mut line, |token| {
        token.is(":") || has(token, char::is_alphabetic)
    });
    if !line.bump().is(":") {
        return None;
    }
    skip_until(&mut line, |token| has(token, char::is_alphanumeric));
    let is_alone = line.is_at_line_end();
    // What follows `Input:` on its own line is the input itself.
    (name != "Input" || is_alone).then_some(Heading {
        leads_to_input,
        is_alone,
    })
}

/// Whether a line starts with `Input`, as an example's row does.
pub(super) fn is_input(line: LineCursor<'_>) -> bool {
    let first_word = cells(line).find(|cell| !cell.is("Sample"));
    first_word.is_some_and(|word| word.bytes.starts_with(b"Input"))
}

/// Whether a line has no letter and no digit, as the rule under a table's header has none.
pub(super) fn is_rule(mut line: LineCursor<'_>) -> bool {
    skip_until(&mut line, |token| has(token, char::is_alphanumeric));
    line.is_at_line_end()
}

/// Whether a line is a title. `Rows for 2026` is, but `x 5 2`, `1x 5` and `n/a` are bad rows.
pub(super) fn is_title(line: LineCursor<'_>) -> bool {
    let mut cells = cells(line);
    let Some(first) = cells.next().filter(|&cell| is_word(cell)) else {
        return false;
    };
    let mut words = 1;
    let mut numbers = 0;
    let mut run = 0;
    let mut has_pair = false;
    for cell in cells {
        if cell.kind.is_number() {
            numbers += 1;
            run += 1;
        } else {
            words += 1;
            run = 0;
        }
        if run == 3 {
            return false;
        }
        has_pair |= run == 2;
    }
    // A sentence may have two numbers together, as a date or a range has.
    let is_sentence = words > 2;
    // A row of a Markdown table starts with a bar.
    let starts_like_row = first
        .text()
        .starts_with(|first: char| first.is_numeric() || matches!(first, '-' | '|'));
    let may_be_mistyped_row = starts_like_row && numbers > 0;
    numbers <= words && (is_sentence || !has_pair) && !may_be_mistyped_row
}

/// How many columns a line has, if delimiters divide them.
pub(super) fn width(mut line: LineCursor<'_>) -> usize {
    let mut columns = 1;
    while !line.is_at_line_end() {
        columns += usize::from(line.bump().kind.is_delimiter());
    }
    columns
}

/// The cells of a line, whatever divides them.
pub(super) fn cells(mut line: LineCursor<'_>) -> impl Iterator<Item = TextToken<'_>> {
    let divides = |kind: Kind| match kind {
        Kind::Open(bracket) | Kind::Close(bracket) => bracket != Bracket::Round,
        _ => kind.is_gap(),
    };
    iter::from_fn(move || {
        line.eat_while(divides);
        (!line.is_at_line_end()).then(|| line.cell(divides))
    })
}

/// Whether a cell is a word, and not a number or something that stands for one.
pub(super) fn is_word(cell: TextToken<'_>) -> bool {
    let text = cell.text().to_ascii_lowercase();
    // Such as `#DIV/0!` and `#NAME?`.
    let is_spreadsheet_error = text.starts_with('#') && text.ends_with(['!', '?']);
    // Parsing finds `NaN` and `inf` too.
    let stands_for_number = PLACEHOLDERS.contains(&text.as_str())
        || is_spreadsheet_error
        || text.parse::<f64>().is_ok();
    let has_only_digits = has(cell, char::is_numeric) && !has(cell, char::is_alphabetic);
    !cell.kind.is_number() && !stands_for_number && !has_only_digits
}

fn has(token: TextToken<'_>, test: fn(char) -> bool) -> bool {
    token.text().contains(test)
}

fn skip_until(line: &mut LineCursor<'_>, test: impl Fn(TextToken<'_>) -> bool) {
    while !line.is_at_line_end() && !test(line.first()) {
        line.bump();
    }
}
