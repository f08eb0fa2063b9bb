//! What a run has found: each bot's figures, its comparisons and its rank.

use std::time::Duration;

use super::fault::Fault;
use super::lineup::{Contestant, Lineup};
use super::mistake::Mistake;
use super::row_sums::{self, Sum};
use super::run::{EndedRun, Ending};
use super::scoreboard::Entry;
use super::shrink::NotShrunk;
use super::stats::{Comparison, Differences};
use super::tally::Tally;

pub(crate) struct Report<'a> {
    pub(crate) lineup: &'a Lineup,
    /// One for each bot. A ranking has the best first and the unranked last. Any other run has the
    /// bot, and then its baseline.
    pub(crate) standings: Vec<Standing<'a>>,
    pub(crate) ending: Ending,
    pub(crate) elapsed: Duration,
}

/// How one bot did.
pub(crate) struct Standing<'a> {
    pub(crate) bot: &'a Contestant,
    /// The contestant whose fault leaves this bot with no result at all, if there is one.
    pub(crate) voided_by: Option<(&'a Contestant, Fault)>,
    pub(crate) tally: Tally,
    /// The opponent's side of its matches, if that is a program.
    pub(crate) opponent: Option<Tally>,
    pub(crate) over_opponent: Option<Comparison>,
    /// How it compares with its baseline, or with the next bot in a ranking.
    pub(crate) over_next: Option<Comparison>,
    /// Its place in a ranking, from 1. Bots with equal scores share one.
    pub(crate) rank: Option<usize>,
    /// The run's ending, unless the bot's own matches were failing before that.
    pub(crate) ending: Ending,
    /// What the search for a smaller mistake found, if there was one.
    pub(crate) shrunk: Option<Result<Mistake, NotShrunk>>,
    row_scores: Vec<Sum>,
}

impl<'a> Report<'a> {
    /// The programs must have ended, because only that shows whether they gave extra answers.
    pub(crate) fn new(lineup: &'a Lineup, run: EndedRun) -> Self {
        let entries = run.scoreboard.entries;
        let baseline_has_faults = entries.get(1).is_some_and(|it| it.tally.has_faults());
        let standing = |(bot, entry): (&'a Contestant, Entry)| {
            let needed = [Some(bot), lineup.baseline(), Some(&lineup.opponent)];
            let mut needed = needed.into_iter().flatten();
            let voided_by = needed.find_map(|it| Some((it, it.program()?.disqualification()?)));
            let compare = |differences: Option<&Differences>, other_has_faults: bool| {
                let differences = differences.filter(|_| voided_by.is_none())?;
                Some(differences.compare(1, [entry.tally.has_faults(), other_has_faults]))
            };
            let opponent_has_faults = entry.opponent.as_ref().is_some_and(Tally::has_faults);
            let is_failing = voided_by.is_some() || entry.is_failing();
            Standing {
                bot,
                over_opponent: compare(entry.over_opponent.as_ref(), opponent_has_faults),
                over_next: compare(entry.over_baseline.as_ref(), baseline_has_faults),
                rank: None,
                ending: if is_failing {
                    Ending::Failing
                } else {
                    run.ending
                },
                shrunk: None,
                voided_by,
                tally: entry.tally,
                opponent: entry.opponent,
                row_scores: entry.row_scores,
            }
        };
        let mut standings = Vec::from_iter(lineup.bots.iter().zip(entries).map(standing));
        if let Some(empty) = &run.scoreboard.ranking {
            rank(&mut standings, empty);
        }
        Self {
            lineup,
            standings,
            ending: run.ending,
            elapsed: run.elapsed,
        }
    }

    /// Each contestant's tally. An opponent program has one for each bot of a ranking.
    pub(crate) fn tallies(&self) -> impl Iterator<Item = (&Contestant, &Tally)> {
        let standings = self.standings.iter().filter(|it| it.voided_by.is_none());
        let opponents = standings.clone().filter_map(|it| it.opponent.as_ref());
        let bots = standings.map(|it| (it.bot, &it.tally));
        bots.chain(opponents.map(|tally| (&self.lineup.opponent, tally)))
    }
}

impl Standing<'_> {
    /// Whether it has a result, and no match is missing from that.
    pub(crate) fn is_faultless(&self) -> bool {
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

    /// Its mean score in a ranking.
    pub(crate) fn ranked_score(&self) -> f64 {
        row_sums::mean(self.row_scores.iter().copied())
    }

    /// Its score on each row, minus those of another ranked bot.
    fn minus(&self, others: &[Sum]) -> impl Iterator<Item = Sum> {
        let pairs = self.row_scores.iter().zip(others);
        pairs.map(|(ours, theirs)| ours.minus(*theirs))
    }
}

/// Sorts the bots by score, and compares each with the next. One that has failed a match is not
/// ranked.
fn rank(standings: &mut [Standing], empty: &Differences) {
    let is_ranked = |it: &Standing| it.is_faultless() && it.tally.finished > 0;
    standings.sort_by_key(|it| !is_ranked(it));
    let count = standings.partition_point(is_ranked);
    let ranked = &mut standings[..count];
    // Scores can be so large that a small difference between two would be rounded away.
    let base = ranked
        .first()
        .map_or_else(Vec::new, |it| it.row_scores.clone());
    let score = |standing: &Standing| row_sums::mean(standing.minus(&base));
    ranked.sort_by(|one, other| score(other).total_cmp(&score(one)));
    // The order comes from these same scores, so any two of the bots could have been neighbours.
    let pairs = count * count.saturating_sub(1) / 2;
    for place in 0..count {
        let own = score(&ranked[place]);
        ranked[place].rank = Some(1 + ranked.partition_point(|it| score(it) > own));
        ranked[place].over_next = ranked.get(place + 1).map(|next| {
            let mut differences = empty.clone();
            let rows = ranked[place].minus(&next.row_scores);
            rows.for_each(|row| row.add_to_differences(&mut differences));
            differences.compare(pairs, [false; 2])
        });
    }
}
