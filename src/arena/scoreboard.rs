//! The statistics of every contestant in a run so far.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::mem;

use anyhow::Result;

use super::game::MatchResult;
use super::lineup::{Lineup, Role};
use super::round::Round;
use super::row_sums::{RowSums, Sum};
use super::schedule::{Fixture, Schedule};
use super::stats::{ConfidenceSequence, Verdict, score_bound};
use super::tally::Tally;

pub(crate) struct Scoreboard {
    pub(crate) bot: Tally,
    pub(crate) baseline: Option<Baseline>,
    /// The opponent's figures, if it is a program.
    pub(crate) opponent: Option<Opponent>,
    /// The bot's score on each row. It is kept only for a ranking, since it grows with the run.
    pub(super) row_scores: Option<Vec<Sum>>,
    /// The sums for rows that still have matches to be counted, by row key.
    open_rows: BTreeMap<u64, RowSums>,
}

/// The baseline's own figures, and how the bot's compare with them.
pub(crate) struct Baseline {
    pub(crate) tally: Tally,
    /// The bot's score minus the baseline's.
    pub(crate) score: ConfidenceSequence,
}

pub(crate) struct Opponent {
    /// Its matches against the bot, and all its faults.
    pub(crate) tally: Tally,
    /// The bot's score minus the opponent's.
    pub(crate) lead: ConfidenceSequence,
}

impl Scoreboard {
    pub(super) fn new(lineup: &Lineup, schedule: &Schedule) -> Result<Self> {
        let mut scoreboard = Self {
            bot: Tally::new(lineup.bot.name.clone())?,
            baseline: None,
            opponent: None,
            row_scores: None,
            open_rows: BTreeMap::new(),
        };
        let bound = LazyCell::new(|| score_bound(schedule, &lineup.opponent));
        if let Some(baseline) = &lineup.baseline {
            scoreboard.baseline = Some(Baseline {
                tally: Tally::new(baseline.name.clone())?,
                score: ConfidenceSequence::new(*bound),
            });
        }
        if lineup.opponent.program().is_some() {
            // The bot could have had the opponent's scores from the same seats, so the bound on two
            // bots' scores holds for the lead too.
            scoreboard.opponent = Some(Opponent {
                tally: Tally::new(lineup.opponent.name.clone())?,
                lead: ConfidenceSequence::new(*bound),
            });
        }
        Ok(scoreboard)
    }

    pub(super) fn add(&mut self, round: Round) {
        let fixture = &round.fixture;
        self.open_rows
            .entry(fixture.row_key)
            .or_default()
            .add(&round);
        let mut opponent = self.opponent.as_mut().map(|it| &mut it.tally);
        if let Some((baseline, result)) = self.baseline.as_mut().zip(round.baseline) {
            count(
                &mut baseline.tally,
                opponent.as_deref_mut(),
                fixture,
                result,
            );
        }
        if let (Some(opponent), Ok(played)) = (&mut opponent, &round.bot) {
            opponent.add(fixture, fixture.seat.other(), played);
        }
        count(&mut self.bot, opponent, fixture, round.bot);
        if fixture.ends_row
            && let Some(sums) = self.open_rows.remove(&fixture.row_key)
        {
            self.end_row(&sums);
        }
    }

    /// Counts the rows that were only partly played when the run stopped.
    pub(super) fn end_open_rows(&mut self) {
        for sums in mem::take(&mut self.open_rows).values() {
            self.end_row(sums);
        }
    }

    fn end_row(&mut self, sums: &RowSums) {
        if let Some(scores) = &mut self.row_scores {
            scores.push(sums.score);
        }
        sums.points_lost
            .add_to_points_lost(&mut self.bot.points_lost);
        if let Some(Opponent { tally, lead }) = &mut self.opponent {
            sums.opponents_points_lost
                .add_to_points_lost(&mut tally.points_lost);
            sums.lead.add_to_test(lead);
        }
        if let Some(baseline) = &mut self.baseline {
            sums.baselines_points_lost
                .add_to_points_lost(&mut baseline.tally.points_lost);
            sums.score_difference.add_to_test(&mut baseline.score);
        }
    }

    /// The bot's mean score in a ranking, where a repeated row counts once.
    pub(crate) fn ranked_score(&self) -> f64 {
        let rows = || {
            self.row_scores
                .iter()
                .flatten()
                .filter_map(|sum| sum.per_copy())
        };
        rows().map(|(total, _)| total).sum::<f64>()
            / rows().map(|(_, matches)| matches).sum::<f64>()
    }

    /// How the bot compares with its baseline, if it has one.
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        let baseline = self.baseline.as_ref()?;
        Some(self.verdict_on(&baseline.score, &baseline.tally))
    }

    /// How the bot compares with `other`. A program is not ahead if it has failed matches, since
    /// those may be just the ones that it would have lost.
    pub(crate) fn verdict_on(&self, difference: &ConfidenceSequence, other: &Tally) -> Verdict {
        match difference.verdict() {
            Verdict::Better if !self.bot.failures.is_empty() => Verdict::Undecided,
            Verdict::Worse if !other.failures.is_empty() => Verdict::Undecided,
            verdict => verdict,
        }
    }

    /// How many of the bot's and the baseline's matches have failed.
    pub(crate) fn failed(&self) -> u64 {
        self.bot.failed + self.baseline.as_ref().map_or(0, |it| it.tally.failed)
    }

    /// Whether so many matches in a row have failed that the rest would too.
    pub(super) fn should_abort(&self) -> bool {
        self.tallies().any(|(_, tally)| tally.should_abort())
    }

    pub(crate) fn tallies(&self) -> impl Iterator<Item = (Role, &Tally)> {
        let baseline = self.baseline.as_ref().map(|it| (Role::Baseline, &it.tally));
        let opponent = self.opponent.as_ref().map(|it| (Role::Opponent, &it.tally));
        [(Role::Bot, &self.bot)]
            .into_iter()
            .chain(baseline)
            .chain(opponent)
    }
}

/// Counts a match of the bot's or the baseline's. A fault is blamed on the program that made it.
fn count(rated: &mut Tally, opponent: Option<&mut Tally>, fixture: &Fixture, result: MatchResult) {
    match (result, opponent) {
        (Ok(played), _) => rated.add(fixture, fixture.seat, &played),
        (Err(failure), Some(opponent)) if failure.is_opponents => {
            rated.failed += 1;
            opponent.add_failure(fixture, fixture.seat.other(), *failure);
        }
        (Err(failure), _) => rated.add_failure(fixture, fixture.seat, *failure),
    }
}
