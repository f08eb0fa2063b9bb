//! Tables. Each number of a table is played, or is left out because its heading or the user says so.

mod candidate;
mod columns;
mod header;
mod heading;
mod record;

use std::collections::VecDeque;
use std::ops::Range;

use anyhow::{Result, anyhow, bail, ensure};

use super::Options;
use super::array::{self, Array};
use super::cells::{self, Setting};
use super::entry::{Item, Shape};
use super::lines::Lines;
use super::number::{self, excerpt};
use super::words;
use crate::id::Id;
pub(super) use candidate::Candidate;
pub(crate) use columns::Columns;
use columns::Selection;
use header::HEADER_OR_ROW;
pub(super) use header::{Above, Role, heading_comment};
use heading::Kind;
use record::{SPACES, Splitter, without_comment};
pub(super) use record::{hold_record, is_whole_record};

const SAVE_HINT: &str = "save the table without it, with to_csv(index=False) in pandas or write.csv(row.names=FALSE) in R";

const TITLE_HINT: &str = "start the line with \"// \" if it is a title";

#[derive(Clone)]
pub(super) struct Table {
    splitter: Splitter,
    /// The header as it was written, and its cells. Both are empty if there is none.
    header: String,
    headings: Vec<String>,
    selection: Selection,
    /// The place after the last column that is played.
    played_end: usize,
    id_place: Option<usize>,
    /// The same columns, if the fast path can read them: several neighbours, none of them the id.
    played_range: Option<Range<usize>>,
    /// In a shorter line, another column could have moved into the row's place.
    fewest_cells: usize,
    may_be_column: bool,
}

impl Table {
    /// The table whose first line of data is `first`, of which `text` is the whole.
    pub(super) fn start(
        header: Option<&Candidate>,
        first: &Candidate,
        text: &str,
        options: &Options,
    ) -> Result<Self> {
        let delimiter = first.delimiter_under(header);
        let mut splitter = Splitter::new(delimiter);
        let cells = splitter.split(without_comment(text));
        let selection = match (header, &options.columns) {
            // If the line cannot be split, it fails alone when it is read.
            (Some(header), columns) => {
                select(header, first, &cells.unwrap_or_default(), columns.as_ref())?
            }
            (None, Some(columns)) => {
                let cells = cells.map_err(|problem| anyhow!("line {}: {problem}", first.line))?;
                select_by_places(first, cells.len(), columns)?
            }
            (None, None) => bail!("line {}: this table has no header", first.line),
        };
        if let Some(Candidate { line, cells, .. }) = header {
            let played = heading::list(selection.played.iter().map(|&place| &cells[place]));
            (options.note)(&format!(
                "line {line}: skipped as a header; the row is under {played}"
            ));
        }
        let headings = header.map_or(Vec::new(), |it| it.cells.clone());
        let played_end = selection.played.iter().max().map_or(0, |last| last + 1);
        let id_place = headings.iter().position(|it| it == "id");
        let range = played_end.saturating_sub(selection.played.len())..played_end;
        let is_simple = range.len() > 1
            && range.end <= headings.len()
            && range.clone().eq(selection.played.iter().copied())
            && id_place.is_none_or(|it| !range.contains(&it))
            && !selection.is_open;
        Ok(Self {
            played_range: is_simple.then_some(range),
            fewest_cells: fewest_cells(&headings, &selection, played_end, delimiter),
            may_be_column: headings.len() == 1 || options.columns.is_some() && !selection.is_open,
            id_place,
            header: header.map_or(String::new(), |it| it.text.clone()),
            splitter,
            headings,
            selection,
            played_end,
        })
    }

    /// Whether a column of lone numbers is known to be one row, and not a number for each id.
    pub(super) fn may_be_column(&self) -> bool {
        self.may_be_column
    }

