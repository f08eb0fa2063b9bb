//! Which matches a run plays. Each row is played from the first seat and then from the second.

use crate::game::{Player, Row};
use crate::play::MixedDeal;
use crate::record::RowName;

/// A sample of dealt rows has seeds of its own, so that it does not depend on which ones are played.
const FIRST_SAMPLE_SEED: u64 = 1 << 63;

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
    pub(crate) name: RowName,
    pub(crate) row: Row,
}

/// One match of the schedule.
#[derive(Clone)]
pub(crate) struct Fixture {
    /// Its place in the run, from 1.
    pub(super) number: u64,
    pub(super) row: Row,
    /// It is absent if the seed dealt the row.
    pub(crate) name: Option<RowName>,
    /// It decides a built-in strategy's chances.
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

    /// Whether a comparison may stop once it is clear. A file's first rows need not be like the rest.
    pub(super) fn may_stop_early(&self) -> bool {
        matches!(self.rows, Rows::Dealt { .. })
    }

    /// The match at `index`, from 0.
    pub(super) fn fixture(&self, index: u64) -> Fixture {
        let place = index / 2;
        let seed = self.first_seed.wrapping_add(place);
        let (row, name) = match &self.rows {
            Rows::Dealt { deal, .. } => (deal.row(seed), None),
            Rows::Listed(rows) => {
                let listed = &rows[place as usize];
                (listed.row.clone(), Some(listed.name.clone()))
            }
        };
        Fixture {
            number: index + 1,
            row,
            name,
            seed,
            seat: [Player::First, Player::Second][(index % 2) as usize],
        }
    }

    /// Rows that stand for those that will be played, each with its seed. They are all the rows of a
    /// file, or `count` dealt ones of the greatest length.
    pub(super) fn sample(&self, count: usize) -> Vec<(Row, u64)> {
        match &self.rows {
            Rows::Dealt { deal, .. } => {
                let seeds = (FIRST_SAMPLE_SEED..).take(count);
                seeds.map(|seed| (deal.longest().row(seed), seed)).collect()
            }
            Rows::Listed(_) => {
                let fixtures = (0..self.matches())
                    .step_by(2)
                    .map(|index| self.fixture(index));
                fixtures
                    .map(|fixture| (fixture.row, fixture.seed))
                    .collect()
            }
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
