//! Which matches a run plays. Each row is played from the first seat and then from the second.

use crate::game::{Player, Row};
use crate::play::MixedDeal;

/// A sample has seeds of its own, so that it does not depend on which ones are played.
const FIRST_SAMPLE_SEED: u64 = 1 << 63;

pub(crate) struct Schedule {
    pub(crate) deal: MixedDeal,
    /// The first row's seed. The rest count up from it.
    pub(crate) first_seed: u64,
    /// How many matches the bot plays, at most.
    pub(crate) matches: u32,
}

/// One match of the schedule.
#[derive(Clone)]
pub(crate) struct Fixture {
    /// Its place in the run, from 1.
    pub(super) number: u64,
    pub(super) row: Row,
    /// It deals the row, and decides a built-in strategy's chances.
    pub(crate) seed: u64,
    /// The bot's seat.
    pub(crate) seat: Player,
}

impl Schedule {
    /// The match at `index`, from 0.
    pub(super) fn fixture(&self, index: u32) -> Fixture {
        let seed = self.first_seed.wrapping_add((index / 2).into());
        Fixture {
            number: u64::from(index) + 1,
            row: self.deal.row(seed),
            seed,
            seat: [Player::First, Player::Second][index as usize % 2],
        }
    }

    /// About `count` rows like the longest that will be played, each with its seed.
    pub(super) fn sample(&self, count: usize) -> Vec<(Row, u64)> {
        let seeds = (FIRST_SAMPLE_SEED..).take(count);
        seeds
            .map(|seed| (self.deal.longest().row(seed), seed))
            .collect()
    }

    /// The most numbers that a row has.
    pub(crate) fn longest(&self) -> usize {
        self.deal.longest().length()
    }
}
