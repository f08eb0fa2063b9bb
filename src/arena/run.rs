//! The loop that plays the matches.
//!
//! Matches are played many at once but counted in order. So the figures, and the point at which a
//! comparison stops, depend on the seeds alone.

use std::pin::{Pin, pin};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tokio::time::timeout;
use tokio_util::task::AbortOnDropHandle;

use super::fault::Fault;
use super::game::{Contestant, Mistake, Terms};
use super::recorder::Recorder;
use super::shrink::shrink;
use super::statistics::{Comparison, Verdict};
use super::tally::Tally;
use crate::game::Player;
use crate::solver::Oracle;

/// About how much memory the matches that are under way may take.
const MEMORY: usize = 1 << 30;

/// What a match takes beyond its oracle: for its task and its stream, and for each of its numbers.
const MATCH_BYTES: usize = 20 << 10;
const BYTES_PER_NUMBER: usize = 96;

/// The search for the smallest mistake is cut short after this, if the bot is slow.
const SHRINK_TIMEOUT: Duration = Duration::from_secs(10);

/// A run that is ready to start.
pub(crate) struct Arena {
    pub(crate) terms: Terms,
    /// The contestant and, for a comparison, its baseline. Each has a name.
    pub(crate) contestants: Vec<(String, Contestant)>,
    pub(crate) first_seed: u64,
    /// How many matches each contestant plays, at most.
    pub(crate) matches: u32,
    pub(crate) concurrency: usize,
    pub(crate) recorder: Option<Recorder>,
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

/// How a run turned out.
pub(crate) enum Finding {
    Report(Report),
    /// A program wrote more moves than it was asked for, so none of its moves can be trusted.
    OutOfStep {
        name: String,
        fault: Fault,
    },
}

/// What a run found.
pub(crate) struct Report {
    /// The contestant's tally, and then the baseline's.
    pub(crate) tallies: Vec<Tally>,
    pub(crate) comparison: Option<Comparison>,
    pub(crate) smallest_mistake: Option<Mistake>,
    pub(crate) ending: Ending,
    pub(crate) elapsed: Duration,
}

impl Arena {
    /// The most matches that each contestant can play at once.
    pub(crate) fn max_concurrency(&self) -> usize {
        let length = self.terms.deal.length();
        let bytes = MATCH_BYTES + Oracle::bytes(length) + BYTES_PER_NUMBER * length;
        MEMORY / (bytes * self.contestants.len())
    }

