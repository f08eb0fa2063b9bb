//! Rating and comparing bots over many seeded matches.

mod bot;
mod clock;
mod comparison;
mod fault;
mod game;
mod lineup;
mod losses;
mod mistake;
mod prospects;
mod recorder;
mod referee;
mod repeats;
mod run;
mod schedule;
mod scoreboard;
mod shrink;
mod stakes;
mod tally;
#[cfg(test)]
mod tests;

pub(crate) use bot::{Bot, MAX_ROW_LENGTH, Program, Protocol};
pub(crate) use comparison::Verdict;
pub(crate) use fault::{Fault, FaultKind};
pub(crate) use lineup::{Contestant, Lineup, Mover, Role};
pub(crate) use losses::Estimate;
pub(crate) use mistake::Mistake;
pub(crate) use prospects::MAX_SOLVED_LENGTH;
pub(crate) use recorder::Recorder;
pub(crate) use repeats::Repeats;
pub(crate) use run::{Arena, Ending, Finding, Report};
pub(crate) use schedule::{ListedRow, Rows, Schedule};
pub(crate) use scoreboard::{Baseline, Scoreboard};
pub(crate) use tally::{Failures, InMatch, Results, Tally};
