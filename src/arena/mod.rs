//! Rating and comparing bots over many seeded matches.

mod clock;
mod fault;
mod game;
mod lineup;
mod mistake;
mod program;
mod ranking;
mod recorder;
mod round;
mod row_sums;
mod run;
mod schedule;
mod scoreboard;
mod shrink;
mod stats;
mod tally;

pub(crate) use fault::{Fault, FaultKind};
pub(crate) use lineup::{Contestant, Lineup, Mover, Role};
pub(crate) use mistake::Mistake;
pub(crate) use program::{CommandLine, MAX_ROW_LENGTH, Program, Protocol};
pub(crate) use ranking::gaps;
pub(crate) use recorder::Recorder;
pub(crate) use run::{Arena, Ending, Report, RunOutcome};
pub(crate) use schedule::{Rows, Schedule};
pub(crate) use scoreboard::Scoreboard;
pub(crate) use shrink::SmallestMistake;
pub(crate) use stats::{ConfidenceSequence, Estimate, RowCounts, Verdict};
pub(crate) use tally::{Failures, InMatch, Results, Tally, WorstDecision};
