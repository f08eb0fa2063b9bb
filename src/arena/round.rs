//! One match of the schedule, as the bot plays it and as any baseline does.

use futures_util::future::join;

use super::game::{self, MatchResult, MatchTags};
use super::lineup::Lineup;
use super::program::MatchTag;
use super::schedule::Fixture;

pub(super) struct Round {
    pub(super) fixture: Fixture,
    pub(super) bot: MatchResult,
    pub(super) baseline: Option<MatchResult>,
}

impl Round {
    /// `slot` tells apart the rounds that run at once, and chooses the copy of each program.
    pub(super) async fn play(lineup: &Lineup, fixture: Fixture, slot: usize) -> Self {
        // The opponent plays both the bot and the baseline, so it needs two match numbers.
        let play = |rated, place_in_round: u64| {
            let tag = |number| MatchTag { number, slot };
            let tags = MatchTags {
                rated: tag(fixture.number),
                opponent: tag((fixture.number - 1) * lineup.matches_per_round() + place_in_round),
            };
            game::play(lineup, rated, &fixture, tags)
        };
        let bot = play(&lineup.bot, 1);
        let baseline = async {
            match &lineup.baseline {
                Some(baseline) => Some(play(baseline, 2).await),
                None => None,
            }
        };
        let (bot, baseline) = match lineup.opponent.program() {
            // An opponent program may keep state, so its two matches must not be interleaved.
            Some(_) => (bot.await, baseline.await),
            None => join(bot, baseline).await,
        };
        Self {
            fixture,
            bot,
            baseline,
        }
    }
}
