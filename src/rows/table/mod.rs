//! Tables, whose header chooses the columns that are played.

mod columns;
mod header;
mod record;

use std::collections::VecDeque;

use anyhow::{Result, anyhow, ensure};

use super::array::{self, Array};
use super::cells::{self, Setting};
use super::entry::{Item, Shape};
use super::lines::Lines;
use super::number::{self, excerpt};
use super::{Format, Options, words};
pub(crate) use columns::Columns;
use columns::is_label;
pub(super) use header::Header;
pub(super) use record::hold_record;
use record::{SPACES, Splitter, without_comment};

/// How many headings a message lists.
const LISTED: usize = 12;

pub(super) struct Table {
    splitter: Splitter,
    /// The header as it was written, and its cells. Both are empty if there is none.
    header: String,
    headings: Vec<String>,
    /// The places of the columns that hold the row. If there is one, each of its cells holds a list.
    played: Vec<usize>,
    /// Whether the user chose them.
    is_chosen: bool,
    /// In a shorter line, another column could have moved into the row's place.
    fewest_cells: usize,
    /// Whether the row goes on to the end of a line, however many cells that has.
    is_open: bool,
    /// Whether a column of lone numbers is known to be one row, and not a number for each id.
    pub(super) may_be_column: bool,
}

impl Table {
    /// The table whose first line of data is `row`, unless the input is not a table.
    pub(super) fn start(above: &[Header], row: &Header, options: &Options) -> Result<Option<Self>> {
        let columns = options.columns.as_ref();
        let (delimiter, header) = header::choose(above, row, columns.is_some());
        if header.is_none() && columns.is_none() {
            return Ok(None);
        }
        let mut splitter = Splitter::new(delimiter);
        let cells = splitter.split(&row.text).unwrap_or_default();
        let line = header.unwrap_or(row).line;
        let headings = header.map_or(Vec::new(), |it| it.headings.clone());
        ensure!(
            !headings.iter().any(|it| it == "moves" || it == "move"),
            "line {line}: a table's moves are not read, and to ignore them would answer for another position; write JSON objects with nums and moves, or rename that column"
        );
        let is_like_row = |first: &String| {
            !is_label(first)
                && words::is_word(first) == cells.first().is_some_and(|it| words::is_word(it))
        };
        ensure!(
            !headings.iter().any(|it| it == "1")
                || headings.iter().any(|it| it == "0")
                || !headings.first().is_some_and(is_like_row),
            "line {line}: this could be a header or a row; give the table headings such as n1,n2,n3"
        );
        let width = header.unwrap_or(row).headings.len().max(1);
        let unlabelled = Vec::from_iter((0..headings.len()).filter(|&it| !is_label(&headings[it])));
        let joins_lines = options.format.is_some_and(|it| it != Format::Rows);
        let played = match columns {
            Some(columns) => columns.places(&headings, width),
            None if joins_lines && unlabelled.len() == 1 => Ok(unlabelled.clone()),
            None => columns::shown(&headings, &cells)
                .ok_or("this header does not show which columns hold the row".into()),
        };
        let played = played.map_err(|problem| match list(headings.iter()) {
            _ if header.is_none() => anyhow!("line {line}: {problem}; this table has no header"),
            all => anyhow!("line {line}: {problem}; its headings are {all}; name the row's with --columns, or start this line with \"# \" if it is a title"),
        })?;
        if header.is_some() {
            let played = list(played.iter().map(|&place| &headings[place]));
            (options.note)(&format!(
                "line {line}: skipped as a header; the row is under {played}"
            ));
        }
        let played_end = played.iter().max().map_or(0, |last| last + 1);
        let may_shift = |it: &usize| delimiter == SPACES && !played.contains(it);
        let named = (0..headings.len())
            .rfind(|&it| !headings[it].is_empty())
            .map_or(0, |it| it + 1);
        let is_open = columns.is_some_and(Columns::is_open);
        Ok(Some(Self {
            is_chosen: columns.is_some(),
            fewest_cells: match header {
                Some(_) if named > played_end || unlabelled.iter().any(may_shift) => named,
                None if !is_open => played_end,
                _ => 0,
            },
            may_be_column: columns.is_some() || width == 1,
            is_open,
            splitter,
            header: header.map_or(String::new(), |it| it.text.clone()),
            headings,
            played,
        }))
    }

    pub(super) fn read(&mut self, line: u64, text: &str) -> Result<Item> {
        let cells = match self.splitter.split(without_comment(text)) {
            _ if text == self.header => return Ok(Item::failed(line, "this repeats the header")),
            Ok(cells) => cells,
            Err(problem) => return Ok(Item::failed(line, problem)),
        };
        let cell = |place: usize| cells.get(place).copied().unwrap_or_default();
        let played_end = self.played.iter().max().map_or(0, |last| last + 1);
        let more = played_end..if self.is_open { cells.len() } else { 0 };
        let places = self.played.iter().copied().chain(more.clone());
        let mut item = match self.played[..] {
            [place] if more.is_empty() => read_list(line, cell(place))?,
            _ => read_numbers(line, places.map(|place| (place, cell(place)))),
        };
        let id = self.headings.iter().position(|it| it == "id");
        item.extras.id = id.map(|place| crate::id::Id::from_text(cell(place)));
        let count = cells.len();
        let is_unheaded = |&place: &usize| self.headings.get(place).is_none_or(String::is_empty);
        let is_dropped = |place: usize| !cell(place).is_empty() && !self.played.contains(&place);
        if count < self.fewest_cells
            || !self.is_chosen && (1..count).filter(is_unheaded).any(is_dropped)
        {
            let problem = format!(
                "its {count} cells do not match the table's columns; head each one, or pass --columns"
            );
            item.problem = Some(problem);
        } else if cell(0).starts_with(char::is_alphabetic)
            && regex!(r"(?i)^(grand |sub)?(totals?|sum|average|mean):?$").is_match(cell(0))
        {
            item.fail(line, "this line is a total, and not a row");
        }
        Ok(item)
    }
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
    let Some(start) = array::start(cell) else {
        let mut item = cells::read_line(&mut Lines::of_one(cell.into(), line), Setting::Plain)?;
        // The comma of `1,5` could mark decimals.
        item.may_be_one_number |= item.numbers.len() == 2 && !cell.contains([' ', ';']);
        return Ok(item.shaped(Shape::InOneCell));
    };
    let mut items = VecDeque::new();
    Array::new(line, false).read(&mut Lines::of_one(cell[start..].into(), line), &mut items)?;
    let only = items.pop_front().filter(|_| items.is_empty());
    Ok(only.unwrap_or_else(|| Item::failed(line, "the cell holds several rows")))
}

fn list<'a>(mut headings: impl Iterator<Item = &'a String>) -> String {
    let listed = Vec::from_iter(headings.by_ref().take(LISTED).map(|it| excerpt(it)));
    listed.join(", ") + headings.next().map_or("", |_| " and more")
}
