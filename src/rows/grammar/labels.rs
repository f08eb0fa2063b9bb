//! The leading columns of a table that name its rows, and are not played.

use std::iter;

use super::row_start;
use super::text_lines::{cells, is_title, is_word, width};
use crate::rows::lexer::cursor::LineCursor;
use crate::rows::lexer::token::{Kind, TextToken};

/// What a header says about the label columns.
#[derive(Clone, Default)]
pub(super) struct Labels {
    columns: Vec<Column>,
    division: Division,
    /// How many words the header has, if it may be only a title. The first row then decides.
    doubtful_width: Option<usize>,
}

/// What divides a table's columns.
#[derive(Clone, Copy, Default, Eq, PartialEq)]
enum Division {
    #[default]
    Delimiters,
    Spaces,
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

impl Division {
    fn divides(self, kind: Kind) -> bool {
        match self {
            Self::Delimiters => kind.is_delimiter(),
            Self::Spaces => kind.is_blank(),
        }
    }

    /// Whether it may come before a cell without making an empty one.
    fn is_padding(self, kind: Kind) -> bool {
        kind == Kind::Space || self == Self::Spaces && kind == Kind::Tab
    }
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
            match label_column(&mut after, Division::Spaces) {
                Some(column) if column != Column::Unnamed && after.kind() == Kind::Space => {
                    columns.push(column)
                }
                _ => break,
            }
            rest = after;
        }
        // `Index of rows` and `ID 42` are only titles.
        let next = cells(rest).next()?;
        let is_phrase =
            next.kind.is_number() || ["of", "for", "to"].into_iter().any(|word| next.is(word));
        if columns.is_empty() || is_phrase || !is_title(line) {
            return None;
        }
        // `Index cards` may be a title too, since it starts with a capital and has a whole word.
        let has_capital = cells(line).next()?.bytes.first()?.is_ascii_uppercase();
        let is_word = |cell: TextToken<'_>| {
            cell.bytes.len() > 2 && cell.bytes.iter().all(u8::is_ascii_alphabetic)
        };
        let may_be_title = has_capital && cells(rest).any(is_word);

        rest.eat_while(|kind| !kind.is_delimiter());
        if !rest.is_at_line_end() {
            // A line such as `id number,a,b` is a table whose first column has a longer name.
            columns.truncate(1);
            return Some(Self {
                columns,
                ..Self::default()
            });
        }
        Some(Self {
            columns,
            division: Division::Spaces,
            doubtful_width: may_be_title.then(|| cells(line).count()),
        })
    }

    /// Such as `id,a,b`, or pandas's `,0,1`.
    fn of_delimited_header(line: LineCursor<'_>) -> Option<Self> {
        let mut rest = line;
        let mut columns = take_label_columns(&mut rest);
        if columns.is_empty() {
            return None;
        }
        // One tab may only be indenting a row that starts with 0.
        let is_indent = rest.offset() == line.offset() + 1 && line.kind() == Kind::Tab;
        // pandas writes the name of an index on a line of its own, such as `id,,`.
        let is_index_name = columns.len() > 1 && columns[0] != Column::Unnamed;
        let has_names = is_title(line) && (is_index_name || cells(rest).next().is_some());
        if is_index_name && cells(rest).next().is_none() {
            columns.truncate(1);
        }
        let is_header = has_names || is_numbered(rest, is_indent);
        is_header.then(|| Self {
            columns,
            ..Self::default()
        })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }

    /// Whether any label column has a name. An unnamed one may only be a title's indent.
    pub(super) fn are_named(&self) -> bool {
        self.columns.iter().any(|&column| column != Column::Unnamed)
    }

    /// Whether a line is a row with these labels, however many words they have.
    pub(super) fn is_labelled_row(&self, mut line: LineCursor<'_>) -> bool {
        self.take(&mut line);
        self.are_named() && row_start::is_plain(line)
    }

    /// Whether the first row shows that the header was only a title.
    pub(super) fn are_refuted_by(&self, line: LineCursor<'_>) -> bool {
        self.doubtful_width.is_some_and(|width| {
            let mut after_label = line;
            after_label.eat_while(Kind::is_blank);
            after_label.cell(Kind::is_separator);
            after_label.kind() != Kind::Space || cells(line).take(width + 1).count() != width
        })
    }

    /// Accepts the header as a real one, since a row has fitted it.
    pub(super) fn confirm(&mut self) {
        self.doubtful_width = None;
    }

    /// Reads the labels at the start of a line of data.
    pub(super) fn read(&self, mut line: LineCursor<'_>) -> RowLabels {
        self.take(&mut line)
    }

    fn take(&self, line: &mut LineCursor<'_>) -> RowLabels {
        let mut labels = RowLabels::default();
        for &column in &self.columns {
            let label = field(line, self.division);
            labels.has_any |= !label.bytes.is_empty();
            if column == Column::Id {
                labels.id = Some(label.text().into());
            }
            if self.division == Division::Spaces {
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
            column(field(&mut line, Division::Delimiters)),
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

/// Like [`has_late_label`], for a header that spaces divide. It could be a title such as
/// `user id list`, so this returns its count of cells, which the first row must match.
pub(super) fn late_label_among_spaces(line: LineCursor<'_>) -> Option<usize> {
    const PHRASE_WORDS: [&str; 8] = ["by", "of", "the", "an", "with", "without", "no", "per"];
    let is_label = |cell: TextToken<'_>| matches!(column(cell), Some(Column::Id | Column::Index));
    let played = || cells(line).skip_while(|&cell| is_label(cell));
    let is_phrase = |cell: TextToken<'_>| {
        cell.kind.is_number() || PHRASE_WORDS.contains(&cell.text().to_ascii_lowercase().as_str())
    };
    let is_sentence = matches!(
        cells(line).next()?.bytes,
        [b'A'..=b'Z', b'a'..=b'z', b'a'..=b'z', ..]
    );
    let is_title =
        played().any(|cell| is_phrase(cell) || is_sentence && column(cell) == Some(Column::Index));
    (played().any(is_label) && !is_title).then(|| cells(line).count())
}

/// The name of a header's column of expected answers, if it has one after the numbers.
pub(super) fn answer_column(line: LineCursor<'_>) -> Option<String> {
    const ROWS: [&str; 5] = ["row", "nums", "piles", "coins", "arr"];
    const ANSWERS: [&str; 4] = ["expected", "answer", "best", "winner"];
    let played = cells(line).filter(|&cell| column(cell).is_none());
    let mut names = played.map(|cell| cell.text().to_ascii_lowercase());
    let first = names.next()?;
    let (names_between, last) = names.enumerate().last()?;
    // Among spaces, a longer line may be a sentence.
    let is_header =
        cells(line).count() == width(line) || names_between == 0 && ROWS.contains(&first.as_str());
    (is_header && ANSWERS.contains(&last.as_str())).then_some(last)
}

/// Whether a line is a name and then a row, with a delimiter between them.
pub(super) fn starts_with_name(mut line: LineCursor<'_>) -> bool {
    let first = field(&mut line, Division::Delimiters);
    let is_name = is_word(first)
        && first.text().starts_with(char::is_alphabetic)
        && !first.text().contains(['[', '{', '(', '=']);
    is_name && line.bump().kind.is_delimiter() && row_start::is_plain(line)
}

/// Takes the label columns that a delimited header starts with, and the delimiter after each.
fn take_label_columns(line: &mut LineCursor<'_>) -> Vec<Column> {
    let next = || {
        let mut after = *line;
        let column = label_column(&mut after, Division::Delimiters)?;
        after.bump().kind.is_delimiter().then(|| {
            *line = after;
            column
        })
    };
    iter::from_fn(next).collect()
}

/// Takes the name of a label column. It stops at once on a line of numbers, which may be very long.
fn label_column(line: &mut LineCursor<'_>, division: Division) -> Option<Column> {
    let mut start = *line;
    start.eat_while(|kind| division.is_padding(kind));
    start.eat(Kind::Quote);
    if start.kind().is_number() {
        return None;
    }
    column(field(line, division))
}

fn column(name: TextToken<'_>) -> Option<Column> {
    match name.text().trim_matches('"').to_ascii_lowercase().as_str() {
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
fn field<'a>(line: &mut LineCursor<'a>, division: Division) -> TextToken<'a> {
    line.eat_while(|kind| division.is_padding(kind));
    let mut quoted = *line;
    if quoted.eat(Kind::Quote) {
        let cell = quoted.cell(|kind| kind == Kind::Quote);
        if quoted.eat(Kind::Quote) {
            *line = quoted;
            line.eat_while(|kind| kind == Kind::Space && !division.divides(kind));
            return cell;
        }
    }
    line.cell(|kind| division.divides(kind))
}
