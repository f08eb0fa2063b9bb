//! One contestant's matches so far, in memory that does not grow with their number.

use std::collections::BTreeMap;
use std::time::Duration;

use hdrhistogram::Histogram;

use super::fault::FaultKind;
use super::game::{Failure, FinishedMatch};
use super::mistake::Mistake;
use super::schedule::Fixture;
use super::stats::PointsLost;
use crate::game::{ByPlayer, Outcome, Player, Side};

/// How many of the worst decisions are kept.
const LISTED: usize = 5;

/// The longest time that the histograms tell apart, in nanoseconds. It is an hour.
const MAX_NANOS: u64 = 3_600_000_000_000;

/// Something that happened in a match, with the contestant in `seat`.
pub(crate) struct InMatch<T> {
    pub(crate) fixture: Fixture,
    pub(crate) seat: Player,
    pub(crate) what: T,
}

/// One of the costliest mistakes.
pub(crate) struct WorstDecision {
    pub(crate) mistake: Mistake,
    /// Both players' moves, up to and including the mistake.
    pub(crate) moves: Vec<Side>,
}

/// The matches that were finished from one seat.
#[derive(Clone, Copy, Default)]
pub(crate) struct Results {
    pub(crate) wins: u64,
    pub(crate) draws: u64,
    pub(crate) losses: u64,
    total_score: f64,
    total_best_score: f64,
    lacks_best_score: bool,
}

/// The failures of one kind.
pub(crate) struct Failures {
    pub(crate) count: u64,
    pub(crate) first: InMatch<Failure>,
}

/// A histogram of durations.
pub(crate) struct Times(Histogram<u64>);

#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) finished: u64,
    pub(crate) failed: u64,
    pub(crate) results: ByPlayer<Results>,
    pub(crate) points_lost: PointsLost,
    /// How many moves both players made.
    pub(crate) moves: u64,
    /// Whether any of its rows had an odd length.
    pub(crate) has_odd_row: bool,
    pub(crate) decisions: u64,
    pub(crate) mistakes: u64,
    /// The costliest mistakes, with the worst first.
    pub(crate) worst: Vec<InMatch<WorstDecision>>,
    /// The first of the mistakes that were made on the fewest numbers.
    pub(super) shortest: Option<Mistake>,
    pub(crate) failures: BTreeMap<FaultKind, Failures>,
    pub(crate) thinking: Times,
    pub(crate) round_trips: Times,
    /// How many matches have failed since one finished.
    failure_streak: u64,
    /// Whether so many matches in a row have failed that the rest would too.
    pub(super) is_failing: bool,
}

impl Results {
    /// The mean final score, if there has been a match.
    pub(crate) fn score(&self) -> Option<f64> {
        self.mean(self.total_score)
    }

    /// The highest mean score that anyone could have expected in those matches, if it is known.
    pub(crate) fn best_score(&self) -> Option<f64> {
        self.mean(self.total_best_score)
            .filter(|_| !self.lacks_best_score)
    }

    fn mean(&self, total: f64) -> Option<f64> {
        let matches = self.wins + self.draws + self.losses;
        (matches > 0).then(|| total / matches as f64)
    }

    fn plus(self, other: Self) -> Self {
        Self {
            wins: self.wins + other.wins,
            draws: self.draws + other.draws,
            losses: self.losses + other.losses,
            total_score: self.total_score + other.total_score,
            total_best_score: self.total_best_score + other.total_best_score,
            lacks_best_score: self.lacks_best_score || other.lacks_best_score,
        }
    }

    fn add(&mut self, seat: Player, finished: &FinishedMatch) {
        match finished.summary.outcome.and_then(Outcome::winner) {
            Some(winner) if winner == seat => self.wins += 1,
            Some(_) => self.losses += 1,
            None => self.draws += 1,
        }
        self.total_score += finished.summary.scores[seat] as f64;
        self.total_best_score += finished.best_score.unwrap_or_default();
        self.lacks_best_score |= finished.best_score.is_none();
    }
}

impl Tally {
    /// Its results from both seats together.
    pub(crate) fn total(&self) -> Results {
        self.results.first.plus(self.results.second)
    }

    /// Counts a finished match, which the contestant played from `seat`.
    pub(super) fn add(&mut self, fixture: &Fixture, seat: Player, finished: &FinishedMatch) {
        self.finished += 1;
        self.failure_streak = 0;
        self.results[seat].add(seat, finished);
        let moves = finished.history.moves();
        self.moves += moves.len() as u64;
        self.has_odd_row |= moves.len() % 2 == 1;

        let choices = &finished.choices[seat];
        self.decisions += choices.decisions;
        for mistake in &choices.mistakes {
            self.add_mistake(fixture, seat, mistake, moves);
        }
        self.thinking.add(&choices.thinking);
        self.round_trips.add(&finished.round_trips);
    }

    fn add_mistake(&mut self, fixture: &Fixture, seat: Player, mistake: &Mistake, moves: &[Side]) {
        self.mistakes += 1;
        let length = |mistake: &Mistake| mistake.position.remaining().len();
        if self
            .shortest
            .as_ref()
            .is_none_or(|shortest| length(mistake) < length(shortest))
        {
            self.shortest = Some(mistake.clone());
        }
        let is_as_bad =
            |other: &InMatch<WorstDecision>| other.what.mistake.points_lost >= mistake.points_lost;
        let rank = self.worst.partition_point(is_as_bad);
        if rank < LISTED {
            let worse = InMatch {
                fixture: fixture.clone(),
                seat,
                what: WorstDecision {
                    mistake: mistake.clone(),
                    moves: moves[..=mistake.position.ply() as usize].to_vec(),
                },
            };
            self.worst.insert(rank, worse);
            self.worst.truncate(LISTED);
        }
    }

    /// Counts a match that failed because of this contestant or the server.
    pub(super) fn add_failure(&mut self, fixture: &Fixture, seat: Player, failure: Failure) {
        self.failed += 1;
        self.failure_streak += 1;
        let kind = failure.fault.kind;
        let longest_streak = match kind {
            _ if failure.fault.is_fatal => 1,
            // Each such match has already spent some time trying to resume.
            FaultKind::ServerLost => 2,
            _ if self.finished == 0 => 12,
            _ => 30,
        };
        self.is_failing |= self.failure_streak >= longest_streak;
        let first = InMatch {
            fixture: fixture.clone(),
            seat,
            what: failure,
        };
        self.failures
            .entry(kind)
            .or_insert(Failures { count: 0, first })
            .count += 1;
    }

    /// Whether a match has failed because of this contestant or the server.
    pub(crate) fn has_faults(&self) -> bool {
        !self.failures.is_empty()
    }
}

impl Default for Times {
    fn default() -> Self {
        Self(Histogram::new_with_max(MAX_NANOS, 3).expect("these constants are in range"))
    }
}

impl Times {
    fn add(&mut self, times: &[Duration]) {
        for time in times {
            self.0.saturating_record(time.as_nanos() as u64);
        }
    }

    /// The mean, the 50th, 90th and 99th percentiles and the maximum, unless there are no times.
    pub(crate) fn summary(&self) -> Option<[Duration; 5]> {
        let [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1.0].map(|it| self.0.value_at_quantile(it));
        let nanos = [self.0.mean() as u64, p50, p90, p99, max];
        (!self.0.is_empty()).then(|| nanos.map(Duration::from_nanos))
    }
}