    /// Plays until the end or `interrupt`, calling `on_match` after each match. No program is still
    /// running when it returns.
    pub(crate) async fn run(
        self,
        interrupt: impl Future<Output = ()>,
        on_match: impl Fn(),
    ) -> Result<Finding> {
        let concurrency = self.concurrency.min(self.max_concurrency());
        let (names, contestants): (Vec<String>, Vec<Contestant>) =
            self.contestants.into_iter().unzip();
        let mut run = Run {
            report: Report {
                comparison: (names.len() > 1)
                    .then(|| Comparison::new(self.terms.deal.spread() as f64)),
                tallies: names.into_iter().map(Tally::new).collect::<Result<_>>()?,
                smallest_mistake: None,
                ending: Ending::Interrupted,
                elapsed: Duration::ZERO,
            },
            seed_losses: vec![[None; 2]; contestants.len()],
            shared: Arc::new((self.terms, contestants)),
            recorder: self.recorder,
        };
        let (start, mut interrupt) = (Instant::now(), pin!(interrupt));
        let ending = tokio::select! {
            biased;
            () = &mut interrupt => Ok(Ending::Interrupted),
            ending = run.play(self.first_seed, self.matches, concurrency, on_match) => ending,
        };
        run.end_seed();
        run.report.elapsed = start.elapsed();
        run.finish(ending, interrupt).await
    }
}

struct Run {
    shared: Arc<(Terms, Vec<Contestant>)>,
    recorder: Option<Recorder>,
    report: Report,
    /// For each contestant, the points that it lost from each seat on the current seed.
    seed_losses: Vec<[Option<f64>; 2]>,
}

impl Run {
    async fn play(
        &mut self,
        first_seed: u64,
        matches: u32,
        concurrency: usize,
        on_match: impl Fn(),
    ) -> Result<Ending> {
        let shared = Arc::clone(&self.shared);
        let start = |index: u32| {
            let (seed, turn) = (
                first_seed.wrapping_add((index / 2).into()),
                index as usize % 2,
            );
            let (shared, seat) = (Arc::clone(&shared), [Player::First, Player::Second][turn]);
            AbortOnDropHandle::new(tokio::spawn(async move {
                let (terms, contestants) = &*shared;
                (
                    seed,
                    seat,
                    turn,
                    join_all(
                        contestants
                            .iter()
                            .map(|it| terms.play(it, u64::from(index) + 1, seed, seat)),
                    )
                    .await,
                )
            }))
        };
        let mut ended = stream::iter(0..matches).map(start).buffered(concurrency);
        while let Some((seed, seat, turn, games)) = ended.next().await.transpose()? {
            for ((game, tally), losses) in games
                .into_iter()
                .zip(&mut self.report.tallies)
                .zip(&mut self.seed_losses)
            {
                match game {
                    Ok(played) => {
                        if let Some(recorder) = &mut self.recorder {
                            recorder.write(&tally.name, seed, seat, &played)?;
                        }
                        losses[turn] = Some(played.summary.accuracy[seat].points_lost as f64);
                        tally.add(seed, seat, played);
                    }
                    Err(failure) => tally.add_failure(seed, seat, *failure),
                }
            }
            on_match();
            if seat == Player::Second {
                self.end_seed();
            }
            if self.report.tallies.iter().any(Tally::is_hopeless) {
                return Ok(Ending::Failing);
            }
            if self
                .report
                .comparison
                .as_ref()
                .is_some_and(|it| it.verdict() != Verdict::Undecided)
            {
                return Ok(Ending::Decided);
            }
        }
        Ok(Ending::Complete)
    }

    /// Adds the current seed to the statistics. A match is compared only if both sides finished it.
    fn end_seed(&mut self) {
        if let (Some(comparison), [ours, theirs]) =
            (&mut self.report.comparison, &self.seed_losses[..])
        {
            let differences = (0..2).filter_map(|turn| Some(ours[turn]? - theirs[turn]?));
            comparison.add_seed(&differences.collect::<Vec<_>>());
        }
        for (tally, losses) in self.report.tallies.iter_mut().zip(&mut self.seed_losses) {
            tally.losses.add_seed(
                &losses
                    .iter_mut()
                    .filter_map(Option::take)
                    .collect::<Vec<_>>(),
            );
        }
    }

    /// Looks for the smallest mistake, and stops the programs.
    async fn finish(
        mut self,
        ending: Result<Ending>,
        interrupt: Pin<&mut impl Future<Output = ()>>,
    ) -> Result<Finding> {
        let contestants = &self.shared.1;
        if let (Contestant::Program(bot), Some(mut mistake)) =
            (&contestants[0], self.report.tallies[0].shortest.take())
        {
            if let Ok(Ending::Complete | Ending::Decided) = ending {
                tokio::select! {
                    () = interrupt => {}
                    _ = timeout(SHRINK_TIMEOUT, shrink(bot, &mut mistake)) => {}
                }
            }
            self.report.smallest_mistake = Some(mistake);
        }
        let mut out_of_step = None;
        for (contestant, tally) in contestants.iter().zip(&self.report.tallies) {
            if let Contestant::Program(bot) = contestant {
                timeout(SHRINK_TIMEOUT, bot.fall_silent()).await.ok();
                bot.dismiss().await;
                if let Some(fault) = bot.extra_answer().cloned() {
                    let name = tally.name.clone();
                    out_of_step = Some(Finding::OutOfStep { name, fault });
                }
            }
        }
        self.report.ending = ending?;
        if let (Some(_), Some(recorder)) = (&out_of_step, &mut self.recorder) {
            recorder.discard();
        }
        Ok(out_of_step.unwrap_or(Finding::Report(self.report)))
    }
}