    /// A [fast path](super::fast) for a full line with plain numbers under the row's headings, and a
    /// number or one word under each of the others.
    pub(super) fn read_fast(&self, text: &[u8], item: &mut Item) -> Option<usize> {
        let played = self.played_range.as_ref()?;
        let mut end = 0;
        for place in 0..self.headings.len() {
            let start = if place == 0 { 0 } else { end + 1 };
            if place > 0 && text.get(end) != Some(&self.splitter.delimiter()) {
                return None;
            }
            let rest = &text[start..];
            end = start
                + if played.contains(&place) {
                    let (value, length) = number::leading(rest)?;
                    item.numbers.push(value);
                    length
                } else {
                    let is_plain =
                        |it: &&u8| it.is_ascii_alphanumeric() || matches!(it, b'-' | b'_' | b'.');
                    let cell =
                        str::from_utf8(&rest[..rest.iter().take_while(is_plain).count()]).ok()?;
                    let is_unexplained = self.selection.unexplained.binary_search(&place).is_ok();
                    if cell.is_empty()
                        || place == 0 && is_total(cell)
                        || is_unexplained && !columns::holds_no_number(cell)
                    {
                        return None;
                    } else if self.id_place == Some(place) {
                        item.extras.id = Some(Id::from_text(cell));
                    }
                    cell.len()
                };
        }
        item.shape = Shape::InColumns;
        (text[..end] != *self.header.as_bytes()).then_some(end)
    }

    pub(super) fn read(&mut self, line: u64, text: &str) -> Result<Item> {
        let cells = match self.splitter.split(without_comment(text)) {
            _ if text == self.header => return Ok(Item::failed(line, "this repeats the header")),
            Ok(cells) => cells,
            Err(problem) => return Ok(Item::failed(line, problem)),
        };
        let cell = |place: usize| cells.get(place).copied().unwrap_or_default();
        let Selection {
            played,
            is_open,
            unexplained,
        } = &self.selection;
        let more = self.played_end..if *is_open { cells.len() } else { 0 };
        let mut item = match played[..] {
            [place] if more.is_empty() => read_list(line, cell(place))?,
            _ => read_numbers(
                line,
                played.iter().copied().chain(more).map(|at| (at, cell(at))),
            ),
        };
        item.extras.id = self.id_place.map(|place| Id::from_text(cell(place)));

        let (count, width) = (cells.len(), self.headings.len());
        let dropped = unexplained
            .iter()
            .take_while(|&&at| at < count)
            .find(|&&at| !columns::holds_no_number(cell(at)));
        if count < self.fewest_cells {
            let fewest = self.fewest_cells;
            item.problem = Some(format!(
                "it has {count} cells, where {fewest} are needed to tell the columns apart"
            ));
        } else if count > width && width > 0 && !is_open {
            item.problem = Some(format!("it has {count} cells, but the header has {width}"));
        } else if let Some(&place) = dropped {
            let (cell, heading) = (excerpt(cell(place)), excerpt(&self.headings[place]));
            item.problem = Some(format!(
                "cell {} is {cell}, and its heading, {heading}, does not say whether it is a part of the row",
                place + 1
            ));
        } else if is_total(cell(0)) {
            item.fail(line, "this line is a total, and not a row");
        }
        Ok(item)
    }
}

/// The columns that hold the row under a header, or the reason to refuse the whole table.
fn select(
    header: &Candidate,
    first: &Candidate,
    first_cells: &[&str],
    columns: Option<&Columns>,
) -> Result<Selection> {
    let (line, headings) = (header.line, &header.cells);
    ensure!(
        !headings.iter().any(|it| it == "moves" || it == "move"),
        "line {line}: a table's moves are not read, and to ignore them would answer for another position; write JSON objects with nums and moves, or rename that column"
    );
    // `,1,2,3` is a header above an index, but a row above `,4,5,6`. So is `case,1,2` above `case,4,5`.
    let starts_alike = first_cells
        .first()
        .is_some_and(|it| it.eq_ignore_ascii_case(&headings[0]));
    let may_be_row =
        header.kinds[0] == Kind::Other && (starts_alike || !first.has_delimiter_of(header));
    ensure!(
        !(header.is_numbered() && may_be_row),
        "line {line}: {HEADER_OR_ROW}"
    );
    let all = || heading::list(headings);
    let chosen = columns
        .map(|it| it.select(headings, header.width()))
        .transpose();
    let chosen = chosen.map_err(|it| anyhow!("line {line}: {it}; its headings are {}", all()))?;
    if !chosen.as_ref().is_some_and(|it| it.is_open) {
        if first.is_printed_with_index_under(header) {
            bail!(
                "line {line}: the first column has no heading, so it is probably an index; {SAVE_HINT}"
            );
        } else if first_cells.len() > header.width() {
            bail!(too_many_cells(header, first.line, first_cells));
        }
    }
    chosen.or_else(|| columns::from_headings(header, first_cells)).ok_or_else(|| {
        anyhow!(
            "line {line}: this header does not show which columns hold the row; its headings are {}; name the row's with --columns, or {TITLE_HINT}",
            all()
        )
    })
}

