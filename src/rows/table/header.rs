//! Finding where the data starts, and which line above it is its header, if any is.

use std::collections::VecDeque;

use anyhow::{Result, bail, ensure};

use super::candidate::Candidate;
use super::columns::{self, Columns};
use super::heading::{self, Kind, Style};
use super::record::{SPACES, Splitter};
use crate::rows::skipped::Reason;
use crate::rows::{array, line, words};

pub(super) const HEADER_OR_ROW: &str =
    "this could be a header or a row; start the table with headings such as id,n1,n2,n3";

/// How many of the last comments above the data are judged as its header.
const MAX_COMMENTS: usize = 100;

/// The lines above the data.
#[derive(Default)]
pub(in crate::rows) struct Above {
    /// The titles and the header.
    texts: Vec<Text>,
    /// The place among them of the last that is likely to be the header.
    likely_header: Option<usize>,
    /// The comments that could be a header, as NumPy writes one.
    comments: VecDeque<Candidate>,
}

struct Text {
    candidate: Candidate,
    /// The line that is directly below it, and below any rule under it.
    line_below: u64,
    /// Whether that rule is drawn in parts, one for each column.
    has_column_rules: bool,
}

/// What a line at the top of an input is.
#[derive(Eq, PartialEq)]
pub(in crate::rows) enum Role {
    TitleOrHeader,
    Data,
}

/// The text of a comment that could be a header. A row that is commented out could not.
pub(in crate::rows) fn heading_comment(line: &str) -> Option<&str> {
    let text = line.trim_start().strip_prefix('#')?;
    let text = text.trim_start_matches('#').strip_prefix(' ')?;
    (text.contains(char::is_alphabetic) || text.starts_with(',')).then_some(text)
}

impl Above {
    pub(in crate::rows) fn is_empty(&self) -> bool {
        self.texts.is_empty() && self.comments.is_empty()
    }

    pub(in crate::rows) fn add_text(&mut self, candidate: Candidate, columns: Option<&Columns>) {
        if candidate.is_delimited() || is_never_title(&candidate, columns) {
            self.likely_header = Some(self.texts.len());
        }
        self.texts.push(Text {
            line_below: candidate.line + candidate.text.lines().count() as u64,
            has_column_rules: false,
            candidate,
        });
    }

    pub(in crate::rows) fn add_comment(&mut self, candidate: Candidate) {
        if self.comments.len() == MAX_COMMENTS {
            self.comments.pop_front();
        }
        self.comments.push_back(candidate);
    }

    pub(in crate::rows) fn add_rule(&mut self, rule: &str) {
        if let Some(last) = self.texts.last_mut() {
            last.line_below += 1;
            last.has_column_rules |= rule.contains("--  --");
        }
    }

