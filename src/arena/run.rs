//! The loop that plays the matches.
//!
//! Many matches may be played at once, but they are counted in order. So the figures, and the point
//! at which a comparison stops, depend only on the seeds.

use std::future::ready;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use anyhow::Result;
use futures_util::future::join_all;
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::mpsc;
use tokio::task::JoinError;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::game::{self, MatchResult, Opening};
use super::lineup::{Contestant, Lineup, RunKind};
use super::recorder::Recorder;
use super::report::{Ending, Report};
use super::schedule::{Fixture, Schedule};
use super::standing::Standing;
use crate::game::Player;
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
    pub(crate) schedule: Schedule,
    /// How many rounds are played at once.
    pub(crate) concurrency: usize,
    /// Called after each round, with how many matches have failed in all.
    pub(crate) on_round: fn(u64),
    /// Called when a ranking goes on without a bot.
    pub(crate) on_retirement: fn(&Contestant, Retirement),
}

/// Why a ranking goes on without a bot.
#[derive(Clone, Copy)]
pub(crate) enum Retirement {
    ExtraAnswer,
    /// Its own faults, or the server's, are failing all its matches.
    Failing,
    OpponentFailing,
    /// It can no longer be ranked, and each of its timeouts holds up the others.
    Timeouts,
}

/// A fixture, and each bot's match on it unless the bot had retired.
type Round = (Fixture, Vec<Option<MatchResult>>);

impl Arena {
    /// The most rounds that can be played at once.
    pub(crate) fn max_concurrency(&self) -> usize {
        let length = self.schedule.longest();
        let bytes = MATCH_BYTES + Oracle::bytes(length) + BYTES_PER_NUMBER * length;
        (MEMORY / (bytes * self.lineup.bots.len())).max(1)
    }

    /// Plays until the end, `interrupt` or an error, and returns the report so far in each case. It
    /// leaves the programs running.
    pub(crate) async fn play(
        self: &Arc<Self>,
        recorder: &mut Option<Recorder>,
        interrupt: &CancellationToken,
    ) -> (Report, Result<()>) {
        let start = Instant::now();
        let mut report = Report::new(Arc::clone(&self.lineup), &self.schedule);
        // A ranking counts a row's two rounds together, so that it never ends on half a row.
        let together = match self.lineup.kind {
            RunKind::Ranking => 2,
            RunKind::Rating | RunKind::Comparison => 1,
        };
        // Without the box, the compiler cannot see that this future may be spawned.
        let mut groups = self.rounds().chunks(together).boxed();
        let playing = async {
            while let Some(rounds) = groups.next().await {
                for round in rounds {
                    // After an early ending, the matches under way are finished but not counted.
                    if report.ending == Ending::Complete {
                        self.count(round?, &mut report, recorder)?;
                    }
                }
            }
            anyhow::Ok(())
        };
        let played = interrupt.run_until_cancelled(playing).await;
        if !matches!(played, Some(Ok(()))) && report.ending == Ending::Complete {
            report.ending = Ending::Interrupted;
        }
        report.elapsed = start.elapsed();
        (report, played.unwrap_or(Ok(())))
    }

    /// The rounds, in order, until every bot has retired.
    fn rounds(self: &Arc<Self>) -> impl Stream<Item = Result<Round, JoinError>> {
        let concurrency = self.concurrency.min(self.max_concurrency());
        // Users' programs must not time out for want of a core, and an opponent program must not
        // have its matches interleaved.
        let bots_at_once = match self.lineup.opponent.program() {
            Some(_) => 1,
            None => (thread::available_parallelism().map_or(1, usize::from) / concurrency).max(1),
        };
        // Each round takes a slot, and gives it back when it has been played.
        let (give_back, freed) = mpsc::unbounded_channel();
        let slots = stream::iter(0..concurrency).chain(UnboundedReceiverStream::new(freed));
        let start = move |(index, slot): (u64, usize)| {
            let (arena, give_back) = (Arc::clone(self), give_back.clone());
            AbortOnDropHandle::new(tokio::spawn(async move {
                let round = arena.play_round(index, slot, bots_at_once).await;
                give_back.send(slot).ok();
                round
            }))
        };
        stream::iter(0..self.schedule.matches())
            .zip(slots)
            .take_while(|_| ready(!self.lineup.bots.iter().all(Contestant::is_retired)))
            .map(start)
            .buffered((concurrency + MAX_WAITING).min(self.max_concurrency()))
    }

