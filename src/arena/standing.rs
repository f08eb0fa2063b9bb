//! How one bot has done in a run.

use std::collections::BTreeMap;

use super::fault::Fault;
use super::game::FinishedMatch;
use super::lineup::Role;
use super::mistake::Mistake;
use super::row_sums::{RowSums, Sum};
use super::schedule::Fixture;
use super::shrink::NotShrunk;
use super::stats::Comparison;
use super::tally::Tally;
use crate::analysis::Summary;

#[derive(Default)]
pub(crate) struct Standing {
    /// The bot's place in the lineup.
    pub(crate) bot: usize,
    pub(crate) tally: Tally,
    /// The opponent's side of its matches, and its lead over that, if the opponent is a program.
    pub(crate) opponent: Option<(Tally, Comparison)>,
    /// How it compares with its baseline, or with the next bot in a ranking.
    pub(crate) over_next: Option<Comparison>,
    /// Its place in a ranking, from 1. Bots with equal scores share one.
    pub(crate) rank: Option<usize>,
    /// The disqualification that leaves it with no result at all, and whose that is.
    pub(crate) voided_by: Option<(Role, Fault)>,
    /// Whether it has held up a ranking too often.
    pub(super) has_too_many_timeouts: bool,
    /// What the search for a smaller mistake found, if there was one.
    pub(crate) shrunk: Option<Result<Mistake, NotShrunk>>,
    /// Its score on each row. It is kept only for a ranking, since it grows with the run.
    pub(super) row_scores: Option<Vec<Sum>>,
    /// The sums for rows that may have more matches to be counted, by row key.
    pub(super) open_rows: BTreeMap<u64, RowSums>,
}

impl Standing {
    /// `baselines` is the same fixture as the baseline finished it.
    pub(super) fn add(
        &mut self,
        fixture: &Fixture,
        finished: &FinishedMatch,
        baselines: Option<Summary>,
    ) {
        let sums = self.open_rows.entry(fixture.row_key).or_default();
        sums.add(fixture.seat, finished.summary, baselines);
        self.tally.add(fixture, fixture.seat, finished);
        if let Some((tally, _)) = &mut self.opponent {
            tally.add(fixture, fixture.seat.other(), finished);
        }
    }

    /// Counts each open row as one observation.
    pub(super) fn end_rows(&mut self) {
        while let Some((_, sums)) = self.open_rows.pop_first() {
            sums.points_lost.add_to(&mut self.tally.points_lost);
            if let Some(scores) = &mut self.row_scores {
                scores.push(sums.score);
            }
            if let Some(comparison) = &mut self.over_next {
                sums.score_difference.add_to_comparison(comparison);
            }
            if let Some((tally, lead)) = &mut self.opponent {
                sums.opponents_points_lost.add_to(&mut tally.points_lost);
                // One seat has an advantage, so a lead counts only if it is from both.
                if sums.lead.has_both_seats_alike() {
                    sums.lead.add_to_comparison(lead);
                }
            }
        }
    }

    /// Whether it has no result, or so many of its matches have failed that the rest would too.
    pub(crate) fn is_failing(&self) -> bool {
        let is_opponent_failing = self.opponent.as_ref().is_some_and(|it| it.0.is_failing);
        self.tally.is_failing
            || self.has_too_many_timeouts
            || is_opponent_failing
            || self.voided_by.is_some()
    }

    /// Whether it has a result, and no match is missing from that.
    pub(crate) fn is_complete(&self) -> bool {
        self.voided_by.is_none() && self.tally.failed == 0
    }

    /// The mistake that the search found, or else the real one that was made on the fewest numbers.
    pub(crate) fn smallest_mistake(&self) -> Option<&Mistake> {
        match &self.shrunk {
            Some(Ok(mistake)) => Some(mistake),
            _ if self.voided_by.is_some() => None,
            _ => self.tally.shortest.as_ref(),
        }
    }

    /// Its mean score in a ranking, where a repeated row counts once.
    pub(crate) fn ranked_score(&self) -> f64 {
        let rows = self
            .row_scores
            .iter()
            .flatten()
            .filter_map(|it| it.per_copy());
        rows.clone().map(|it| it.0).sum::<f64>() / rows.map(|it| it.1).sum::<f64>()
    }

    /// Its score on each row, minus that of another ranked bot.
    pub(super) fn minus<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Sum> {
        let [ours, theirs] = [self, other].map(|it| it.row_scores.iter().flatten());
        ours.zip(theirs).map(|(ours, theirs)| ours.minus(*theirs))
    }
}
