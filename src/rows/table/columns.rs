//! Which columns of a table hold the row: those that its header shows, or those that the user names.

use std::collections::BTreeSet;
use std::str::FromStr;

use super::candidate::Candidate;
use super::heading::{Kind, Style};
use crate::rows::number::excerpt;
use crate::rows::{array, words};

/// What becomes of a table's columns, by their places from 0. The rest are left out.
#[derive(Clone)]
pub(super) struct Selection {
    /// The columns that hold the row. If there is one, each of its cells holds a list.
    pub(super) played: Vec<usize>,
    /// Whether the row goes on to the end of each line, however many headings there are.
    pub(super) is_open: bool,
    /// The columns that nothing says to leave out, and that must therefore hold no number.
    pub(super) unexplained: Vec<usize>,
}

impl Selection {
    /// Leaves out every other column, except those after the last heading. A spreadsheet makes
    /// those when a row runs on past its heading.
    fn of(played: Vec<usize>, headings: &[String]) -> Self {
        let mut unexplained = Vec::from_iter(named_width(headings)..headings.len());
        if !unexplained.is_empty() {
            let sorted = BTreeSet::from_iter(&played);
            unexplained.retain(|place| !sorted.contains(place));
        }
        Self {
            played,
            is_open: false,
            unexplained,
        }
    }
}

/// How many columns there are up to the last that has a heading.
pub(super) fn named_width(headings: &[String]) -> usize {
    headings
        .iter()
        .rposition(|it| !it.is_empty())
        .map_or(0, |last| last + 1)
}

/// Headings, places from 1, and ranges of either, as `--columns` gives them.
#[derive(Clone, Debug)]
pub(crate) struct Columns {
    pub(crate) text: String,
    /// The first and the last column of each part. A range with no end has no last.
    ranges: Vec<(String, Option<String>)>,
}

impl FromStr for Columns {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |part: &str| {
            let part = part.to_lowercase();
            let (first, last) = part.split_once("..").unwrap_or((&part, &part));
            let [first, last] = [first, last].map(|it| it.trim().to_owned());
            (first, Some(last).filter(|it| !it.is_empty()))
        };
        let ranges = Vec::from_iter(text.split(',').map(range));
        let is_open_early = ranges.iter().rev().skip(1).any(|(_, last)| last.is_none());
        match is_open_early || ranges.iter().any(|(first, _)| first.is_empty()) {
            true => Err("write headings or places, such as a,b,c or left..right or 2.."),
            false => Ok(Self {
                text: text.into(),
                ranges,
            }),
        }
    }
}

impl Columns {
    /// Whether it could be only places, and so needs no header.
    pub(super) fn are_places(&self) -> bool {
        let ranges = self.ranges.iter();
        let mut names = ranges.flat_map(|(first, last)| last.iter().chain([first]));
        names.all(|name| matches!(name.parse::<usize>(), Ok(1..)))
    }

    /// Whether a line has all these columns.
    pub(super) fn fits(&self, header: &Candidate) -> bool {
        self.select(&header.cells, header.width()).is_ok()
    }

    pub(super) fn are_headings_of(&self, header: &Candidate) -> bool {
        !self.are_places() && self.fits(header)
    }

    /// Finds the columns among `width`. `headings` are in lower case, and there may be none.
    pub(super) fn select(&self, headings: &[String], width: usize) -> Result<Selection, String> {
        // Under pandas's `0,1,2`, a number could be a place or a heading, and is the heading.
        let has_numbered_heading = headings.iter().any(|it| it.parse::<usize>().is_ok());
        let place = |name: &String| {
            let found = Vec::from_iter((0..headings.len()).filter(|&it| headings[it] == *name));
            match (&found[..], name.parse::<usize>()) {
                (&[place], _) => Ok(place),
                ([], Ok(place @ 1..)) if place <= width && !has_numbered_heading => Ok(place - 1),
                ([], _) => Err(format!("there is no column {}", excerpt(name))),
                _ => Err(format!("several columns are headed {}", excerpt(name))),
            }
        };
        let end = if headings.is_empty() {
            width
        } else {
            named_width(headings)
        };
        let (mut played, mut is_open) = (Vec::new(), false);
        for (first, last) in &self.ranges {
            let start = place(first)?;
            let range = start
                ..last
                    .as_ref()
                    .map_or(Ok(end.max(start + 1)), |it| place(it).map(|it| it + 1))?;
            if range.is_empty() {
                return Err(format!("the range from {} runs backwards", excerpt(first)));
            }
            // Under any earlier heading, a longer line could have an index that moves the row.
            let is_last_heading = start + 1 == end && self.ranges.len() == 1;
            is_open = last.is_none() && (!headings.contains(first) || is_last_heading);
            played.extend(range);
        }
        let mut selection = Selection::of(played, headings);
        if is_open {
            selection.is_open = true;
            selection.unexplained.clear();
        }
        Ok(selection)
    }
}

/// The columns that a header shows to hold the row, given the cells of the first line below it.
pub(super) fn from_headings(header: &Candidate, first_cells: &[&str]) -> Option<Selection> {
    let cell = |place: usize| first_cells.get(place).copied().unwrap_or_default();
    let places = 0..header.width();
    let is_list = |&place: &usize| {
        header.kinds[place] == Kind::List && (header.width() == 1 || may_hold_list(cell(place)))
    };
    let lists = Vec::from_iter(places.clone().filter(is_list));
    match (&lists[..], &header.series[..]) {
        ([_], _) => Some(Selection::of(lists, &header.cells)),
        ([], [series]) if series.style != Style::Bare || header.is_numbered() => {
            let is_unexplained = |place: &usize| {
                !series.places.contains(place) && header.kinds[*place] != Kind::Other
            };
            let unexplained = Vec::from_iter(places.filter(is_unexplained));
            let holds_words = unexplained.iter().all(|&it| holds_no_number(cell(it)));
            holds_words.then(|| Selection {
                played: series.places.clone().collect(),
                is_open: false,
                unexplained,
            })
        }
        _ => None,
    }
}

/// Whether a cell holds several numbers or an array, or is empty.
fn may_hold_list(cell: &str) -> bool {
    let mut tokens = words::tokens(cell);
    let has_several = tokens.next().is_some_and(words::is_numeric) && tokens.next().is_some();
    has_several || cell.is_empty() || words::is_missing_value(cell) || array::start(cell).is_some()
}

/// Whether a cell is empty, or holds words, a date or a time. `week 3` is words, but `3 kg`,
/// `take 3 9` and `f(3)` are not.
pub(super) fn holds_no_number(cell: &str) -> bool {
    if !cell.contains(char::is_numeric) {
        return true;
    }
    let first = cell.chars().find(|it| it.is_alphanumeric());
    if first.is_some_and(char::is_numeric) {
        return regex!(r"^(\d{4}-\d\d-\d\d|\d\d?[/.]\d\d?[/.]\d{4}|\d\d?:\d\d)").is_match(cell);
    }
    let is_number = |it: &str| !it.contains(char::is_alphabetic);
    let mut pairs = words::tokens(cell).zip(words::tokens(cell).skip(1));
    let has_pair = pairs.any(|(this, next)| is_number(this) && is_number(next));
    let has_bracket = |pair: &[u8; 2]| matches!(pair, [b'(' | b'[' | b'{', b'-' | b'0'..=b'9']);
    !has_pair && !cell.as_bytes().array_windows().any(has_bracket)
}
