//! Who plays in a run, and where.

use std::fmt;

use futures_util::future::join_all;

use super::program::Program;
use crate::client::Client;
use crate::play::{MistakeRate, Strategy};

/// A program or a built-in strategy that plays matches.
pub(crate) struct Contestant {
    /// The program's command, or the strategy's name.
    pub(crate) name: String,
    pub(crate) mover: Mover,
}

/// What chooses a contestant's moves.
pub(crate) enum Mover {
    BuiltIn(Strategy),
    Program(Program),
}

/// What a contestant is in the run for.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Role {
    /// It is being rated.
    Bot,
    /// It plays the same matches as the bot, for comparison.
    Baseline,
    /// The bot and the baseline both play against it.
    Opponent,
}

pub(crate) struct Lineup {
    pub(crate) bot: Contestant,
    pub(crate) baseline: Option<Contestant>,
    pub(crate) opponent: Contestant,
    /// The server that plays the opponent's strategy, if it is not played here.
    pub(crate) server: Option<Client>,
}

impl Contestant {
    pub(super) fn program(&self) -> Option<&Program> {
        match &self.mover {
            Mover::Program(bot) => Some(bot),
            Mover::BuiltIn(_) => None,
        }
    }

    /// Whether it is known never to lose a point.
    pub(crate) fn is_perfect(&self) -> bool {
        matches!(
            self.strategy(),
            Some(Strategy::Optimal | Strategy::Fallible(MistakeRate(0.0)))
        )
    }

    pub(super) fn strategy(&self) -> Option<Strategy> {
        match self.mover {
            Mover::BuiltIn(strategy) => Some(strategy),
            Mover::Program(_) => None,
        }
    }
}

impl Lineup {
    pub(crate) fn get(&self, role: Role) -> Option<&Contestant> {
        match role {
            Role::Bot => Some(&self.bot),
            Role::Baseline => self.baseline.as_ref(),
            Role::Opponent => Some(&self.opponent),
        }
    }

    /// How many matches are played for each fixture: the bot's, and any baseline's.
    pub(super) fn matches_per_round(&self) -> u64 {
        1 + u64::from(self.baseline.is_some())
    }

    /// The contestants that are users' programs.
    pub(crate) fn programs(&self) -> impl Iterator<Item = (Role, &Program)> {
        [Role::Bot, Role::Baseline, Role::Opponent]
            .into_iter()
            .filter_map(|role| Some((role, self.get(role)?.program()?)))
    }

    /// Closes every program's input and waits for it to exit.
    pub(super) async fn shutdown(&self) {
        join_all(self.programs().map(|(_, bot)| bot.shutdown())).await;
    }

    /// The programs that had to be killed at the shutdown.
    pub(crate) fn killed(&self) -> impl Iterator<Item = Role> {
        let killed = self.programs().filter(|(_, bot)| bot.was_killed());
        killed.map(|(role, _)| role)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Bot => "bot",
            Self::Baseline => "baseline",
            Self::Opponent => "opponent",
        })
    }
}
