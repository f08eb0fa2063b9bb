//! Who plays in a run, and where.

use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use super::fault::Fault;
use super::program::Program;
use crate::client::Client;
use crate::play::{MistakeRate, Strategy};

/// A program or a built-in strategy that plays matches.
pub(crate) struct Contestant {
    /// The program's command, or the strategy's name.
    pub(crate) name: String,
    pub(crate) role: Role,
    pub(crate) mover: Mover,
    /// Whether it starts no more matches.
    is_retired: AtomicBool,
}

/// What chooses a contestant's moves.
pub(crate) enum Mover {
    BuiltIn(Strategy),
    Program(Box<Program>),
}

/// What a contestant is in the run for.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub(crate) enum Role {
    /// It is being rated.
    Bot,
    /// It plays the same matches as the bot, for comparison.
    Baseline,
    /// Every bot plays against it.
    Opponent,
}

/// What a run is for. In each kind, the opponent may be a program or a strategy.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(crate) enum RunKind {
    /// It has one bot.
    Rating,
    /// It has a bot and then its baseline.
    Comparison,
    /// It has several bots, and goes on without any that fail.
    Ranking,
}

pub(crate) struct Lineup {
    pub(crate) kind: RunKind,
    pub(crate) bots: Vec<Contestant>,
    pub(crate) opponent: Contestant,
    /// The server that plays the opponent's strategy, if it is not played here.
    pub(crate) server: Option<Client>,
}

impl Contestant {
    pub(crate) fn new(name: String, role: Role, mover: Mover) -> Self {
        let is_retired = matches!(&mover, Mover::Program(it) if it.disqualification().is_some());
        Self {
            name,
            role,
            mover,
            is_retired: is_retired.into(),
        }
    }

    pub(crate) fn program(&self) -> Option<&Program> {
        match &self.mover {
            Mover::Program(program) => Some(program),
            _ => None,
        }
    }

    pub(super) fn strategy(&self) -> Option<Strategy> {
        match self.mover {
            Mover::BuiltIn(strategy) => Some(strategy),
            _ => None,
        }
    }

    /// Whether it is known never to lose a point.
    pub(crate) fn is_perfect(&self) -> bool {
        matches!(
            self.strategy(),
            Some(Strategy::Optimal | Strategy::Fallible(MistakeRate(0.0)))
        )
    }

    pub(super) fn retire(&self) {
        self.is_retired.store(true, Relaxed);
    }

    pub(super) fn is_retired(&self) -> bool {
        self.is_retired.load(Relaxed)
    }
}

impl Lineup {
    /// The disqualification that leaves a bot with no result, if there is one, and whose that is.
    pub(crate) fn what_voids(&self, bot: &Contestant) -> Option<(Role, Fault)> {
        let fault = |it: &Contestant| Some((it.role, it.program()?.disqualification()?));
        fault(bot).or_else(|| fault(&self.opponent))
    }

    pub(crate) fn programs(&self) -> impl Iterator<Item = (&Contestant, &Program)> {
        let contestants = self.bots.iter().chain([&self.opponent]);
        contestants.filter_map(|contestant| Some((contestant, contestant.program()?)))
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
