//! The arena's report as text. It starts with the result, and usually fits 80 by 24.

use std::io::{self, Write};
use std::time::Duration;

use hdrhistogram::Histogram;

use super::words::say;
use super::{failures, mistakes, result};
use crate::arena::{Ending, Lineup, Report, Role};
use crate::cli::args::DealRange;
use crate::cli::render::{BAD, FAINT, count};
use crate::cli::text::printable;

/// A program with a longer command than this is called by its role.
const MAX_NAME_CHARACTERS: usize = 30;

/// What the report needs to know of how the run was set up.
pub(super) struct Context<'a> {
    pub(super) lineup: &'a Lineup,
    pub(super) range: &'a DealRange,
    pub(super) has_file: bool,
}

impl Context<'_> {
    /// What a contestant is called in the middle of a sentence.
    pub(super) fn name(&self, role: Role) -> String {
        self.command(role).unwrap_or_else(|| format!("the {role}"))
    }

    /// What a contestant is called at the start of a sentence.
    pub(super) fn subject(&self, role: Role) -> String {
        self.command(role).unwrap_or_else(|| format!("The {role}"))
    }

    /// A contestant's command or strategy, if that is short and no other program has the same.
    fn command(&self, role: Role) -> Option<String> {
        let name = &self.lineup.get(role)?.name;
        let others = self.lineup.programs().filter(|&(other, _)| other != role);
        let mut others = others.filter_map(|(other, _)| self.lineup.get(other));
        let is_clear =
            name.chars().count() <= MAX_NAME_CHARACTERS && others.all(|it| it.name != *name);
        is_clear.then(|| printable(name))
    }
}

pub(super) fn write(out: &mut impl Write, report: &Report, context: &Context) -> io::Result<()> {
    let scoreboard = &report.scoreboard;
    let tally = &scoreboard.bot;
    match report.ending {
        Ending::Failing => say(
            out,
            BAD,
            "The run stopped early, because every match was failing.",
        )?,
        Ending::Interrupted => say(
            out,
            BAD,
            "The run was interrupted, and this is the report so far.",
        )?,
        Ending::Complete | Ending::Decided => {
            for (role, tally) in scoreboard
                .tallies()
                .filter(|(_, it)| !it.failures.is_empty())
            {
                let failed = count(
                    tally.failures.values().map(|it| it.count).sum::<u64>(),
                    "match",
                );
                let whose = context.name(role);
                say(
                    out,
                    BAD,
                    &format!("{failed} failed for {whose}, which the figures leave out."),
                )?;
            }
        }
    }
    if tally.finished > 0 {
        result::write(out, scoreboard, context)?;
    }
    writeln!(out)?;
    for (role, tally) in scoreboard.tallies() {
        failures::write(out, role, tally)?;
    }
    if let Some(worst) = tally.worst.first() {
        mistakes::write_worst(out, worst, context.range)?;
    }
    if let Some(smallest) = &report.smallest_mistake {
        mistakes::write_smallest(out, smallest)?;
    }
    if !tally.worst.is_empty() {
        writeln!(out)?;
    }
    write_run(out, report)
}

fn write_run(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let tally = &report.scoreboard.bot;
    let (finished, failed, elapsed) = (tally.finished, tally.failed, report.elapsed);
    let reason = match report.ending {
        Ending::Decided => ", when the answer was clear",
        _ => "",
    };
    say(
        out,
        FAINT,
        &format!("Matches: {finished} finished, {failed} failed, in {elapsed:.2?}{reason}"),
    )?;
    write_times(out, "Thinking time", &tally.thinking_nanos)?;
    if !tally.round_trip_nanos.is_empty() {
        let rate = tally.moves as f64 / elapsed.as_secs_f64();
        say(
            out,
            FAINT,
            &format!("Moves per second: {rate:.0}, counting both players'"),
        )?;
    }
    write_times(out, "Round trip", &tally.round_trip_nanos)
}

fn write_times(out: &mut impl Write, name: &str, nanos: &Histogram<u64>) -> io::Result<()> {
    if nanos.is_empty() {
        return Ok(());
    }
    let [p50, p90, p99, max] = [0.5, 0.9, 0.99, 1.0]
        .map(|quantile| Duration::from_nanos(nanos.value_at_quantile(quantile)));
    writeln!(
        out,
        "{FAINT}{name}: p50 {p50:.1?}, p90 {p90:.1?}, p99 {p99:.1?}, max {max:.1?}{FAINT:#}"
    )
}
