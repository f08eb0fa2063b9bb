//! Rating and comparing bots over many seeded matches.

mod bot;
mod clock;
mod fault;
mod game;
mod lineup;
mod mistake;
mod prospects;
mod recorder;
mod run;
mod schedule;
mod scoreboard;
mod shrink;
mod statistics;
mod tally;

pub(crate) use bot::{Bot, MAX_ROW_LENGTH, Program};
pub(crate) use fault::{Fault, FaultKind};
pub(crate) use lineup::{Contestant, Lineup, Mover, Role};
pub(crate) use mistake::Mistake;
pub(crate) use prospects::MAX_SOLVED_LENGTH;
pub(crate) use recorder::Recorder;
pub(crate) use run::{Arena, Ending, Finding, Report};
pub(crate) use schedule::Schedule;
pub(crate) use scoreboard::{Baseline, Scoreboard};
pub(crate) use statistics::{Estimate, Verdict};
pub(crate) use tally::{Failures, InMatch, Results, Tally};
