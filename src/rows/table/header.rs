//! Telling a table's header from the titles above the data.

use super::columns::{self, Columns, is_label, is_list};
use super::record::{SPACES, Splitter, delimiter_of, without_comment};
use crate::rows::{array, text};

/// A line of text above the data, which may be a title or the header.
pub(in crate::rows) struct Header {
    pub(in crate::rows) line: u64,
    /// The line that is directly below it, and below any rule under it.
    pub(in crate::rows) line_below: u64,
    pub(super) text: String,
    /// Its cells, in lower case.
    pub(super) headings: Vec<String>,
    pub(super) delimiter: u8,
}

impl Header {
    pub(in crate::rows) fn new(line: u64, text: &str) -> Self {
        let text = without_comment(text);
        let delimiter = delimiter_of(text);
        let mut lower = text.to_lowercase();
        // `Coin 1 Coin 2` has two headings.
        if delimiter == SPACES
            && lower.contains(char::is_alphabetic)
            && regex!(r"[a-z] [01] +[a-z]+ [12]\b").is_match(&lower)
        {
            lower = regex!(r"([a-z]) (\d)").replace_all(&lower, "$1$2").into();
        }
        let mut splitter = Splitter::new(delimiter);
        let cells = splitter.split(&lower);
        let cells = cells.unwrap_or_else(|_| lower.split(char::from(delimiter)).collect());
        Self {
            line,
            line_below: line + text.lines().count() as u64,
            text: text.into(),
            headings: cells.into_iter().map(Into::into).collect(),
            delimiter,
        }
    }

    /// Whether it is text, and not the first line of data under the lines `above`.
    pub(in crate::rows) fn is_text(&self, above: &[Self], columns: Option<&Columns>) -> bool {
        let is_numeric =
            |it: &&String| it.contains(char::is_numeric) && !it.contains(char::is_alphabetic);
        let numbers = self.headings.iter().filter(is_numeric);
        let has_number = numbers.clone().next().is_some();
        let is_under = |it: &Self| it.counts_up() || it.headings.len() == self.headings.len();
        let is_code = text::is_code(&self.text) && (has_number || !self.counts_up());
        if is_code || has_number && last_delimited(above).is_some_and(is_under) {
            return false;
        }
        // pandas heads its columns `0,1,2`.
        let is_numbered = has_number
            && numbers
                .zip(0..)
                .all(|(it, n): (_, u32)| *it == n.to_string());
        let words = text::count_words(&self.text);
        match columns {
            Some(it) if is_numbered => it.places(&self.headings, self.headings.len()).is_ok(),
            Some(it) if has_number && self.is_delimited() && !it.has_heading() => false,
            _ if self.is_delimited() => {
                let first = self.headings.iter().find(|it| !it.is_empty());
                first.is_some_and(|it| text::is_word(it))
                    || words > 0 && (self.counts_up() || 2 * words > self.headings.len())
                    || is_numbered && self.starts_with_label()
            }
            _ => text::is_title(&self.text) || self.starts_with_label() && self.counts_up(),
        }
    }

    /// Whether it has columns, wherever it stands: among rows, or in a comment as NumPy writes it.
    pub(in crate::rows) fn is_clearly_header(&self) -> bool {
        let has_columns = self.is_delimited() || self.starts_with_label();
        let shows_row = self.counts_up() || self.headings.iter().any(|it| is_list(it));
        has_columns && shows_row && text::is_title(&self.text)
    }

    fn starts_with_label(&self) -> bool {
        self.headings.first().is_some_and(|it| is_label(it))
    }

    /// A title in a spreadsheet has delimiters too, but it fills only the first cell.
    fn is_delimited(&self) -> bool {
        let has_later_cell = self.headings.iter().skip(1).any(|it| !it.is_empty());
        self.delimiter != SPACES && (has_later_cell || self.starts_with_label())
    }

    fn counts_up(&self) -> bool {
        !columns::series_starts(&self.headings).is_empty()
    }
}

fn last_delimited(above: &[Header]) -> Option<&Header> {
    above.iter().rfind(|it| it.is_delimited())
}

/// The delimiter of the first line of data, and which of the lines `above` it is its header.
pub(super) fn choose<'a>(
    above: &'a [Header],
    row: &Header,
    has_columns: bool,
) -> (u8, Option<&'a Header>) {
    let delimited = last_delimited(above);
    let shared = delimited.map(|it| it.delimiter);
    let shared = shared.filter(|it| row.text.as_bytes().contains(it));
    let delimiter = shared.unwrap_or(row.delimiter);
    let is_array =
        array::start(row.text.trim_start()).is_some() && shared.is_none_or(|it| it == b',');
    let is_needed = |it: &&Header| delimiter != SPACES || has_columns || !text::is_title(&it.text);
    let is_answer = |it: &str| matches!(it, "expected" | "answer" | "best" | "winner" | "margin");
    let is_spaced_header = |it: &&Header| match &it.headings[..] {
        [only] => {
            row.headings.len() == 1 && (has_columns || is_list(only) && row.text.starts_with('"'))
        }
        [one, other] if is_list(one) && is_answer(other) || is_label(one) && is_list(other) => true,
        all if all.len() == row.headings.len()
            && delimiter == SPACES
            && !all.contains(&String::new()) =>
        {
            it.line_below == row.line || all.iter().any(|it| is_label(it)) || it.counts_up()
        }
        _ => it.counts_up(),
    };
    let header = delimited
        .filter(is_needed)
        .or(above.last().filter(is_spaced_header));
    (delimiter, header.filter(|_| has_columns || !is_array))
}
