//! What a run has found: the standing of each bot, with its comparisons and its rank.

use std::sync::Arc;
use std::time::Duration;

use super::fault::{Fault, FaultKind};
use super::game::MatchResult;
use super::lineup::{Contestant, Lineup, Role, RunKind};
use super::row_sums::Sum;
use super::schedule::{Fixture, Rows, Schedule};
use super::standing::Standing;
use super::stats::{Comparison, Verdict, score_bound};
use super::tally::Tally;
use crate::game::Player;

/// A ranking goes on without a bot that has timed out this many times.
const MAX_TIMEOUTS: u64 = 3;

pub(crate) struct Report {
    pub(crate) lineup: Arc<Lineup>,
    /// One for each bot, in the lineup's order. At the end of a ranking they are sorted, with the
    /// best first and the unranked last.
    pub(crate) standings: Vec<Standing>,
    pub(crate) ending: Ending,
    pub(crate) elapsed: Duration,
    /// What each comparison starts from.
    empty: Comparison,
}

/// Why a run ended.
#[derive(Clone, Copy, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Ending {
    /// Every match was played.
    Complete,
    /// The test of a comparison reached its result.
    Decided,
    /// Every match was failing, or a program gave an extra answer.
    Failing,
    Interrupted,
}

impl Report {
    pub(super) fn new(lineup: Arc<Lineup>, schedule: &Schedule) -> Self {
        let has_program_opponent = lineup.opponent.program().is_some();
        let empty = match &schedule.rows {
            // The bot could have had the opponent's scores from the same seats, so the bound on two
            // bots' scores holds for its lead over the opponent too.
            Rows::Dealt { deal, .. } if lineup.bots.len() > 1 || has_program_opponent => {
                Comparison::dealt(score_bound(deal.longest(), &lineup.opponent))
            }
            _ => Comparison::default(),
        };
        let against_opponent = || has_program_opponent.then(|| (Tally::default(), empty.clone()));
        let standing = |bot: usize| Standing {
            bot,
            opponent: against_opponent(),
            ..Standing::default()
        };
        let standings = match lineup.kind {
            RunKind::Rating => vec![standing(0)],
            RunKind::Comparison => vec![
                Standing {
                    over_next: Some(empty.clone()),
                    ..standing(0)
                },
                Standing {
                    opponent: None,
                    ..standing(1)
                },
            ],
            RunKind::Ranking => {
                let ranked = |bot: usize| Standing {
                    row_scores: Some(Vec::new()),
                    ..standing(bot)
                };
                (0..lineup.bots.len()).map(ranked).collect()
            }
        };
        Self {
            standings,
            lineup,
            ending: Ending::Complete,
            elapsed: Duration::ZERO,
            empty,
        }
    }

    /// Counts a round, which has a result for each bot that played in it.
    pub(super) fn add(&mut self, fixture: &Fixture, results: Vec<Option<MatchResult>>) {
        let is_comparison = self.lineup.kind == RunKind::Comparison;
        let baselines = match results.get(1) {
            Some(Some(Ok(finished))) if is_comparison => Some(finished.summary),
            _ => None,
        };
        for (bot, result) in results.into_iter().enumerate() {
            let standing = &mut self.standings[bot];
            match result {
                Some(Ok(finished)) => standing.add(fixture, &finished, baselines),
                Some(Err(failure)) if failure.is_opponents => {
                    standing.tally.failed += 1;
                    // Its faults against a baseline are listed with those against the bot.
                    let standing = &mut self.standings[if is_comparison { 0 } else { bot }];
                    if let Some((tally, _)) = &mut standing.opponent {
                        tally.add_failure(fixture, fixture.seat.other(), *failure);
                    }
                }
                Some(Err(failure)) => {
                    standing.tally.add_failure(fixture, fixture.seat, *failure);
                    let timeouts = standing.tally.failures.get(&FaultKind::Timeout);
                    standing.has_too_many_timeouts = self.lineup.kind == RunKind::Ranking
                        && timeouts.is_some_and(|it| it.count >= MAX_TIMEOUTS);
                }
                None => {}
            }
        }
        // A file may have the row again, so its rows stay open until the end.
        if fixture.name.is_none() && fixture.seat == Player::Second {
            self.end_rows();
        }
    }

