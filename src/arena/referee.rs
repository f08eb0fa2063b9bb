//! Playing a fixture until its result can be trusted.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::future::{OptionFuture, join};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::bot::MatchTag;
use super::game::{self, MatchResult, MatchTags};
use super::lineup::{Contestant, Lineup};
use super::schedule::{Fixture, Schedule};
use super::scoreboard::Round;

/// What all the matches of a run share.
pub(super) struct Referee {
    lineup: Arc<Lineup>,
    schedule: Arc<Schedule>,
    /// One for each fixture that may be in play at once.
    permits: Arc<Semaphore>,
    /// The next match number beyond the schedule's.
    spare_number: AtomicU64,
}

impl Referee {
    pub(super) fn new(lineup: Arc<Lineup>, schedule: Arc<Schedule>, concurrency: usize) -> Self {
        Self {
            spare_number: AtomicU64::new(schedule.matches() * lineup.matches_per_round() + 1),
            permits: Arc::new(Semaphore::new(concurrency)),
            lineup,
            schedule,
        }
    }

    /// A match number that has not been used.
    pub(super) fn spare_number(&self) -> u64 {
        self.spare_number.fetch_add(1, Relaxed)
    }

    /// Waits until another fixture may be in play. The semaphore is never closed, so it cannot fail.
    pub(super) async fn permit(&self) -> Option<OwnedSemaphorePermit> {
        Arc::clone(&self.permits).acquire_owned().await.ok()
    }

    /// Plays the fixture at `index`, as the bot and as any baseline.
    pub(super) async fn play_round(
        self: Arc<Self>,
        index: u64,
        permit: Option<OwnedSemaphorePermit>,
    ) -> Round {
        let lineup = &*self.lineup;
        let fixture = self.schedule.fixture(index);
        // The opponent plays each fixture against both, so it needs two numbers for it.
        let play = |rated, place_in_round: u64| {
            let opponents_number = index * lineup.matches_per_round() + place_in_round;
            let tags = MatchTags {
                rated: MatchTag::quick(fixture.number),
                opponent: MatchTag::quick(opponents_number),
            };
            game::play(lineup, rated, &fixture, tags)
        };
        let baseline = lineup.baseline.as_ref().map(|baseline| play(baseline, 2));
        let (bot, baseline) = join(play(&lineup.bot, 1), OptionFuture::from(baseline)).await;
        drop(permit);

        let bot = self.settle(&lineup.bot, &fixture, bot).await;
        let baseline = match lineup.baseline.as_ref().zip(baseline) {
            Some((rated, result)) => Some(self.settle(rated, &fixture, result).await),
            None => None,
        };
        Round {
            fixture,
            bot,
            baseline,
        }
    }

    /// Waits until a finished match can be trusted. If a fault has left it in doubt, it is played
    /// again, and if that happens twice, with a check of every answer.
    async fn settle(
        &self,
        rated: &Contestant,
        fixture: &Fixture,
        mut result: MatchResult,
    ) -> MatchResult {
        for is_careful in [false, true] {
            match &result {
                Ok(played) if !played.is_trusted().await => {}
                _ => break,
            }
            let _permit = self.permit().await;
            let tag = MatchTag {
                number: self.spare_number(),
                is_careful,
            };
            let tags = MatchTags {
                rated: tag,
                opponent: tag,
            };
            result = Box::pin(game::play(&self.lineup, rated, fixture, tags)).await;
        }
        result
    }
}
