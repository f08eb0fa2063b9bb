//! The statistics of every bot in a run so far.

use std::collections::BTreeMap;
use std::mem;

use super::game::MatchResult;
use super::lineup::Lineup;
use super::row_sums::{RowSums, Sum};
use super::schedule::{Fixture, Rows, Schedule};
use super::stats::{Differences, score_bound};
use super::tally::Tally;
use crate::game::Player;

pub(super) struct Scoreboard {
    /// One for each bot, in the lineup's order.
    pub(super) entries: Vec<Entry>,
    /// What each comparison starts from, if the bots are to be ranked.
    pub(super) ranking: Option<Differences>,
}

/// One bot's statistics.
#[derive(Default)]
pub(super) struct Entry {
    pub(super) tally: Tally,
    /// Its matches as the opponent played them, if that is a program.
    pub(super) opponent: Option<Tally>,
    /// Its score minus that program's.
    pub(super) over_opponent: Option<Differences>,
    /// Its score minus its baseline's.
    pub(super) over_baseline: Option<Differences>,
    /// Its score on each row. It is kept only for a ranking, since it grows with the run.
    pub(super) row_scores: Vec<Sum>,
    /// The sums for rows that still have matches to be counted, by row key.
    open_rows: BTreeMap<u64, RowSums>,
}

impl Scoreboard {
    pub(super) fn new(lineup: &Lineup, schedule: &Schedule) -> Self {
        let has_program_opponent = lineup.opponent.program().is_some();
        // The bot could have had the opponent's scores from the same seats, so the test for two
        // bots' scores suits its lead over the opponent too.
        let is_compared = lineup.bots.len() > 1 || has_program_opponent;
        let empty = match &schedule.rows {
            Rows::Dealt { deal, .. } if is_compared => {
                Differences::dealt(score_bound(deal.longest(), &lineup.opponent))
            }
            _ => Differences::default(),
        };
        let differences = |is_needed: bool| is_needed.then(|| empty.clone());
        let entry = |place: usize| {
            let is_baseline = place > 0 && !lineup.is_ranking();
            let over_opponent = differences(has_program_opponent && !is_baseline);
            Entry {
                opponent: over_opponent.is_some().then(Tally::default),
                over_opponent,
                over_baseline: differences(place == 0 && lineup.baseline().is_some()),
                ..Entry::default()
            }
        };
        Self {
            entries: (0..lineup.bots.len()).map(entry).collect(),
            ranking: differences(lineup.is_ranking()),
        }
    }

    /// Counts a round, which has a result for each bot that played in it.
    pub(super) fn add(&mut self, fixture: &Fixture, results: Vec<Option<MatchResult>>) {
        let is_ranking = self.ranking.is_some();
        let baselines = match results.get(1) {
            Some(Some(Ok(finished))) if !is_ranking => Some(finished.summary),
            _ => None,
        };
        for (place, result) in results.into_iter().enumerate() {
            let Some(result) = result else { continue };
            let entry = &mut self.entries[place];
            if let Ok(finished) = &result {
                let sums = entry.open_rows.entry(fixture.row_key).or_default();
                sums.add(fixture.seat, finished.summary, baselines);
            }
            // A file may have the row again, so its rows stay open until the end.
            if fixture.name.is_none()
                && fixture.seat == Player::Second
                && let Some(sums) = entry.open_rows.remove(&fixture.row_key)
            {
                entry.end_row(&sums, is_ranking);
            }
            match result {
                Ok(finished) => {
                    entry.tally.add(fixture, fixture.seat, &finished);
                    if let Some(opponent) = &mut entry.opponent {
                        opponent.add(fixture, fixture.seat.other(), &finished);
                    }
                }
                Err(failure) if failure.is_opponents => {
                    entry.tally.failed += 1;
                    // The opponent's faults against a baseline are listed with those against the bot.
                    let entry = &mut self.entries[if is_ranking { place } else { 0 }];
                    if let Some(opponent) = &mut entry.opponent {
                        opponent.add_failure(fixture, fixture.seat.other(), *failure);
                    }
                }
                Err(failure) => entry.tally.add_failure(fixture, fixture.seat, *failure),
            }
        }
    }

    /// Counts the rows of a file, or a dealt row that was played from only one seat.
    pub(super) fn end_open_rows(&mut self) {
        for entry in &mut self.entries {
            for sums in mem::take(&mut entry.open_rows).values() {
                entry.end_row(sums, self.ranking.is_some());
            }
        }
    }

    /// Whether the bot has been shown to be better or worse than its baseline, by a test that allows
    /// the run to stop there.
    pub(super) fn is_decided(&self) -> bool {
        let [bot, baseline] = &self.entries[..] else {
            return false;
        };
        let differences = bot.over_baseline.as_ref();
        differences.is_some_and(|it| {
            it.allows_early_stop([&bot.tally, &baseline.tally].map(Tally::has_faults))
        })
    }
}

impl Entry {
    fn end_row(&mut self, sums: &RowSums, is_ranking: bool) {
        if is_ranking {
            self.row_scores.push(sums.score);
        }
        sums.points_lost
            .add_to_points_lost(&mut self.tally.points_lost);
        if let Some(opponent) = &mut self.opponent {
            sums.opponents_points_lost
                .add_to_points_lost(&mut opponent.points_lost);
        }
        // One seat has an advantage, so a lead counts only if it is from both.
        if let Some(differences) = &mut self.over_opponent
            && sums.lead.has_both_seats_alike()
        {
            sums.lead.add_to_differences(differences);
        }
        if let Some(differences) = &mut self.over_baseline {
            sums.score_difference.add_to_differences(differences);
        }
    }

    /// Whether so many of its matches in a row have failed that the rest would too.
    pub(super) fn is_failing(&self) -> bool {
        self.tally.is_failing || self.opponent.as_ref().is_some_and(|it| it.is_failing)
    }
}