fn select_by_places(first: &Candidate, width: usize, columns: &Columns) -> Result<Selection> {
    let line = first.line;
    ensure!(
        first.delimiter == b'|' || !first.text.contains('|'),
        "line {line}: either | or another separator could divide the columns; give the table a header"
    );
    let selection = columns.select(&[], width);
    selection.map_err(|problem| anyhow!("line {line}: {problem}; this table has no header"))
}

/// Why a table is refused if its first line of data, on `line`, is wider than its header. No flag is
/// named, because one that counts from the wrong column would give a wrong answer.
fn too_many_cells(header: &Candidate, line: u64, cells: &[&str]) -> String {
    let (count, width) = (cells.len(), header.width());
    let mut message = format!(
        "line {}: line {line} has {count} cells, but this header has {width}; its headings are {}; ",
        header.line,
        heading::list(&header.cells)
    );
    message += match cells[width..].iter().all(|it| it.is_empty()) {
        true => "remove the empty cells at the end of each line",
        false => "give each column a heading, and put a list in quotes",
    };
    if header.has(Kind::Unknown) && !header.text.starts_with([' ', '"']) {
        message += &format!(", or {TITLE_HINT}");
    }
    if count == width + 1 {
        message += &format!(
            "; but if each line has one cell more, the first column is probably an index, so {SAVE_HINT}"
        );
    }
    message
}

/// How many cells a line needs, so that each is known to be under its own heading.
fn fewest_cells(
    headings: &[String],
    selection: &Selection,
    played_end: usize,
    delimiter: u8,
) -> usize {
    if headings.is_empty() {
        return if selection.is_open { 0 } else { played_end };
    }
    let named = columns::named_width(headings);
    // Spaces do not show which cell is empty. An index never is.
    let indexes = (0..named).filter(|&at| heading::is_index(&headings[at], at));
    let left_out = named.saturating_sub(selection.played.len() + indexes.count());
    // `#` may head an index, or may only mark the header as a comment.
    match named > played_end || headings[0] == "#" || delimiter == SPACES && left_out > 0 {
        true => named,
        false => 0,
    }
}

fn is_total(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic)
        && regex!(r"(?i)^(grand |sub)?(totals?|sum|average|mean):?$").is_match(cell)
}

/// Reads cells with a number in each, given with their places. Those at the end may be empty.
fn read_numbers<'a>(line: u64, cells: impl Iterator<Item = (usize, &'a str)>) -> Item {
    let mut item = Item::with_room(line).shaped(Shape::InColumns);
    let mut first_empty = None;
    for (place, cell) in cells {
        if cell.is_empty() || words::is_missing_value(cell) {
            item.has_missing_value |= !cell.is_empty();
            first_empty.get_or_insert(place + 1);
            continue;
        }
        if let Some(place) = first_empty {
            item.fail(line, format!("cell {place} is empty"));
        }
        let number = number::parse(cell).map_err(|problem| item.fail(line, problem));
        item.numbers.push(number.unwrap_or(0));
    }
    item
}

/// Reads a cell that holds a whole row.
fn read_list(line: u64, cell: &str) -> Result<Item> {
    if cell.is_empty() {
        return Ok(Item::failed(line, "the cell is empty").shaped(Shape::InOneCell));
    }
    let mut lines = Lines::of_one(cell.into(), line);
    let Some(start) = array::start(cell) else {
        let mut item = cells::read_line(&mut lines, Setting::Plain)?;
        // The comma of `1,5` could mark decimals.
        item.may_be_one_number |= item.numbers.len() == 2 && !cell.contains([' ', ';', '|']);
        return Ok(item.shaped(Shape::InOneCell));
    };
    let mut items = VecDeque::new();
    Array::at(&mut lines, start, false).read(&mut lines, &mut items)?;
    let only = items.pop_front().filter(|_| items.is_empty());
    Ok(only.unwrap_or_else(|| Item::failed(line, "the cell holds several rows")))
}
