//! Checks of a row against the header above it, and against the other rows.

use anyhow::{Result, bail, ensure};

use super::item::{Item, Shape};
use super::labels::{answer_column, late_label_among_spaces};
use super::notes::{Notes, Topic};
use super::separators::SeparatorSet;
use super::text_lines::{cells, is_rule, width};
use crate::rows::lexer::cursor::LineCursor;
use crate::rows::lexer::number::excerpt;
use crate::rows::lexer::token::Kind;

pub(super) const LATE_LABEL: &str = "an id or index column must come before the numbers";

const IF_TITLE: &str = "if this line is only a title, start it with \"# \"";

/// What the titles so far would mean if they are a table's header.
#[derive(Clone, Copy, Default)]
pub(super) struct Header {
    delimiters: SeparatorSet,
    /// The line number and cell count of a space-separated header whose `id` or `index` comes late.
    pub(super) late_label: Option<(u64, usize)>,
}

impl Header {
    /// Adds the title on line `number`. It fails if that title names a column of answers.
    pub(super) fn after(mut self, mut title: LineCursor<'_>, number: u64) -> Result<Self> {
        if let Some(name) = answer_column(title) {
            bail!(
                "line {number}: the column \"{name}\" would be played as part of each row; remove that column, or {IF_TITLE}"
            );
        }
        let columns = width(title);
        if !is_rule(title) {
            let cell_count = late_label_among_spaces(title).filter(|_| columns == 1);
            self.late_label = cell_count.map(|count| (number, count));
        }
        // A sentence may have commas too, but it has several words between them.
        let is_sentence = cells(title).count() > columns;
        title.eat_while(Kind::is_gap);
        while !title.is_at_line_end() {
            let kind = title.bump().kind;
            if kind == Kind::Tab || kind.is_delimiter() && !is_sentence {
                self.delimiters.insert(kind);
            }
        }
        Ok(self)
    }

    /// Fails a row that has several numbers in one column of its table, and more in another.
    /// Without a header, such a line gets a note.
    pub(super) fn check_separators(self, item: &mut Item, notes: &mut Notes) {
        if !item.separators.is_mixed() || item.problem.is_some() {
            return;
        }
        if item.shape == Shape::Plain && item.separators.overlaps(self.delimiters) {
            let problem = "one column holds several numbers, and another holds more, which would be played with them; keep only the column with the rows, and any id column";
            return item.fail(item.line, problem);
        }
        let text = "its separators are mixed, and all its numbers are played as one row";
        notes.give(Topic::MixedSeparators, item.line, text);
    }
}

/// Fails if the first row has `count` space-separated cells, like the header on line `number`. That
/// header's late `id` or `index` is then a real column.
pub(super) fn check_late_label((number, count): (u64, usize), row: LineCursor<'_>) -> Result<()> {
    let is_spaced = || width(row) == 1 && !matches!(row.kind(), Kind::Open(_));
    let fits = cells(row).take(count + 1).count() == count && is_spaced();
    ensure!(!fits, "line {number}: {LATE_LABEL}; {IF_TITLE}");
    Ok(())
}

/// Notices a line such as `Date: 2024 12 25` among rows that have no names.
#[derive(Default)]
pub(super) struct Names {
    /// The first line that has a name, and that name.
    first: Option<(u64, String)>,
    has_bare_row: bool,
}

impl Names {
    pub(super) fn add_named(&mut self, line: u64, name: &str, notes: &mut Notes) {
        self.first.get_or_insert_with(|| (line, name.into()));
        self.check(notes);
        check_for_total(line, name, notes);
    }

    #[inline]
    pub(super) fn add_bare(&mut self, notes: &mut Notes) {
        if !self.has_bare_row {
            self.has_bare_row = true;
            self.check(notes);
        }
    }

    fn check(&self, notes: &mut Notes) {
        if let Some((line, name)) = self.first.as_ref().filter(|_| self.has_bare_row) {
            let text =
                format_args!("this line has a name, {name}, and other rows have none; {IS_PLAYED}");
            notes.give(Topic::LoneName, *line, text);
        }
    }
}

const IS_PLAYED: &str = "it is played like the rest, so if it is not a row, start it with \"# \"";

/// Notes a row whose name or id says that it holds the totals of the others.
pub(super) fn check_for_total(line: u64, name: &str, notes: &mut Notes) {
    let word = name.trim_matches(|c: char| !c.is_alphanumeric());
    if ["total", "totals", "sum"]
        .iter()
        .any(|it| word.eq_ignore_ascii_case(it))
    {
        notes.give(
            Topic::LoneName,
            line,
            format_args!("this line is named {}; {IS_PLAYED}", excerpt(word)),
        );
    }
}
