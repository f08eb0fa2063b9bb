//! Checks of a row against the header above it, and against the other rows.

use anyhow::{Result, bail, ensure};

use super::item::{Item, Shape};
use super::labels::late_label_among_spaces;
use super::notes::{Notes, Topic};
use super::text_lines::{cells, delimiter};
use crate::rows::lexer::cursor::LineCursor;
use crate::rows::lexer::token::Kind;

pub(super) const LATE_LABEL: &str = "an id or index column must come before the numbers";

/// What the titles so far would mean if they are a table's header.
#[derive(Clone, Copy, Default)]
pub(super) struct Header {
    delimiter: Option<Kind>,
    /// The line and the count of cells of one that has a late label among spaces.
    late_label: Option<(u64, usize)>,
}

impl Header {
    /// The same after one more title, which is on line `number`.
    pub(super) fn after(self, title: LineCursor<'_>, number: u64) -> Self {
        let delimiter = delimiter(title);
        let late_label = late_label_among_spaces(title).filter(|_| delimiter.is_none());
        Self {
            delimiter: delimiter.or(self.delimiter),
            late_label: late_label.map(|width| (number, width)).or(self.late_label),
        }
    }

    /// The same after a line of data. It fails if that is the first, and shows a late label.
    pub(super) fn check_line(mut self, line: LineCursor<'_>) -> Result<Self> {
        if let Some((number, width)) = self.late_label.take_if(|_| cells(line).next().is_some()) {
            ensure!(
                cells(line).take(width + 1).count() != width,
                "line {number}: {LATE_LABEL}; if this line is only a title, start it with \"# \""
            );
        }
        Ok(self)
    }

    /// Refuses a table that has a row in one column and more numbers in another. Without a header,
    /// such a line gets a note.
    pub(super) fn check_separators(self, item: &Item, notes: &mut Notes) -> Result<()> {
        if !item.separators.is_mixed() || item.problem.is_some() {
            return Ok(());
        }
        let is_divided = self
            .delimiter
            .is_some_and(|it| item.separators.contains(it));
        if is_divided && item.shape == Shape::Plain {
            bail!(
                "line {}: one column holds several numbers, and another holds more, which would be played with them; keep only the column with the rows, and any id column",
                item.line
            );
        }
        let text = "its separators are mixed, and all its numbers are played as one row";
        notes.give(Topic::MixedSeparators, item.line, text);
        Ok(())
    }
}

/// Notices a line such as `Totals: 10 20 30` among rows that have no names.
#[derive(Default)]
pub(super) struct Names {
    /// The first line of cells that has a name, and that name.
    first: Option<(u64, String)>,
    has_several: bool,
    has_bare_row: bool,
}

impl Names {
    pub(super) fn add_named(&mut self, line: u64, name: &str, notes: &mut Notes) {
        self.has_several = self.first.is_some();
        self.first.get_or_insert_with(|| (line, name.into()));
        self.check(notes);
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
            let lines = if self.has_several {
                "some lines have"
            } else {
                "this line has"
            };
            let text = format_args!(
                "only {lines} a name, {name}, and it is played like the rest; if it is not a row, start it with \"# \""
            );
            notes.give(Topic::LoneName, *line, text);
        }
    }
}