    fn end_rows(&mut self) {
        self.standings.iter_mut().for_each(Standing::end_rows);
        if let [bot, baseline] = &mut self.standings[..]
            && let Some(comparison) = &mut bot.over_next
        {
            comparison.judge(1, [bot.tally.has_faults(), baseline.tally.has_faults()]);
        }
    }

    /// Gives the last verdicts and the ranks. The programs must have been closed, because only that
    /// shows whether they gave extra answers.
    pub(crate) fn finish(&mut self) {
        self.end_rows();
        for (standing, bot) in self.standings.iter_mut().zip(&self.lineup.bots) {
            if let Some((tally, lead)) = &mut standing.opponent {
                lead.judge(1, [standing.tally.has_faults(), tally.has_faults()]);
            }
            standing.voided_by = self.lineup.what_voids(bot);
        }
        match self.lineup.kind {
            RunKind::Ranking => self.rank(),
            RunKind::Rating | RunKind::Comparison if self.first_void().is_some() => {
                self.standings[0].over_next = None;
                if self.ending != Ending::Interrupted {
                    self.ending = Ending::Failing;
                }
            }
            RunKind::Rating | RunKind::Comparison => {}
        }
    }

    /// The first disqualification that has left a bot with no result, and whose that is.
    pub(crate) fn first_void(&self) -> Option<&(Role, Fault)> {
        self.standings.iter().find_map(|it| it.voided_by.as_ref())
    }

    /// Sorts the bots by score, and compares each with the next. One that has failed a match is not
    /// ranked.
    fn rank(&mut self) {
        let is_ranked = |it: &Standing| it.is_complete() && it.tally.finished > 0;
        self.standings.sort_by_key(|it| !is_ranked(it));
        let count = self.standings.partition_point(is_ranked);
        let ranked = &mut self.standings[..count];
        let score =
            |it: &Standing| -> i128 { it.row_scores.iter().flatten().map(Sum::sort_key).sum() };
        ranked.sort_by_cached_key(|it| -score(it));
        // The order comes from these same scores, so any two of the bots could have been neighbours.
        let pairs = count * count.saturating_sub(1) / 2;
        for place in 0..count {
            let own = score(&ranked[place]);
            ranked[place].rank = Some(1 + ranked.partition_point(|it| score(it) > own));
            ranked[place].over_next = ranked.get(place + 1).map(|next| {
                let mut comparison = self.empty.clone();
                let rows = ranked[place].minus(next);
                rows.for_each(|row| row.add_to_comparison(&mut comparison));
                comparison.judge(pairs, [false; 2]);
                comparison
            });
        }
    }

    /// What has been shown of the first bot against its baseline, or against the next.
    pub(crate) fn verdict(&self) -> Verdict {
        let comparison = self.standings[0].over_next.as_ref();
        comparison.map_or(Verdict::Undecided, |it| it.verdict)
    }

    /// Whether the test of a comparison has reached its result, even if the verdict is withheld.
    pub(super) fn is_decided(&self) -> bool {
        let comparison = self.standings[0].over_next.as_ref();
        comparison.is_some_and(|it| it.verdict != Verdict::Undecided || it.is_withheld)
    }

    pub(crate) fn bot(&self, standing: &Standing) -> &Contestant {
        &self.lineup.bots[standing.bot]
    }

    /// Each contestant's tally. An opponent program has one for each bot of a ranking.
    pub(crate) fn tallies(&self) -> impl Iterator<Item = (&Contestant, &Tally)> {
        let standings = self.standings.iter().filter(|it| it.voided_by.is_none());
        let opponents = standings.clone().filter_map(|it| it.opponent.as_ref());
        let bots = standings.map(|it| (self.bot(it), &it.tally));
        bots.chain(opponents.map(|(tally, _)| (&self.lineup.opponent, tally)))
    }
}
