//! The loop that plays the matches.
//!
//! Matches are played many at once but counted in order. So the figures, and the point at which a
//! comparison stops, depend on the seeds alone.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::{OptionFuture, join, join_all};
use futures_util::{StreamExt, stream};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::comparison::Verdict;
use super::fault::Fault;
use super::game;
use super::lineup::{Lineup, Role};
use super::mistake::Mistake;
use super::recorder::Recorder;
use super::schedule::Schedule;
use super::scoreboard::{Round, Scoreboard};
use super::shrink::smallest_mistake;
use crate::game::Player;
use crate::solver::Oracle;

/// About how much memory the matches that are under way may take.
const MEMORY: usize = 1 << 30;

/// What a match takes beyond its oracle: for its task and its stream, and for each of its numbers.
const MATCH_BYTES: usize = 20 << 10;
const BYTES_PER_NUMBER: usize = 160;

/// How long an interrupted run waits to see whether its programs were in step.
const LAST_CHECK_TIMEOUT: Duration = Duration::from_secs(1);

/// A run that is ready to start.
pub(crate) struct Arena {
    pub(crate) lineup: Arc<Lineup>,
    pub(crate) schedule: Arc<Schedule>,
    pub(crate) concurrency: usize,
    pub(crate) recorder: Option<Recorder>,
}

/// How a run turned out.
pub(crate) enum Finding {
    Report(Box<Report>),
    /// A program wrote more moves than it was asked for, so none of its moves can be trusted.
    OutOfStep(Role, Fault),
}

/// What a run found.
pub(crate) struct Report {
    pub(crate) scoreboard: Scoreboard,
    pub(crate) smallest_mistake: Option<Mistake>,
    pub(crate) ending: Ending,
    pub(crate) elapsed: Duration,
}

/// Why a run ended.
#[derive(Clone, Copy, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Ending {
    /// Every match was played.
    Complete,
    /// A comparison reached its verdict.
    Decided,
    /// Every match was failing.
    Failing,
    Interrupted,
}

impl Arena {
    /// The most matches that the bot can play at once.
    pub(crate) fn max_concurrency(&self) -> usize {
        let length = self.schedule.longest();
        let bytes = MATCH_BYTES + Oracle::bytes(length) + BYTES_PER_NUMBER * length;
        (MEMORY / (bytes * self.lineup.matches_per_round() as usize)).max(1)
    }

    /// Plays until the end or `interrupt`, calling `on_match` after each match. The programs are left
    /// running, for [`Lineup::dismiss`].
    pub(crate) async fn run(
        mut self,
        interrupt: &CancellationToken,
        on_match: impl Fn(&Scoreboard),
    ) -> Result<Finding> {
        let start = Instant::now();
        let mut scoreboard = Scoreboard::new(&self.lineup, &self.schedule)?;
        let playing = self.play(&mut scoreboard, on_match);
        let ending = interrupt.run_until_cancelled(playing).await.transpose()?;
        scoreboard.end_seed();
        let mut report = Report {
            scoreboard,
            smallest_mistake: None,
            ending: ending.unwrap_or(Ending::Interrupted),
            elapsed: start.elapsed(),
        };
        let has_checked = matches!(report.ending, Ending::Complete | Ending::Decided)
            && interrupt
                .run_until_cancelled(self.follow_up(&mut report))
                .await
                .is_some();
        if !has_checked {
            timeout(LAST_CHECK_TIMEOUT, self.fall_silent()).await.ok();
        }
        let Some((role, fault)) = self.extra_answer() else {
            return Ok(Finding::Report(Box::new(report)));
        };
        if let Some(recorder) = &mut self.recorder {
            recorder.discard();
        }
        Ok(Finding::OutOfStep(role, fault))
    }

    async fn play(
        &mut self,
        scoreboard: &mut Scoreboard,
        on_match: impl Fn(&Scoreboard),
    ) -> Result<Ending> {
        let lineup = Arc::clone(&self.lineup);
        let schedule = Arc::clone(&self.schedule);
        let start = |index: u64| {
            let round = play_round(Arc::clone(&lineup), Arc::clone(&schedule), index);
            AbortOnDropHandle::new(tokio::spawn(round))
        };
        let concurrency = self.concurrency.min(self.max_concurrency());
        let mut rounds = stream::iter(0..schedule.matches())
            .map(start)
            .buffered(concurrency);
        while let Some(round) = rounds.next().await.transpose()? {
            self.record(&round)?;
            let ends_seed = round.fixture.seat == Player::Second;
            scoreboard.add(round);
            on_match(scoreboard);
            if scoreboard.is_hopeless() {
                return Ok(Ending::Failing);
            }
            if ends_seed {
                scoreboard.end_seed();
                let is_clear =
                    matches!(scoreboard.verdict(), Some(Verdict::Better | Verdict::Worse));
                if is_clear && schedule.may_stop_early() {
                    return Ok(Ending::Decided);
                }
            }
        }
        Ok(Ending::Complete)
    }

    fn record(&mut self, round: &Round) -> Result<()> {
        let Some(recorder) = &mut self.recorder else {
            return Ok(());
        };
        let lineup = &self.lineup;
        let baseline = lineup.baseline.as_ref().zip(round.baseline.as_ref());
        for (rated, result) in [(&lineup.bot, &round.bot)].into_iter().chain(baseline) {
            if let Ok(played) = result {
                recorder.write(&rated.name, &lineup.opponent.name, &round.fixture, played)?;
            }
        }
        Ok(())
    }

    /// Checks that the programs were in step, asks the further questions that the report needs, and
    /// checks again.
    async fn follow_up(&self, report: &mut Report) {
        self.fall_silent().await;
        for (role, bot) in self.lineup.programs() {
            if let Some(tally) = report.scoreboard.tally_mut(role) {
                tally.repeats = tally.sample.ask_again(bot).await;
            }
        }
        let tally = &report.scoreboard.bot;
        if let Some((bot, shortest)) = self.lineup.bot.program().zip(tally.shortest.as_ref())
            && !tally.is_inconsistent()
        {
            report.smallest_mistake =
                smallest_mistake(bot, self.schedule.matches(), shortest).await;
        }
        self.fall_silent().await;
    }

    async fn fall_silent(&self) {
        join_all(self.lineup.programs().map(|(_, bot)| bot.fall_silent())).await;
    }

    fn extra_answer(&self) -> Option<(Role, Fault)> {
        let mut programs = self.lineup.programs();
        programs.find_map(|(role, bot)| Some((role, bot.extra_answer()?.clone())))
    }
}

async fn play_round(lineup: Arc<Lineup>, schedule: Arc<Schedule>, index: u64) -> Round {
    let fixture = schedule.fixture(index);
    let opponents_number = index * lineup.matches_per_round() + 1;
    let bot = game::play(&lineup, &lineup.bot, &fixture, opponents_number);
    let baseline = lineup.baseline.as_ref();
    let baseline = baseline.map(|rated| game::play(&lineup, rated, &fixture, opponents_number + 1));
    let (bot, baseline) = join(bot, OptionFuture::from(baseline)).await;
    Round {
        fixture,
        bot,
        baseline,
    }
}
