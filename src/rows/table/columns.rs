//! Which columns of a table hold the row: those that its header shows, or those that the user names.

use std::str::FromStr;

use crate::rows::number::{self, excerpt};

/// Whether a column with this heading has a whole row in each cell.
pub(super) fn is_list(heading: &str) -> bool {
    matches!(
        heading,
        "nums" | "piles" | "coins" | "arr" | "row" | "values"
    )
}

/// Whether a column with this heading only names the rows. pandas leaves its index unnamed.
pub(super) fn is_label(heading: &str) -> bool {
    matches!(heading, "id" | "index" | "")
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
    /// Whether it has a heading, and so needs a header.
    pub(super) fn has_heading(&self) -> bool {
        let mut names = self
            .ranges
            .iter()
            .flat_map(|(first, last)| last.iter().chain([first]));
        names.any(|name| name.parse::<usize>().is_err())
    }

    /// The places of the columns among `width`, from 0. `headings` are in lower case.
    pub(super) fn places(&self, headings: &[String], width: usize) -> Result<Vec<usize>, String> {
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
        let mut places = Vec::new();
        for (first, last) in &self.ranges {
            let range = place(first)?..=last.as_ref().map_or(Ok(width - 1), place)?;
            if range.is_empty() {
                return Err(format!("the range from {} runs backwards", excerpt(first)));
            }
            places.extend(range);
        }
        Ok(places)
    }

    /// Whether it takes every cell up to the end of each line.
    pub(super) fn is_open(&self) -> bool {
        self.ranges.last().is_some_and(|(_, last)| last.is_none())
    }
}

/// The columns that a header shows to hold the row, given the cells of the first line below it.
pub(super) fn shown(headings: &[String], first_cells: &[&str]) -> Option<Vec<usize>> {
    let named = (0..headings.len()).filter(|&it| is_list(&headings[it]));
    let cell = |place: usize| first_cells.get(place).copied().unwrap_or_default();
    let holds_number = |&place: &usize| number::parse(cell(place)).is_ok();
    let (of_numbers, of_lists): (Vec<usize>, Vec<usize>) = named.partition(holds_number);
    let is_only_column = headings.iter().filter(|it| !is_label(it)).count() == 1;
    match (&of_lists[..], &of_numbers[..]) {
        ([_], _) => Some(of_lists),
        ([], [_]) if is_only_column => Some(of_numbers),
        // Under a heading that is not known, a list is more likely to be the row than a series is.
        _ if first_cells
            .iter()
            .any(|it| regex!(r"^\W*\d+[, ]+-?\d+[, ]+-?\d|^\[").is_match(it)) =>
        {
            None
        }
        // A column of numbers that is headed `row` counts the rows.
        ([], _) if of_numbers.iter().all(|&it| headings[it] == "row") => series(headings),
        _ => None,
    }
}

/// A heading as a member of a series: the letters that are the same in all of them, and its count.
/// Letters count from 1, and have a stem that ends with a space.
fn member(heading: &str) -> Option<(String, usize)> {
    let stem = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "");
    if let Some(parts) = regex!(r"^(.*?)(\d{1,9})(?:st|nd|rd|th)?(\D*)$").captures(heading) {
        return Some((stem(&parts[1]) + &stem(&parts[3]), parts[2].parse().ok()?));
    }
    let parts = regex!(r"^(.*[ _.-]|)([a-z])$").captures(heading)?;
    let count = parts[2].as_bytes()[0] - b'a' + 1;
    Some((stem(&parts[1]) + " ", count.into()))
}

/// The place of each heading that starts a series, by being its first and having its second after it.
pub(super) fn series_starts(headings: &[String]) -> Vec<usize> {
    let members = Vec::from_iter(headings.iter().map(|it| member(it)));
    let has_next = |place: usize| match &members[place..] {
        [Some(this), Some(next), ..] => this.0 == next.0 && this.1 + 1 == next.1,
        _ => false,
    };
    let is_first = |&place: &usize| matches!(members[place], Some((_, 0 | 1)));
    let starts = |&place: &usize| has_next(place) && (place == 0 || !has_next(place - 1));
    (0..headings.len())
        .filter(is_first)
        .filter(starts)
        .collect()
}

/// The only series of headings that counts up, if no other heading could belong to it.
fn series(headings: &[String]) -> Option<Vec<usize>> {
    let [start] = series_starts(headings)[..] else {
        return None;
    };
    let (stem, first) = member(&headings[start])?;
    let is_next =
        |&(place, count): &(usize, usize)| member(&headings[place]) == Some((stem.clone(), count));
    let length = (start..headings.len())
        .zip(first..)
        .take_while(is_next)
        .count();
    // A member may have a remark after it, `aa` follows `z`, and pandas writes `coin,coin.1,coin.2`.
    let could_belong = |it: &String| {
        let bare = it.split(['(', '#']).next().unwrap_or_default().trim();
        member(bare).is_some_and(|it| it.0 == stem) || *it == stem && !it.is_empty() || it == "aa"
    };
    let mut others = headings[..start].iter().chain(&headings[start + length..]);
    // Each column of `game1,game2` is a game, and `p1,p2` are the players' scores.
    let is_other = regex!(
        r"^(game|row|case|test|match|round|run|trial|sample|example|list|set|deal|seed) ?$|player|score|total"
    );
    let is_other = is_other.is_match(&stem) || stem == "p" && length == 2;
    (!is_other && !others.any(could_belong)).then(|| (start..start + length).collect())
}
