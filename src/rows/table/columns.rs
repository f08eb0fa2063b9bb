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
        match ranges.iter().any(|(first, _)| first.is_empty()) {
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
    let holds_number = |&place: &usize| {
        first_cells
            .get(place)
            .is_some_and(|it| number::parse(it, false).is_ok())
    };
    let (of_numbers, of_lists): (Vec<usize>, Vec<usize>) = named.partition(holds_number);
    let is_only_column = headings.iter().filter(|it| !is_label(it)).count() == 1;
    match (&of_lists[..], &of_numbers[..]) {
        ([_], _) => Some(of_lists),
        ([], [_]) if is_only_column => Some(of_numbers),
        // A column of numbers that is headed `row` counts the rows.
        ([], _) if of_numbers.iter().all(|&it| headings[it] == "row") => series(headings),
        _ => None,
    }
}

/// A heading as a member of a series: what is the same in all of them, and its count. Letters count
/// from 1, and have a stem that no number has.
fn member(heading: &str) -> Option<(String, u64)> {
    if let Some(parts) = regex!(r"^(.*?)(\d{1,9})(?:st|nd|rd|th)?(\D*)$").captures(heading) {
        return Some((
            format!("{}{}", &parts[1], &parts[3]),
            parts[2].parse().ok()?,
        ));
    }
    let parts = regex!(r"^(.*[ _.-]|)([a-z])$").captures(heading)?;
    let count = parts[2].as_bytes()[0] - b'a' + 1;
    Some((format!("{}\n", &parts[1]), count.into()))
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
    let word = stem.trim_matches(|it: char| !it.is_alphanumeric());
    // Each column of `game1,game2` is a game.
    let names_games = regex!(
        r"^(game|row|case|test|match|round|player|score|run|trial|sample|example|list|set|deal|seed)$"
    );
    let mut places = Vec::new();
    for (place, heading) in headings.iter().enumerate() {
        match member(heading) {
            Some((own, count)) if own == stem => {
                if place != start + places.len() || count != first + places.len() as u64 {
                    return None;
                }
                places.push(place);
            }
            // pandas reads `coin,coin,coin` as `coin,coin.1,coin.2`.
            _ if heading == word && !word.is_empty() => return None,
            _ => {}
        }
    }
    // The next heading may be the next member misspelled, or with a remark after it.
    let next = headings
        .get(start + places.len())
        .map_or("", String::as_str);
    let mut readings = next.split(' ').take(1).chain([next]).filter_map(member);
    let may_go_on = readings.any(|(own, count)| {
        count == first + places.len() as u64 && own.ends_with('\n') == stem.ends_with('\n')
    });
    (!names_games.is_match(word) && !may_go_on).then_some(places)
}
