//! Rating, comparing and ranking bots. In each, some bots play the same matches against one opponent.
//!
//! These words have one meaning each, here and in `cli::arena`.
//!
//! - A *contestant* is a user's *program* or a built-in *strategy*. Those that are rated are *bots*.
//! - A *fixture* is a row and a seat. A *round* is the matches that the bots play on one fixture.
//! - A *fault* is something that went wrong, and a *failure* is a match that it ended.
//! - A program that cannot start or gives an extra answer is *disqualified*, which *voids* the result
//!   of each bot that needed it. A bot *retires* when it is to start no more matches.
//! - A *tally* counts one contestant's matches, and a *comparison* tests two contestants' scores.

mod clock;
mod fault;
mod game;
mod lineup;
mod mistake;
pub(crate) mod pace;
mod program;
mod recorder;
mod report;
mod row_sums;
mod run;
mod schedule;
mod shrink;
mod standing;
mod stats;
mod tally;

pub(crate) use fault::{Fault, FaultKind};
pub(crate) use game::Failure;
pub(crate) use lineup::{Contestant, Lineup, Mover, Role, RunKind};
pub(crate) use mistake::Mistake;
pub(crate) use program::{CommandLine, End, Exiting, MAX_ROW_LENGTH, Program, Protocol, StartUps};
pub(crate) use recorder::Recorder;
pub(crate) use report::{Ending, Report};
pub(crate) use run::{Arena, Retirement};
pub(crate) use schedule::{Rows, Schedule};
pub(crate) use shrink::{NotShrunk, shrink};
pub(crate) use standing::Standing;
pub(crate) use stats::{Comparison, Estimate, RowCounts, Verdict};
pub(crate) use tally::{Failures, InMatch, Results, Tally, Times, WorstDecision};
