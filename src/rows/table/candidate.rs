//! A line near the top of an input, cut into cells so that it can be judged as a header.

use super::heading::{self, Kind, Series, Style};
use super::record::{SPACES, Splitter, delimiter_of, without_comment};
use crate::rows::lines::Lines;
use crate::rows::skipped::MAX_SKIPPED_BYTES;
use crate::rows::{line, words};

/// A title, a header, a comment or the first line of data.
pub(in crate::rows) struct Candidate {
    pub(super) line: u64,
    pub(super) text: String,
    /// Whether the line goes on after that text.
    pub(super) is_cut: bool,
    pub(super) delimiter: u8,
    /// Its cells, in lower case, and the kind that each would be as a heading.
    pub(super) cells: Vec<String>,
    pub(super) kinds: Vec<Kind>,
    pub(super) series: Vec<Series>,
    pub(super) word_count: usize,
}

impl Candidate {
    /// The current line, as far as it is held.
    pub(in crate::rows) fn current(lines: &Lines) -> Self {
        Self {
            is_cut: lines.is_cut,
            ..Self::new(lines.number, lines.rest())
        }
    }

    pub(in crate::rows) fn new(line: u64, text: &str) -> Self {
        // No header is longer than this.
        let text = without_comment(&text[..text.floor_char_boundary(MAX_SKIPPED_BYTES)]);
        let delimiter = delimiter_of(text);
        let word_count = words::count_words(text);
        let mut lower = text.to_lowercase();
        // Some programs write a header as `#id,a,b`.
        if regex!(r"^#[a-z]").is_match(&lower) && words::tokens(text).take(1).all(words::is_word) {
            lower.remove(0);
        }
        // `Coin 1 Coin 2` has two headings.
        let has_counts = |it: &str| regex!(r"[a-z] [01] +[a-z]+ [12]\b").is_match(it);
        if delimiter == SPACES && word_count > 1 && has_counts(&lower) {
            lower = regex!(r"([a-z]) (\d)").replace_all(&lower, "$1$2").into();
        }
        let mut splitter = Splitter::new(delimiter);
        let cells = splitter.split(&lower);
        let cells = cells.unwrap_or_else(|_| lower.split(char::from(delimiter)).collect());
        let kinds = Vec::from_iter((0..).zip(&cells).map(|(at, it)| heading::kind(it, at)));
        Self {
            line,
            text: text.into(),
            is_cut: false,
            delimiter,
            cells: cells.into_iter().map(String::from).collect(),
            series: heading::series(&kinds),
            kinds,
            word_count,
        }
    }

    pub(super) fn width(&self) -> usize {
        self.cells.len()
    }

    /// The cells that are not empty, with their kinds.
    pub(super) fn filled(&self) -> impl Iterator<Item = (&str, Kind)> + Clone {
        let cells = self.cells.iter().map(String::as_str);
        let all = cells.zip(self.kinds.iter().copied());
        all.filter(|(cell, _)| !cell.is_empty())
    }

    pub(super) fn has(&self, kind: Kind) -> bool {
        self.kinds.contains(&kind)
    }

    pub(super) fn has_index(&self) -> bool {
        (0..self.width()).any(|place| heading::is_index(&self.cells[place], place))
    }

    pub(super) fn has_number(&self) -> bool {
        self.cells.iter().any(|it| words::is_numeric(it))
    }

    pub(super) fn has_delimiter_of(&self, other: &Self) -> bool {
        self.text.as_bytes().contains(&other.delimiter)
    }

    /// The delimiter of a table that has this as its first line of data.
    pub(super) fn delimiter_under(&self, header: Option<&Self>) -> u8 {
        // Under `id nums`, the commas of `7 1,5,2` are inside a cell.
        let has_spaces = self.delimiter != b'\t' && self.cells.iter().any(|it| it.contains(' '));
        match header.filter(|it| it.width() > 1) {
            Some(header) if header.delimiter == SPACES && has_spaces => SPACES,
            Some(header) if header.delimiter != SPACES && self.has_delimiter_of(header) => {
                header.delimiter
            }
            _ => self.delimiter,
        }
    }

    /// Whether it is laid out as pandas and R print a line: it ends where the header ends, and its
    /// first cell is to the left of every heading. A heading may have spaces, so counting cannot tell.
    pub(super) fn is_printed_with_index_under(&self, header: &Self) -> bool {
        let end = |it: &Self| it.text.trim_end().chars().count();
        let indent = |it: &Self| it.text.chars().take_while(|&it| it == ' ').count();
        let first_cell = self.text.split_whitespace().next().unwrap_or_default();
        end(self) == end(header) && indent(self) + first_cell.chars().count() < indent(header)
    }

    /// Whether delimiters divide it into columns. A spreadsheet's title has them too, but it fills
    /// only one cell.
    pub(super) fn is_delimited(&self) -> bool {
        let is_indexed = self.width() == 2 && heading::is_index(&self.cells[0], 0);
        self.delimiter != SPACES && (self.filled().count() > 1 || is_indexed)
    }

    /// Whether it has a series that no row could be mistaken for, such as `a,b,c`.
    pub(super) fn has_worded_series(&self) -> bool {
        self.series.iter().any(|it| it.style != Style::Bare)
    }

    /// Whether it is a series of bare numbers with nothing else but known columns, as `id,0,1,2` is.
    /// `alice,0,1,2` is not, nor is `Case 1 2 3`.
    pub(super) fn is_numbered(&self) -> bool {
        let numbers = match &self.series[..] {
            [only] if only.style == Style::Bare => only.places.len(),
            // pandas heads a single column `0`.
            [] if self.is_delimited() || self.width() == 1 => {
                usize::from(self.has(Kind::Member(Style::Bare, 0)))
            }
            _ => 0,
        };
        let not_others = self.filled().filter(|&(_, kind)| kind != Kind::Other);
        let may_be_phrase = self.delimiter == SPACES
            && self.kinds.first() == Some(&Kind::Other)
            && !heading::is_index(&self.cells[0], 0);
        numbers > 0 && !may_be_phrase && not_others.count() == numbers
    }

    /// Whether it is two or more words that are all known headings, such as `seed coins`.
    pub(super) fn is_all_known(&self) -> bool {
        self.word_count > 1 && self.filled().all(|(_, kind)| kind != Kind::Unknown)
    }

    /// Whether two neighbours count up after any word, as `p1 p2` do. That makes a line a header
    /// and not a title, but it does not show the row.
    pub(super) fn counts_up(&self) -> bool {
        let is_pair = |[this, next]: &[String; 2]| {
            let found = heading::split_at_count(this).zip(heading::split_at_count(next));
            found.is_some_and(|((stem, count, _), (next_stem, next_count, _))| {
                !stem.is_empty() && stem == next_stem && count <= 1 && next_count == count + 1
            })
        };
        // `1 2 3x` is a mistyped row.
        let has_word = self
            .cells
            .iter()
            .any(|it| it.starts_with(char::is_alphabetic) && words::is_word(it));
        self.has_worded_series()
            || has_word && (!self.series.is_empty() || self.cells.array_windows().any(is_pair))
    }

    /// Whether it is clearly a header, even though it comes after some rows.
    pub(in crate::rows) fn is_header_among_rows(&self) -> bool {
        let has_columns =
            self.is_delimited() && !self.has_number() || self.counts_up() || self.is_all_known();
        let is_worded = self.word_count > 1 && has_columns && line::is_title(&self.text);
        is_worded || self.is_numbered() && self.has(Kind::Other) && !self.series.is_empty()
    }
}
