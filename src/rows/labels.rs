//! The leading columns of a table that name its rows, and are not played.

use std::iter;

use super::cursor::LineCursor;
use super::text_lines::{is_title, next_cell};
use super::token::{Kind, TextToken};

/// What a header says about the label columns.
#[derive(Clone, Default)]
pub(super) struct Labels {
    columns: Vec<Column>,
    /// Whether spaces divide the columns.
    is_spaced: bool,
}

#[derive(Clone, Copy, Eq, PartialEq)]
enum Column {
    /// It is printed with the row's answer.
    Id,
    Index,
    /// pandas writes its index under an empty name.
    Unnamed,
}

/// The labels of one line.
#[derive(Default)]
pub(super) struct RowLabels {
    /// How many bytes they take, with their separators.
    pub(super) length: usize,
    pub(super) id: Option<String>,
    pub(super) has_any: bool,
}

impl Labels {
    /// The label columns that a line announces, if it is a header that has any.
    pub(super) fn of_header(line: LineCursor<'_>) -> Option<Self> {
        Self::of_spaced_header(line).or_else(|| Self::of_delimited_header(line))
    }

    /// Such as `id a b`.
    fn of_spaced_header(line: LineCursor<'_>) -> Option<Self> {
        let mut rest = line;
        let mut columns = Vec::new();
        loop {
            let mut after = rest;
            match label_column(&mut after, true) {
                Some(column) if column != Column::Unnamed && after.kind() == Kind::Space => {
                    columns.push(column)
                }
                _ => break,
            }
            rest = after;
        }
        // `Index of rows` is only a title.
        let next = next_cell(&mut { rest })?;
        let is_phrase = ["of", "for", "to"].into_iter().any(|word| next.is(word));
        if columns.is_empty() || is_phrase || !is_title(line) {
            return None;
        }
        rest.eat_while(|kind| !kind.is_delimiter());
        // A line such as `id number,a,b` is a table whose first column has a longer name.
        let is_spaced = rest.is_at_line_end();
        columns.truncate(if is_spaced { usize::MAX } else { 1 });
        Some(Self { columns, is_spaced })
    }

    /// Such as `id,a,b`, or pandas's `,0,1`.
    fn of_delimited_header(line: LineCursor<'_>) -> Option<Self> {
        let mut rest = line;
        let columns = take_label_columns(&mut rest);
        if columns.is_empty() {
            return None;
        }
        // One tab may only be indenting a row that starts with 0.
        let is_indent = rest.offset() == line.offset() + 1 && line.kind() == Kind::Tab;
        let is_header =
            is_numbered(rest, is_indent) || is_title(line) && next_cell(&mut rest).is_some();
        is_header.then_some(Self {
            columns,
            is_spaced: false,
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// Whether a name says that there is a label. An empty one may only be an indented title.
    pub(super) fn are_named(&self) -> bool {
        self.columns.iter().any(|&column| column != Column::Unnamed)
    }

    /// Reads the labels at the start of a line of data.
    pub(super) fn read(&self, mut line: LineCursor<'_>) -> RowLabels {
        let mut labels = RowLabels::default();
        for &column in &self.columns {
            let label = field(&mut line, self.is_spaced);
            labels.has_any |= !label.bytes.is_empty();
            if column == Column::Id {
                labels.id = Some(label.text().into());
            }
            if self.is_spaced {
                line.eat_while(Kind::is_blank);
            } else if line.kind().is_delimiter() {
                line.bump();
            }
        }
        labels.length = line.offset();
        labels
    }
}

/// Whether a header has an `id` or `index` column after one that is played.
pub(super) fn has_late_label(mut line: LineCursor<'_>) -> bool {
    let leading = take_label_columns(&mut line);
    let mut is_first = leading.is_empty();
    while !line.is_at_line_end() {
        let is_label = matches!(
            column(field(&mut line, false)),
            Some(Column::Id | Column::Index)
        );
        if is_label && !is_first {
            return true;
        }
        is_first = false;
        line.bump();
    }
    false
}

/// Takes the label columns that a delimited header starts with, and the delimiter after each.
fn take_label_columns(line: &mut LineCursor<'_>) -> Vec<Column> {
    let next = || {
        let mut after = *line;
        let column = label_column(&mut after, false)?;
        after.bump().kind.is_delimiter().then(|| {
            *line = after;
            column
        })
    };
    iter::from_fn(next).collect()
}

/// Takes the name of a label column. A line of numbers, which may be very long, is not looked through.
fn label_column(line: &mut LineCursor<'_>, is_spaced: bool) -> Option<Column> {
    let mut start = *line;
    start.eat_while(|kind| kind == Kind::Space || is_spaced && kind == Kind::Tab);
    start.eat(Kind::Quote);
    if start.kind().is_number() {
        return None;
    }
    column(field(line, is_spaced))
}

fn column(name: TextToken<'_>) -> Option<Column> {
    match name.text().to_ascii_lowercase().as_str() {
        "id" => Some(Column::Id),
        "index" | "unnamed: 0" => Some(Column::Index),
        "" => Some(Column::Unnamed),
        _ => None,
    }
}

/// Whether a header's other columns are numbered from 0, as pandas numbers those with no name.
fn is_numbered(mut line: LineCursor<'_>, needs_tab: bool) -> bool {
    let mut has_tab = false;
    for place in 0_u64.. {
        line.eat_while(|kind| matches!(kind, Kind::Space | Kind::Quote));
        let name = line.bump();
        line.eat(Kind::Quote);
        let is_right = match place {
            0 => name.is("0"),
            1 => name.is("1"),
            _ => name.kind.is_number() && name.bytes.iter().all(u8::is_ascii_digit),
        };
        has_tab |= line.kind() == Kind::Tab;
        let mut rest = line;
        rest.eat_while(Kind::is_blank);
        if !is_right || rest.is_at_line_end() {
            return is_right && (has_tab || !needs_tab);
        }
        if !line.bump().kind.is_delimiter() {
            break;
        }
    }
    false
}

/// Takes one cell of a table, without its quotes, and stops at the separator after it.
fn field<'a>(line: &mut LineCursor<'a>, is_spaced: bool) -> TextToken<'a> {
    let ends = |kind: Kind| {
        if is_spaced {
            kind.is_blank()
        } else {
            kind.is_delimiter()
        }
    };
    line.eat_while(|kind| kind == Kind::Space || is_spaced && kind == Kind::Tab);
    let mut quoted = *line;
    if quoted.eat(Kind::Quote) {
        let cell = quoted.cell(|kind| kind == Kind::Quote);
        if quoted.eat(Kind::Quote) {
            *line = quoted;
            line.eat_while(|kind| kind == Kind::Space && !is_spaced);
            return cell;
        }
    }
    line.cell(ends)
}
