//! The loop that plays the matches.
//!
//! Many matches may be played at once, but they are counted in order. So the figures, and the point
//! at which a comparison stops, depend only on the seeds.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::fault::Fault;
use super::lineup::{Lineup, Role};
use super::recorder::Recorder;
use super::round::Round;
use super::schedule::Schedule;
use super::scoreboard::Scoreboard;
use super::shrink::{SmallestMistake, smallest_mistake};
use super::stats::Verdict;
use super::tally::Tally;
use crate::solver::Oracle;

/// About how much memory the matches that are under way may take.
const MEMORY: usize = 1 << 30;

/// What a match takes beyond its oracle: for its task and its stream, and for each of its numbers.
const MATCH_BYTES: usize = 20 << 10;
const BYTES_PER_NUMBER: usize = 160;

/// How many finished rounds may wait to be counted, behind one that is slow.
const MAX_WAITING: usize = 1024;

/// A run that is ready to start.
pub(crate) struct Arena {
    pub(crate) lineup: Arc<Lineup>,
    pub(crate) schedule: Arc<Schedule>,
    pub(crate) concurrency: usize,
    /// Writes the game records. The runs of a ranking share one recorder.
    pub(crate) recorder: Option<Arc<Mutex<Recorder>>>,
    /// Whether the bot is to be ranked among others.
    pub(crate) is_ranked: bool,
    pub(crate) seeks_smallest_mistake: bool,
}

/// How a run turned out.
pub(crate) enum RunOutcome {
    Report(Box<Report>),
    /// A program wrote more moves than it was asked for, so none of its moves can be trusted.
    ExtraAnswer(Role, Fault),
}

/// What a run found.
pub(crate) struct Report {
    pub(crate) scoreboard: Scoreboard,
    pub(crate) smallest_mistake: Option<SmallestMistake>,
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

    /// Plays until the end or `interrupt`, calling `on_match` after each match, and then shuts the
    /// programs down.
    pub(crate) async fn run(
        self,
        interrupt: CancellationToken,
        on_match: impl Fn(&Scoreboard),
    ) -> Result<RunOutcome> {
        let start = Instant::now();
        let mut scoreboard = Scoreboard::new(&self.lineup, &self.schedule)?;
        scoreboard.row_scores = self.is_ranked.then(Vec::new);
        let recorded_before = self.recorder.as_ref().map_or(0, |it| it.lock().length());
        let playing = self.play(&mut scoreboard, on_match);
        let ending = interrupt.run_until_cancelled(playing).await;
        let elapsed = start.elapsed();
        scoreboard.end_open_rows();
        let is_whole = matches!(ending, Some(Ok(Ending::Complete | Ending::Decided)));
        self.lineup.shutdown().await;
        if let Some((role, fault)) = self.extra_answer() {
            if let Some(recorder) = &self.recorder {
                recorder.lock().truncate(recorded_before);
            }
            return Ok(RunOutcome::ExtraAnswer(role, fault));
        }
        let mut report = Report {
            scoreboard,
            smallest_mistake: None,
            ending: ending.transpose()?.unwrap_or(Ending::Interrupted),
            elapsed,
        };
        // This search has processes of its own, so no fault in it casts doubt on the run.
        if is_whole && self.seeks_smallest_mistake && !interrupt.is_cancelled() {
            let tally = &report.scoreboard.bot;
            report.smallest_mistake = self.find_smallest_mistake(tally, &interrupt).await;
        }
        Ok(RunOutcome::Report(Box::new(report)))
    }

    async fn play(
        &self,
        scoreboard: &mut Scoreboard,
        on_match: impl Fn(&Scoreboard),
    ) -> Result<Ending> {
        let (lineup, schedule) = (Arc::clone(&self.lineup), Arc::clone(&self.schedule));
        // Each round takes a slot, and gives it back when it has been played.
        let (give_back, freed) = mpsc::unbounded_channel();
        let slots = stream::iter(0..self.concurrency.min(self.max_concurrency()))
            .chain(UnboundedReceiverStream::new(freed));
        let start = |(index, slot): (u64, usize)| {
            let (lineup, give_back) = (Arc::clone(&lineup), give_back.clone());
            let schedule = Arc::clone(&schedule);
            AbortOnDropHandle::new(tokio::spawn(async move {
                let round = Round::play(&lineup, schedule.fixture(index), slot).await;
                give_back.send(slot).ok();
                round
            }))
        };
        let uncounted = (self.concurrency + MAX_WAITING).min(self.max_concurrency());
        // Without the box, the compiler cannot see that this future may be spawned.
        let mut rounds = stream::iter(0..schedule.matches())
            .zip(slots)
            .map(start)
            .buffered(uncounted)
            .boxed();
        while let Some(round) = rounds.next().await.transpose()? {
            self.record(&round)?;
            scoreboard.add(round);
            on_match(scoreboard);
            if scoreboard.should_abort() {
                return Ok(Ending::Failing);
            }
            let is_clear = matches!(scoreboard.verdict(), Some(Verdict::Better | Verdict::Worse));
            if is_clear && schedule.may_stop_early() {
                return Ok(Ending::Decided);
            }
        }
        Ok(Ending::Complete)
    }

    fn record(&self, round: &Round) -> Result<()> {
        let Some(recorder) = &self.recorder else {
            return Ok(());
        };
        let lineup = &self.lineup;
        let baseline = lineup.baseline.as_ref().zip(round.baseline.as_ref());
        for (rated, result) in [(&lineup.bot, &round.bot)].into_iter().chain(baseline) {
            if let Ok(played) = result {
                recorder.lock().write(
                    &rated.name,
                    &lineup.opponent.name,
                    &round.fixture,
                    played,
                )?;
            }
        }
        Ok(())
    }

    async fn find_smallest_mistake(
        &self,
        tally: &Tally,
        interrupt: &CancellationToken,
    ) -> Option<SmallestMistake> {
        let shortest = tally.shortest.as_ref()?;
        let unused_number = self.schedule.matches() + 1;
        smallest_mistake(
            self.lineup.bot.program()?,
            shortest,
            unused_number,
            interrupt,
        )
        .await
    }

    fn extra_answer(&self) -> Option<(Role, Fault)> {
        let mut programs = self.lineup.programs();
        programs.find_map(|(role, bot)| Some((role, bot.extra_answer()?)))
    }
}
