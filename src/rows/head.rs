//! Judging a line by its text: where its row starts, or whether it is a title or a header.

use super::cell::literal;

/// What spreadsheets and people write for a number that they lack.
const PLACEHOLDERS: [&str; 7] = ["-", "?", "na", "n/a", "#n/a", "null", "none"];

fn cells(text: &str) -> impl Iterator<Item = &str> {
    let cells = text.split(|c: char| c.is_whitespace() || ",;\"[]{}\u{feff}".contains(c));
    cells.filter(|cell| !cell.is_empty())
}

/// Whether `text` is two or more numbers and nothing else.
pub(super) fn is_numbers(text: &str) -> bool {
    cells(text).all(|cell| literal(cell).is_ok()) && cells(text).nth(1).is_some()
}

pub(super) fn is_comment(text: &[u8]) -> bool {
    matches!(
        text,
        [b'/', b'/', ..] | [b'#', b' ' | b'\n', ..] | [b'`', b'`', b'`', ..]
    )
}

/// Whether `text` may follow an array without changing it.
pub(super) fn is_trailer(text: &str) -> bool {
    let text = text.replace(".to_vec()", "").replace(".into()", "");
    let rest = text.trim_start_matches(|c: char| c.is_whitespace() || ");,.\"`".contains(c));
    rest.is_empty() || is_comment(rest.as_bytes())
}

/// Where the row starts in a line such as `int[] a = {1, 5};` or `first: 1 5`.
pub(super) fn row_start(line: &str) -> Option<usize> {
    let starts_with_word = cells(line).next().is_none_or(|cell| literal(cell).is_err());
    let array = line
        .match_indices(['[', '{', '('])
        .take(16)
        .find(|&(at, open)| {
            let (before, rest) = (
                line[..at].trim_matches([' ', '\t', '"', ',', ';', '\u{feff}']),
                &line[at + 1..],
            );
            let (inside, after) = rest.split_at(
                rest.find(['[', ']', '{', '}', '(', ')'])
                    .unwrap_or(rest.len()),
            );
            let is_assigned = before.is_empty()
                || before.ends_with(['=', ':', '!', '&'])
                || before.ends_with("Of");
            let is_attached = !line[..at].ends_with(' ') || open == "{" || before.ends_with(']');
            let is_nested = after.starts_with(['[', '{']) && ["", "vec!"].contains(&inside.trim());
            let is_last = is_trailer(after.get(1..).unwrap_or_default());
            let has_cells = inside.trim().is_empty() || inside.contains(char::is_numeric);
            let is_array = match open {
                // Accountants write -5 as (5).
                "(" if !inside.contains(',') && !before.ends_with("Of") => false,
                "{" if inside.trim_start().starts_with('"') => is_assigned,
                _ if is_numbers(inside) || is_nested => is_assigned || is_attached,
                _ => (is_assigned || open == "{") && is_last && has_cells,
            };
            is_array && (before.is_empty() || starts_with_word)
        });
    let label = line.rfind(['=', ':']).map(|at| at + 1);
    let labelled = label.filter(|&at| starts_with_word && is_numbers(&line[at..]));
    array.map(|(at, _)| at).or(labelled)
}

/// Whether a line is a title. `Rows for 2026` is, but `x 5 2`, `1x 5` and `n/a` are rows with a slip.
pub(super) fn is_title(line: &str) -> bool {
    let first = cells(line).next().unwrap_or("0");
    let is_text = first.contains(char::is_alphabetic) || !first.contains(char::is_numeric);
    let stands_for_number = first.parse::<f64>().is_ok()
        || PLACEHOLDERS.contains(&first.to_lowercase().as_str())
        || first.starts_with('#') && first.ends_with(['!', '?']);
    let is_number: Vec<bool> = cells(line).map(|cell| literal(cell).is_ok()).collect();
    let numbers = is_number.iter().filter(|&&is| is).count();
    let words = is_number.len() - numbers;
    // A sentence may have two numbers together, as a date or a range has.
    let holds_row = is_number
        .windows(if words > 2 { 3 } else { 2 })
        .any(|run| !run.contains(&false));
    let most_numbers = if first.starts_with(|c: char| c.is_numeric() || c == '-') {
        0
    } else {
        words
    };
    is_text && !stands_for_number && numbers <= most_numbers && !holds_row
}

/// Whether a header has an `id` column after the data has begun, where it would be played.
pub(super) fn has_late_id(header: &str) -> bool {
    let names = header.split([',', ';', '\t']).map(column_name);
    names
        .skip_while(|name| is_label(name))
        .any(|name| name == "id" || name == "index")
}

fn column_name(cell: &str) -> String {
    cell.trim().trim_matches('"').to_lowercase()
}

fn is_label(name: &str) -> bool {
    ["", "id", "index", "unnamed: 0"].contains(&name)
}

/// The columns at the left of a table that name its rows and are not part of them.
#[derive(Clone, Copy, Default)]
pub(super) struct Labels {
    pub(super) count: usize,
    /// Which of them is headed `id`.
    pub(super) id: Option<usize>,
    separator: char,
}

impl Labels {
    /// The labels that a header announces, if the line is such a header.
    pub(super) fn of(line: &str) -> Option<Self> {
        let separator = [',', ';', '\t'].into_iter().find(|&c| line.contains(c));
        let separator =
            separator.or((line.starts_with("id ") || line.starts_with("index ")).then_some(' '))?;
        let names: Vec<String> = line
            .trim_end()
            .trim_end_matches(separator)
            .split(separator)
            .map(column_name)
            .collect();
        let count = names.iter().take_while(|name| is_label(name)).count();
        // pandas numbers the columns from 0 when they have no names.
        let is_numbered = names[count..]
            .iter()
            .zip(0..)
            .all(|(name, index)| name.parse() == Ok(index));
        let is_header = is_title(line) || is_numbered && (separator != '\t' || names.len() > 2);
        let id = names[..count].iter().position(|name| name == "id");
        (is_header && (1..names.len()).contains(&count)).then_some(Self {
            count,
            id,
            separator,
        })
    }

    /// The length of a line's first cell, with its separator.
    pub(super) fn first_cell(self, line: &[u8]) -> usize {
        let mut is_quoted = false;
        let is_end = |&byte: &u8| {
            is_quoted ^= byte == b'"';
            !is_quoted && char::from(byte) == self.separator
        };
        line.iter()
            .position(is_end)
            .map_or(line.len().saturating_sub(1), |at| at + 1)
    }
}
