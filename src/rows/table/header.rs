//! Telling a table's header from the titles above the data.

use super::columns::{self, Columns, is_label, is_list};
use super::record::{SPACES, Splitter, delimiter_of, without_comment};
use crate::rows::{array, text, words};

/// A line of text above the data, which may be a title or the header.
pub(in crate::rows) struct Header {
    pub(in crate::rows) line: u64,
    /// The line that is directly below it, and below any rule under it.
    pub(in crate::rows) line_below: u64,
    pub(super) text: String,
    /// Its cells, in lower case.
    pub(super) headings: Vec<String>,
    pub(super) delimiter: u8,
    words: usize,
    counts_up: bool,
}

impl Header {
    pub(in crate::rows) fn new(line: u64, text: &str) -> Self {
        let text = without_comment(text);
        let delimiter = delimiter_of(text);
        let mut lower = text.to_lowercase();
        let words = words::count_words(text);
        // `Coin 1 Coin 2` has two headings.
        let has_counts = |it| regex!(r"[a-z] [01] +[a-z]+ [12]\b").is_match(it);
        if delimiter == SPACES && words > 1 && has_counts(&lower) {
            lower = regex!(r"([a-z]) (\d)").replace_all(&lower, "$1$2").into();
        }
        let mut splitter = Splitter::new(delimiter);
        let cells = splitter.split(&lower);
        let cells = cells.unwrap_or_else(|_| lower.split(char::from(delimiter)).collect());
        let headings = Vec::from_iter(cells.into_iter().map(String::from));
        Self {
            line,
            line_below: line + text.lines().count() as u64,
            text: text.into(),
            counts_up: words > 0 && !columns::series_starts(&headings).is_empty(),
            headings,
            delimiter,
            words,
        }
    }

    /// Whether it is text, and not the first line of data under the lines `above`.
    pub(in crate::rows) fn is_text(&self, above: &[Self], columns: Option<&Columns>) -> bool {
        let numbers = self.headings.iter().filter(|it| words::is_numeric(it));
        let has_number = numbers.clone().next().is_some();
        let is_under = |it: &Self| match self.text.as_bytes().contains(&it.delimiter) {
            true if it.shows_row() && !self.shows_row() => true,
            is_shared => is_shared && has_number && it.headings.len() == self.headings.len(),
        };
        // A number directly under the heading of a column is one of its cells.
        let is_column =
            |it: &Self| it.line_below == self.line && it.headings.len() == 1 && it.shows_row();
        let is_code = text::is_code(&self.text) && (has_number || !self.counts_up);
        if is_code
            || has_number && !self.is_delimited() && above.last().is_some_and(is_column)
            || last_delimited(above).is_some_and(is_under)
        {
            return false;
        }
        // pandas heads its columns `0,1,2`.
        let is_numbered = has_number
            && (0..)
                .zip(numbers)
                .all(|(n, it): (u32, _)| *it == n.to_string());
        let first = self.headings.iter().find(|it| !it.is_empty());
        match columns {
            _ if is_numbered && (self.starts_with_label() || self.counts_up) => true,
            Some(it) if is_numbered => it.places(&self.headings, self.headings.len()).is_ok(),
            _ if !self.is_delimited() => {
                text::is_title(&self.text) || self.starts_with_label() && self.counts_up
            }
            Some(it) if has_number && !it.has_heading() => self.counts_up,
            _ => {
                first.is_some_and(|it| words::is_word(it))
                    || self.counts_up
                    || 2 * self.words > self.headings.len()
            }
        }
    }

    /// Whether it has columns, even among rows.
    pub(in crate::rows) fn is_clearly_header(&self) -> bool {
        let has_number = self.headings.iter().any(|it| words::is_numeric(it));
        text::is_title(&self.text) && (self.is_delimited() && !has_number || self.counts_up)
    }

    /// Whether it is the header of `row`, although it is in a comment, as NumPy writes one.
    pub(in crate::rows) fn heads_from_comment(&self, row: &Self) -> bool {
        let has_columns = self.counts_up || self.starts_with_label() && self.words > 1;
        has_columns && self.headings.len() == row.headings.len()
    }

    pub(super) fn shows_row(&self) -> bool {
        self.counts_up || self.headings.iter().any(|it| is_list(it))
    }

    fn filled(&self) -> usize {
        self.headings.iter().filter(|it| !it.is_empty()).count()
    }

    fn starts_with_label(&self) -> bool {
        self.headings.first().is_some_and(|it| is_label(it))
    }

    /// A title in a spreadsheet has delimiters too, but it fills only one cell.
    fn is_delimited(&self) -> bool {
        let is_indexed = self.starts_with_label() && self.headings.len() == 2;
        self.delimiter != SPACES && (self.filled() > 1 || is_indexed)
    }

    /// Whether words that only spaces divide are the header of `row`, and not a title.
    fn heads_spaced(&self, row: &Self, has_columns: bool) -> bool {
        let (width, rows_width) = (self.headings.len(), row.filled());
        let has = |test: fn(&str) -> bool| self.headings.iter().any(|it| test(it));
        let is_answer = |it: &str| matches!(it, "expected" | "answer" | "best" | "margin");
        // pandas and R print an index, which has no heading. They indent or quote the header.
        let has_index = width + 1 == rows_width && self.text.starts_with([' ', '"']);
        let is_next = self.line_below == row.line && row.delimiter == SPACES;
        match width {
            1 => rows_width == 1 && (has_columns || has(is_list) && row.text.starts_with('"')),
            _ if has(str::is_empty) => false,
            _ if self.counts_up || has(is_list) && (has(is_label) || has(is_answer)) => true,
            _ => width == rows_width && (is_next || has(is_label)) || has_index && is_next,
        }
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
    let is_array = !row.text.starts_with('"') && array::start(row.text.trim_start()).is_some();
    let is_prose = row.words > 5 && row.text.ends_with('.');
    if !has_columns
        && (is_array && shared.is_none_or(|it| it == b',')
            || is_prose && !delimited.is_some_and(Header::shows_row))
    {
        return (delimiter, None);
    }
    let is_needed = |it: &&Header| delimiter != SPACES || has_columns || !text::is_title(&it.text);
    let spaced = above.last().filter(|it| it.heads_spaced(row, has_columns));
    (delimiter, delimited.filter(is_needed).or(spaced))
}
