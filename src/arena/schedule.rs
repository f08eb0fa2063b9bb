//! Which matches a run plays. Each row is played from the first seat and then from the second.

use std::collections::HashMap;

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

/// A row of a file with its name, and the place of the first row there that has the same numbers.
type ListedRow = (RowName, Row, u64);

impl Rows {
    pub(crate) fn listed(rows: &[(RowName, Row)]) -> Self {
        let mut first_places = HashMap::new();
        let mut listed = Vec::new();
        for (place, (name, row)) in (0..).zip(rows) {
            let first = *first_places.entry(row.numbers()).or_insert(place);
            listed.push((name.clone(), row.clone(), first));
        }
        Self::Listed(listed)
    }
}

/// A row and a seat, which each bot plays one match on.
#[derive(Clone)]
pub(crate) struct Fixture {
    /// Its place in the run, from 1.
    pub(super) number: u64,
    pub(crate) row: Row,
    /// Identifies the row. If a file has the same row several times, all its copies share a key.
    pub(super) row_key: u64,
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
        let (row, name, row_key) = match &self.rows {
            Rows::Dealt { deal, .. } => (deal.row(seed), None, place),
            Rows::Listed(rows) => {
                let (name, row, first_place) = rows[place as usize].clone();
                (row, Some(name), first_place)
            }
        };
        Fixture {
            number: index + 1,
            row,
            row_key,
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
                let lengths = rows.iter().map(|(_, row, _)| row.numbers().len());
                lengths.max().unwrap_or(1)
            }
        }
    }
}
