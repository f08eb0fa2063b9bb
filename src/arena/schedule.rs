//! Which matches a run plays. Each row is played from the first seat and then from the second.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use crate::game::{Player, Row};
use crate::play::MixedDeal;
use crate::record::RowName;

pub(crate) struct Schedule {
    pub(crate) rows: Rows,
    /// The first row's seed. The rest count up from it.
    pub(crate) first_seed: u64,
}

pub(crate) enum Rows {
    /// Each seed deals a row, for up to this many matches.
    Dealt { deal: MixedDeal, matches: u32 },
    /// The rows of a file, all of which are played.
    Listed(Vec<ListedRow>),
}

pub(crate) struct ListedRow {
    name: RowName,
    row: Row,
    /// The places of the first and the last row in the file that have these same numbers.
    copies: RangeInclusive<u64>,
}

impl Rows {
    pub(crate) fn listed(rows: Vec<(RowName, Row)>) -> Self {
        let mut places: HashMap<&[i64], RangeInclusive<u64>> = HashMap::new();
        for (place, (_, row)) in (0..).zip(&rows) {
            let copies = places.entry(row.numbers()).or_insert(place..=place);
            *copies = *copies.start()..=place;
        }
        let listed = |(name, row): &(RowName, Row)| ListedRow {
            name: name.clone(),
            row: row.clone(),
            copies: places[row.numbers()].clone(),
        };
        Self::Listed(rows.iter().map(listed).collect())
    }
}

/// One match of the schedule.
#[derive(Clone)]
pub(crate) struct Fixture {
    /// Its place in the run, from 1.
    pub(super) number: u64,
    pub(crate) row: Row,
    /// Identifies the row. If a file has the same row several times, all its copies share a key.
    pub(super) row_key: u64,
    /// Whether it is the last match with that key.
    pub(super) ends_row: bool,
    /// The row's name in its file, or `None` if the seed dealt the row.
    pub(crate) name: Option<RowName>,
    /// The seed of a built-in strategy's random moves.
    pub(crate) seed: u64,
    /// The bot's seat.
    pub(crate) seat: Player,
}

impl Schedule {
    /// How many matches the bot plays, at most.
    pub(crate) fn matches(&self) -> u64 {
        match &self.rows {
            Rows::Dealt { matches, .. } => u64::from(*matches),
            Rows::Listed(rows) => 2 * rows.len() as u64,
        }
    }

    /// The match at `index`, from 0.
    pub(super) fn fixture(&self, index: u64) -> Fixture {
        let place = index / 2;
        let seed = self.first_seed.wrapping_add(place);
        let (row, name, copies) = match &self.rows {
            Rows::Dealt { deal, .. } => (deal.row(seed), None, place..=place),
            Rows::Listed(rows) => {
                let listed = &rows[place as usize];
                (
                    listed.row.clone(),
                    Some(listed.name.clone()),
                    listed.copies.clone(),
                )
            }
        };
        Fixture {
            number: index + 1,
            row,
            row_key: *copies.start(),
            ends_row: index == 2 * copies.end() + 1,
            name,
            seed,
            seat: [Player::First, Player::Second][(index % 2) as usize],
        }
    }

    /// The most numbers that a row has.
    pub(super) fn longest(&self) -> usize {
        match &self.rows {
            Rows::Dealt { deal, .. } => deal.longest().length(),
            Rows::Listed(rows) => {
                let lengths = rows.iter().map(|listed| listed.row.numbers().len());
                lengths.max().unwrap_or(1)
            }
        }
    }
}