    /// Whether the next line ends inside a quoted cell of a table, and so goes on below.
    pub(in crate::rows) fn may_open_quoted_cell(&self, text: &str) -> bool {
        text.contains('"')
            && regex!(r#"(^|[,;\t|])"([^"]|"")*$"#).is_match(text)
            && (!self.texts.is_empty() || words::count_words(text) > 0)
    }

    /// The role of the next line. It is an error if the line could have either.
    pub(in crate::rows) fn role_of(
        &self,
        next: &Candidate,
        columns: Option<&Columns>,
    ) -> Result<Role> {
        let is_code = line::is_code(&next.text) && (next.has_number() || !next.counts_up());
        let is_text = if is_code || self.has_header_over(next, columns) {
            false
        } else if next.is_numbered() {
            // Numbers alone are a row, unless they are pandas's `0,1,2` and `--columns` names them.
            next.has(Kind::Other) || next.cells[0] == "0" && columns.is_some_and(|it| it.fits(next))
        } else if !next.is_delimited() && !next.counts_up() {
            line::is_title(&next.text)
        } else if let Some(places) = columns.filter(|it| it.are_places() && next.has_number()) {
            is_header_despite_numbers(next, places)?
        } else {
            let starts_with_word = next.filled().next().is_some_and(|it| words::is_word(it.0));
            starts_with_word || next.counts_up() || 2 * next.word_count > next.width()
        };
        Ok(if is_text {
            Role::TitleOrHeader
        } else {
            Role::Data
        })
    }

    /// Whether a line above makes the next one a line of its table, even if that starts with a word.
    fn has_header_over(&self, next: &Candidate, columns: Option<&Columns>) -> bool {
        let has_number = next.has_number();
        let heads_column =
            |it: &Text| it.line_below == next.line && it.candidate.kinds == [Kind::List];
        if has_number && !next.is_delimited() && self.texts.last().is_some_and(heads_column) {
            return true;
        }
        let header = self.likely_header.map(|place| &self.texts[place].candidate);
        header
            .filter(|it| next.has_delimiter_of(it))
            .is_some_and(|header| {
                let fits = has_number || header.is_delimited() && next.width() <= header.width();
                has_number && next.width() == header.width()
                    || fits && names_row(header, columns) && !names_row(next, columns)
            })
    }

    /// The header of the data that starts with `first`, if it has one.
    pub(in crate::rows) fn header_of(
        &self,
        first: &Candidate,
        columns: Option<&Columns>,
    ) -> Result<Option<&Candidate>> {
        if let Some(text) = self
            .texts
            .iter()
            .rfind(|it| it.is_header_of(first, columns))
        {
            return Ok(Some(&text.candidate));
        }
        for comment in self.comments.iter().rev() {
            if is_header_in_comment(comment, first, columns)? {
                return Ok(Some(comment));
            }
        }
        Ok(None)
    }

    /// The first title and the first comment that are not the header.
    pub(in crate::rows) fn skipped(&self, header: Option<&Candidate>) -> Vec<(u64, Reason)> {
        let titles = self
            .texts
            .iter()
            .map(|it| (it.candidate.line, Reason::Title));
        let mut comments = self.comments.iter().map(|it| (it.line, Reason::Comment));
        let is_skipped = |&(line, _): &(u64, Reason)| header.is_none_or(|it| it.line != line);
        let mut skipped = Vec::from_iter(
            titles
                .filter(is_skipped)
                .take(1)
                .chain(comments.find(is_skipped)),
        );
        skipped.sort_by_key(|&(line, _)| line);
        skipped
    }
}

impl Text {
    /// Whether it is a header, and not a title, above the data that starts with `first`.
    fn is_header_of(&self, first: &Candidate, columns: Option<&Columns>) -> bool {
        let this = &self.candidate;
        let shares_delimiter = this.is_delimited() && first.has_delimiter_of(this);
        if columns.is_none() && !(this.is_all_known() && this.has(Kind::Other)) {
            // The commas of an array or of a sentence do not divide columns.
            let is_array = is_array(first) && !(shares_delimiter && this.delimiter != b',');
            let is_sentence = first.word_count > 5 && first.text.ends_with('.');
            if is_array || is_sentence && !(this.is_delimited() && names_row(this, None)) {
                return false;
            }
        }
        let may_divide_data = shares_delimiter
            || columns.is_some()
            || first.delimiter != SPACES && this.delimiter != b'|';
        this.is_delimited() && (may_divide_data || !line::is_title(&this.text))
            || is_never_title(this, columns)
            || self.has_word_for_each_column(first, columns)
    }