    async fn play_round(&self, index: u64, slot: usize, bots_at_once: usize) -> Round {
        let fixture = self.schedule.fixture(index);
        let bots = &self.lineup.bots;
        let mut openings = self
            .ask_openings(&fixture, slot, bots_at_once)
            .await
            .into_iter();
        let play = async |place: usize, opening: Option<Opening>| match bots[place].is_retired() {
            true => None,
            false => Some(game::play(&self.lineup, place, &fixture, slot, opening).await),
        };
        let mut results = Vec::with_capacity(bots.len());
        while results.len() < bots.len() {
            let places = (results.len()..bots.len()).take(bots_at_once);
            results.extend(join_all(places.map(|it| play(it, openings.next().flatten()))).await);
        }
        (fixture, results)
    }

    /// Asks all the programs that are still starting for their first move at once, if they would
    /// otherwise take turns. Until a program has answered, the others must allow for its use of a core.
    async fn ask_openings(
        &self,
        fixture: &Fixture,
        slot: usize,
        bots_at_once: usize,
    ) -> Vec<Option<Opening>> {
        let bots = &self.lineup.bots;
        let is_starting = |bot: &Contestant| bot.program().is_some_and(|it| it.is_starting());
        if bots.len() <= bots_at_once
            || fixture.seat != Player::First
            || !bots.iter().any(is_starting)
        {
            return Vec::new();
        }
        let ask = async |bot: &Contestant| {
            let program = bot
                .program()
                .filter(|_| is_starting(bot) && !bot.is_retired())?;
            game::ask_opening(program, fixture, slot).await
        };
        join_all(bots.iter().map(ask)).await
    }

    /// Records and counts a round, and then retires the bots that should play no more.
    fn count(
        &self,
        (fixture, mut results): Round,
        report: &mut Report,
        recorder: &mut Option<Recorder>,
    ) -> Result<()> {
        let Lineup { bots, opponent, .. } = &*self.lineup;
        for (place, (bot, result)) in bots.iter().zip(&mut results).enumerate() {
            // The round may have started before the bot retired.
            result.take_if(|_| bot.is_retired());
            if let (Some(recorder), Some(Ok(finished))) = (&mut *recorder, result) {
                recorder.write(place, &bot.name, &opponent.name, &fixture, finished)?;
            }
        }
        report.add(&fixture, results);
        (self.on_round)(report.standings.iter().map(|it| it.tally.failed).sum());
        if !self.retire_failing(&report.standings) {
            report.ending = Ending::Failing;
        } else if report.is_decided() {
            report.ending = Ending::Decided;
        }
        if report.ending != Ending::Complete {
            bots.iter().for_each(Contestant::retire);
        }
        Ok(())
    }

    /// Retires each bot whose matches have begun to fail, and returns whether the run can go on.
    fn retire_failing(&self, standings: &[Standing]) -> bool {
        let Lineup {
            kind,
            bots,
            opponent,
            ..
        } = &*self.lineup;
        let is_new =
            |(bot, standing): &(&Contestant, &Standing)| standing.is_failing() && !bot.is_retired();
        let failing = Vec::from_iter(bots.iter().zip(standings).filter(is_new));
        if failing.is_empty() {
            return true;
        }
        failing.iter().for_each(|(bot, _)| bot.retire());
        let has_opponent = opponent.program().is_none_or(|it| it.can_go_on());
        if *kind != RunKind::Ranking || !has_opponent || bots.iter().all(Contestant::is_retired) {
            return false;
        }
        for (bot, standing) in failing {
            let reason = match self.lineup.what_voids(bot) {
                Some(_) => Retirement::ExtraAnswer,
                None if standing.has_too_many_timeouts => Retirement::Timeouts,
                None if standing.tally.is_failing => Retirement::Failing,
                None => Retirement::OpponentFailing,
            };
            (self.on_retirement)(bot, reason);
        }
        true
    }
}
