//! Which part of a file a line is in, and so whether it is text to pass over.

use super::labels::{Labels, has_late_label};
use super::row_start::{self, RowStart};
use super::text_lines::{self, heading, is_comment, is_input, is_rule, is_title};
use crate::rows::lexer::cursor::LineCursor;
use crate::rows::lexer::token::Kind;

#[derive(Clone, Copy, Default, Eq, PartialEq)]
pub(super) enum Section {
    /// Before the first row, or between an example's heading and its row.
    #[default]
    Titles,
    Data,
    /// After a line such as `Explanation: …` in a pasted problem statement.
    Prose,
    /// Under a heading such as `Output:` that is alone on its line. Bare numbers here are not rows.
    Answer,
}

/// A line that holds no row.
pub(super) enum TextLine {
    Comment,
    /// A line of a problem statement.
    Prose,
    /// A problem statement's heading, and the section that it opens.
    Heading(Section),
    Title {
        /// The label columns that it announces, if it is a table's header.
        labels: Option<Labels>,
        /// How many cells it has.
        width: usize,
        /// Whether it is only a rule, such as `---,---`.
        is_rule: bool,
    },
    /// A header with an `id` or `index` column that is not at its start.
    LateLabel,
}

impl Section {
    /// What kind of text a line is, unless it is to be read as a row.
    #[inline]
    pub(super) fn classify(self, line: LineCursor<'_>) -> Option<TextLine> {
        let is_plain = row_start::is_plain(line);
        if line.is_at_line_end() || is_plain && self == Self::Data {
            return None;
        }
        self.classify_unusual(line, is_plain)
    }

    fn classify_unusual(self, line: LineCursor<'_>, is_plain: bool) -> Option<TextLine> {
        if is_comment(line) {
            return Some(TextLine::Comment);
        }
        let start = if is_plain {
            None
        } else {
            row_start::find(line)
        };
        match heading(line) {
            Some(heading) if heading.leads_to_input && start.is_none() => {
                return Some(TextLine::Heading(Self::Titles));
            }
            Some(heading) if !heading.leads_to_input && self != Self::Titles => {
                let section = if heading.is_alone {
                    Self::Answer
                } else {
                    Self::Prose
                };
                return Some(TextLine::Heading(section));
            }
            _ => {}
        }
        match self {
            Self::Prose if is_named_row(line, start) || is_bare_row(line, start) => None,
            Self::Answer if is_named_row(line, start) => None,
            Self::Prose | Self::Answer => Some(TextLine::Prose),
            Self::Titles if is_plain && matches!(line.kind(), Kind::Open(_)) => None,
            Self::Titles if start.is_none() => title(line),
            Self::Titles | Self::Data => None,
        }
    }
}

/// Whether a line names a row, as `Input:` or `nums =` does. Prose may quote an unnamed array.
fn is_named_row(line: LineCursor<'_>, start: Option<RowStart<'_>>) -> bool {
    is_input(line) || start.is_some_and(|start| start.is_named && start.is_whole_row())
}

/// Whether a line is a row and nothing else.
fn is_bare_row(line: LineCursor<'_>, start: Option<RowStart<'_>>) -> bool {
    let starts_line = start.is_some_and(|start| start.cursor.offset() == 0 && start.is_whole_row());
    starts_line || row_start::is_only_numbers(line)
}

fn title(line: LineCursor<'_>) -> Option<TextLine> {
    let labels = Labels::of_header(line);
    if labels.is_none() && !is_title(line) {
        return None;
    }
    if has_late_label(line) {
        return Some(TextLine::LateLabel);
    }
    Some(TextLine::Title {
        labels,
        width: text_lines::width(line),
        is_rule: is_rule(line),
    })
}