    fn has_word_for_each_column(&self, first: &Candidate, columns: Option<&Columns>) -> bool {
        let (this, width) = (&self.candidate, self.candidate.width());
        let first_width = first.filled().count();
        let is_within = |lines: u64| first.line <= self.line_below + lines;
        let is_spaced = first.delimiter == SPACES;
        // pandas and R write an index with no heading, and then indent or quote the header. pandas
        // may put the index's name on a line between.
        let is_marked = match width {
            1 => this.text.starts_with('"') && first.text.starts_with('"'),
            _ => this.text.starts_with([' ', '"']),
        };
        let has_unheaded_index = is_spaced && is_marked && width + 1 == first_width
            || first.is_printed_with_index_under(this);
        if this.filled().count() < width {
            false
        } else if has_unheaded_index && is_within(1) || self.has_column_rules {
            true
        } else if width == 1 {
            let has_list = this.has(Kind::List) && first.text.starts_with('"');
            first_width == 1 && (columns.is_some() || has_list)
        } else {
            let is_as_wide = width == first_width || first.is_cut && width > first_width;
            is_as_wide && (is_spaced && is_within(0) || this.has_index())
        }
    }
}

fn is_array(first: &Candidate) -> bool {
    !first.text.starts_with('"') && array::start(first.text.trim_start()).is_some()
}

/// Whether some words are a header wherever they stand, even if only spaces divide them.
fn is_never_title(text: &Candidate, columns: Option<&Columns>) -> bool {
    let is_answer = |it: &String| matches!(&**it, "expected" | "answer" | "margin" | "best");
    let has_list_and_other =
        text.has(Kind::List) && (text.has_index() || text.cells.iter().any(is_answer));
    let is_spreadsheet_title = !text.is_delimited() && text.delimiter != SPACES;
    let has_headings = text.counts_up() || text.is_all_known() || has_list_and_other;
    has_headings && !is_spreadsheet_title
        || text.is_numbered()
        || columns.is_some_and(|it| it.are_headings_of(text))
}

/// Whether a line has headings that could hold the row.
fn names_row(text: &Candidate, columns: Option<&Columns>) -> bool {
    (text.has(Kind::List) || text.has_worded_series()) && !text.has_number()
        || text.is_numbered()
        || columns.is_some_and(|it| it.are_headings_of(text))
}

/// Judges a line of words and numbers when `--columns` gives places, so that none need be a heading.
fn is_header_despite_numbers(text: &Candidate, columns: &Columns) -> Result<bool> {
    let has_known_word = text
        .filled()
        .any(|(_, kind)| matches!(kind, Kind::List | Kind::Other));
    let counts_from_one = text.word_count > 0 && text.series.iter().any(|it| it.first_count == 1);
    let is_like_header = has_known_word || counts_from_one || text.has_worded_series();
    let played = columns.select(&[], text.width()).map(|it| it.played);
    let plays_word = played.is_ok_and(|it| it.iter().any(|&at| words::is_word(&text.cells[at])));
    ensure!(
        plays_word || !is_like_header,
        "line {}: {HEADER_OR_ROW}",
        text.line
    );
    Ok(plays_word && (is_like_header || !text.series.is_empty()))
}

/// Whether a comment is the header of the data that starts with `first`. It is an error if the
/// comment starts like a header but does not show the row.
fn is_header_in_comment(
    comment: &Candidate,
    first: &Candidate,
    columns: Option<&Columns>,
) -> Result<bool> {
    let width = comment.width();
    let mut splitter = Splitter::new(first.delimiter_under(Some(comment)));
    let cells = splitter.split(&first.text).unwrap_or_default();
    if !(width == cells.len() || first.is_cut && width > cells.len()) {
        return Ok(false);
    }
    match columns {
        Some(columns) if !columns.are_places() => Ok(columns.fits(comment)),
        _ if width == 1 || is_array(first) => Ok(false),
        _ if columns::from_headings(comment, &cells).is_some() => Ok(true),
        _ if !is_partly_known(comment) => Ok(false),
        Some(_) => Ok(!comment.has_number()),
        None => bail!(
            "line {}: this comment could be a header, but does not show which columns hold the row; its headings are {}; name the row's with --columns, or start it with // if it is only a comment",
            comment.line,
            heading::list(&comment.cells)
        ),
    }
}

/// Whether a comment has known headings where a sentence would not, as `case,left,right` and
/// `game n1 n2` have. `players A B C` has not.
fn is_partly_known(comment: &Candidate) -> bool {
    let is_telling = |place: usize| place == 0 || comment.delimiter != SPACES;
    let has_other =
        (0..comment.width()).any(|at| comment.kinds[at] == Kind::Other && is_telling(at));
    has_other
        || comment.series.iter().any(|it| match it.style {
            Style::Bare => false,
            Style::Letters | Style::Ordinals => is_telling(it.places.start),
            Style::Stem(_) => true,
        })
}
