//! Everyone's figures so far.

use anyhow::Result;

use super::game::MatchResult;
use super::lineup::{Lineup, Role};
use super::round::Round;
use super::schedule::{Fixture, Schedule};
use super::stats::DifferenceBounds;
use super::stats::{ConfidenceSequence, Verdict};
use super::tally::Tally;
use crate::analysis::Summary;
use crate::game::Player;

pub(crate) struct Scoreboard {
    pub(crate) bot: Tally,
    pub(crate) baseline: Option<Baseline>,
    /// If the opponent is a program: its matches against the bot, and all its faults.
    pub(crate) opponent: Option<Tally>,
}

/// The baseline's own figures, and how the bot's compare with them.
pub(crate) struct Baseline {
    pub(crate) tally: Tally,
    /// The bot's score, less the baseline's.
    pub(crate) score: ConfidenceSequence,
    /// The points that the bot lost, less those that the baseline lost.
    pub(crate) points_lost: ConfidenceSequence,
}

impl Baseline {
    fn new(name: String, bounds: DifferenceBounds) -> Result<Self> {
        Ok(Self {
            tally: Tally::new(name)?,
            score: ConfidenceSequence::new(bounds.score),
            points_lost: ConfidenceSequence::new(bounds.points_lost),
        })
    }

    /// Compares how the bot and the baseline did in the same match from `seat`.
    fn compare(&mut self, seat: Player, bot: &Summary, baseline: &Summary) {
        self.score
            .add_match((bot.scores[seat] - baseline.scores[seat]) as f64);
        let more_lost = bot.accuracy[seat].points_lost - baseline.accuracy[seat].points_lost;
        self.points_lost.add_match(more_lost as f64);
    }
}

impl Scoreboard {
    pub(super) fn new(lineup: &Lineup, schedule: &Schedule) -> Result<Self> {
        let baseline = match &lineup.baseline {
            None => None,
            Some(baseline) => {
                let bounds = DifferenceBounds::of(schedule, &lineup.opponent);
                Some(Baseline::new(baseline.name.clone(), bounds)?)
            }
        };
        let opponent = lineup
            .opponent
            .program()
            .map(|_| Tally::new(lineup.opponent.name.clone()));
        Ok(Self {
            bot: Tally::new(lineup.bot.name.clone())?,
            baseline,
            opponent: opponent.transpose()?,
        })
    }

    pub(super) fn add(&mut self, round: Round) {
        let fixture = &round.fixture;
        if let Some((baseline, result)) = self.baseline.as_mut().zip(round.baseline) {
            // A match is compared only if both finished it.
            if let (Ok(ours), Ok(theirs)) = (&round.bot, &result) {
                baseline.compare(fixture.seat, &ours.summary, &theirs.summary);
            }
            count(&mut baseline.tally, self.opponent.as_mut(), fixture, result);
        }
        if let (Some(opponent), Ok(played)) = (&mut self.opponent, &round.bot) {
            opponent.add(fixture, fixture.seat.other(), played);
        }
        count(&mut self.bot, self.opponent.as_mut(), fixture, round.bot);
    }

    /// Adds the current row's matches to the statistics, which work on whole seeds.
    pub(super) fn end_seed(&mut self) {
        self.bot.losses.end_seed();
        if let Some(opponent) = &mut self.opponent {
            opponent.losses.end_seed();
        }
        if let Some(baseline) = &mut self.baseline {
            baseline.tally.losses.end_seed();
            baseline.score.end_seed();
            baseline.points_lost.end_seed();
        }
    }

    /// How the bot compares with its baseline, if it has one. A program is not ahead if it has failed
    /// matches, since those may be just the ones that it would have lost.
    pub(crate) fn verdict(&self) -> Option<Verdict> {
        let baseline = self.baseline.as_ref()?;
        Some(match baseline.score.verdict() {
            Verdict::Better if !self.bot.failures.is_empty() => Verdict::Undecided,
            Verdict::Worse if !baseline.tally.failures.is_empty() => Verdict::Undecided,
            verdict => verdict,
        })
    }

    /// How many of the bot's and the baseline's matches have failed.
    pub(crate) fn failed(&self) -> u64 {
        self.bot.failed + self.baseline.as_ref().map_or(0, |it| it.tally.failed)
    }

    /// Whether so many matches in a row have failed that the rest would too.
    pub(super) fn is_hopeless(&self) -> bool {
        self.tallies().any(|(_, tally)| tally.is_hopeless())
    }

    pub(super) fn tally_mut(&mut self, role: Role) -> Option<&mut Tally> {
        match role {
            Role::Bot => Some(&mut self.bot),
            Role::Baseline => self.baseline.as_mut().map(|baseline| &mut baseline.tally),
            Role::Opponent => self.opponent.as_mut(),
        }
    }

    pub(crate) fn tallies(&self) -> impl Iterator<Item = (Role, &Tally)> {
        let baseline = self.baseline.as_ref().map(|it| (Role::Baseline, &it.tally));
        let opponent = self.opponent.as_ref().map(|it| (Role::Opponent, it));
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
