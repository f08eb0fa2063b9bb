//! One contestant's matches so far, in memory that does not grow with their number.

use std::collections::BTreeMap;

use anyhow::Result;
use hdrhistogram::Histogram;

use super::fault::FaultKind;
use super::game::{Failure, Mistake, Played};
use super::statistics::Losses;
use crate::game::{ByPlayer, Outcome, Player};

/// How many of the worst decisions are kept.
const LISTED: usize = 5;

/// The longest time that the histograms tell apart, in nanoseconds. It is an hour.
const MAX_NANOS: u64 = 3_600_000_000_000;

/// Something that happened in the match on `seed`, with the contestant in `seat`.
pub(crate) struct InMatch<T> {
    pub(crate) seed: u64,
    pub(crate) seat: Player,
    pub(crate) what: T,
}

#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct Results {
    pub(crate) wins: u64,
    pub(crate) draws: u64,
    pub(crate) losses: u64,
}

pub(crate) struct Tally {
    /// The program's command, or the strategy's name.
    pub(crate) name: String,
    pub(crate) finished: u64,
    pub(crate) failed: u64,
    pub(crate) results: ByPlayer<Results>,
    pub(crate) losses: Losses,
    /// Both players' moves.
    pub(crate) moves: u64,
    pub(crate) decisions: u64,
    pub(crate) mistakes: u64,
    /// The costliest mistakes, with the worst first.
    pub(crate) worst: Vec<InMatch<Mistake>>,
    /// The mistake on the shortest row.
    pub(super) shortest: Option<Mistake>,
    /// For each kind of failure, how many there were and the first of them.
    pub(crate) failures: BTreeMap<FaultKind, (u64, InMatch<Failure>)>,
    pub(crate) thinking_nanos: Histogram<u64>,
    pub(crate) round_trip_nanos: Histogram<u64>,
    /// How many matches have failed since one finished.
    failure_streak: u64,
    is_hopeless: bool,
}

impl Tally {
    pub(super) fn new(name: String) -> Result<Self> {
        Ok(Self {
            name,
            finished: 0,
            failed: 0,
            results: ByPlayer::default(),
            losses: Losses::default(),
            moves: 0,
            decisions: 0,
            mistakes: 0,
            worst: Vec::new(),
            shortest: None,
            failures: BTreeMap::new(),
            thinking_nanos: Histogram::new_with_max(MAX_NANOS, 3)?,
            round_trip_nanos: Histogram::new_with_max(MAX_NANOS, 3)?,
            failure_streak: 0,
            is_hopeless: false,
        })
    }

    pub(super) fn add(&mut self, seed: u64, seat: Player, played: Played) {
        (self.finished, self.failure_streak) = (self.finished + 1, 0);
        let results = &mut self.results[seat];
        match played.summary.outcome.and_then(Outcome::winner) {
            Some(winner) if winner == seat => results.wins += 1,
            Some(_) => results.losses += 1,
            None => results.draws += 1,
        }
        self.moves += played.history.moves().len() as u64;
        self.decisions += played.choices.decisions;
        for mistake in played.choices.mistakes {
            self.mistakes += 1;
            let length = |mistake: &Mistake| mistake.position.remaining().len();
            if self
                .shortest
                .as_ref()
                .is_none_or(|shortest| length(&mistake) < length(shortest))
            {
                self.shortest = Some(mistake.clone());
            }
            let rank = self
                .worst
                .partition_point(|it| it.what.points_lost >= mistake.points_lost);
            self.worst.insert(
                rank,
                InMatch {
                    seed,
                    seat,
                    what: mistake,
                },
            );
            self.worst.truncate(LISTED);
        }
        for (histogram, times) in [
            (&mut self.thinking_nanos, played.choices.thinking),
            (&mut self.round_trip_nanos, played.round_trips),
        ] {
            times
                .iter()
                .for_each(|time| histogram.saturating_record(time.as_nanos() as u64));
        }
    }

    pub(super) fn add_failure(&mut self, seed: u64, seat: Player, failure: Failure) {
        self.failed += 1;
        self.failure_streak += 1;
        let longest_streak = match failure.fault.kind {
            _ if failure.fault.is_fatal => 1,
            // Each of these has already tried for a while to resume.
            FaultKind::ServerLost => 2,
            _ if self.finished == 0 => 12,
            _ => 30,
        };
        self.is_hopeless |= self.failure_streak >= longest_streak;
        let first = InMatch {
            seed,
            seat,
            what: failure,
        };
        self.failures
            .entry(first.what.fault.kind)
            .or_insert((0, first))
            .0 += 1;
    }

    /// Whether so many matches in a row have failed that the rest would too.
    pub(super) fn is_hopeless(&self) -> bool {
        self.is_hopeless
    }
}
