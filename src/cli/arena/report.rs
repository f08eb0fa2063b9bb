//! The arena's report as text. It starts with the result, and usually fits 80 by 24.

use std::io::{self, Write};
use std::time::Duration;

use hdrhistogram::Histogram;

use super::words::{MAX_LINE_CHARACTERS, name, say};
use super::{ArenaArgs, comparison, failures, mistakes, ranking, rating};
use crate::arena::{Ending, Report, Role};
use crate::cli::render::{BAD, FAINT, count};

pub(super) fn write(out: &mut impl Write, report: &Report, args: &ArenaArgs) -> io::Result<()> {
    let mut text = Vec::new();
    write_parts(&mut text, report, args)?;
    // A command, a row's id or a line of a program's standard error can be of any length.
    for line in String::from_utf8_lossy(&text).lines() {
        let mut characters = Vec::from_iter(line.chars());
        if let Some(excess @ 1..) = characters.len().checked_sub(MAX_LINE_CHARACTERS) {
            let middle = MAX_LINE_CHARACTERS / 2;
            characters.splice(middle..=middle + excess, ['…']);
        }
        writeln!(out, "{}", String::from_iter(characters))?;
    }
    Ok(())
}

fn write_parts(out: &mut impl Write, report: &Report, args: &ArenaArgs) -> io::Result<()> {
    let (lineup, first) = (report.lineup, &report.standings[0]);
    if lineup.is_ranking() {
        write_ending(out, report)?;
        ranking::write(out, report)?;
        write_failures(out, report)?;
        for standing in report.standings.iter().filter(|it| it.shrunk.is_some()) {
            writeln!(out)?;
            mistakes::write_smallest(
                out,
                &format!("For {}, the", name(lineup, standing.bot)),
                standing,
            )?;
        }
        return Ok(());
    }
    if first.voided_by.is_some() {
        return Ok(());
    }
    write_ending(out, report)?;
    if first.tally.finished > 0 {
        comparison::write(out, report)?;
        rating::write(out, report)?;
    }
    writeln!(out)?;
    write_failures(out, report)?;
    if let Some(worst) = first.tally.worst.first() {
        mistakes::write_worst(out, worst, args)?;
        mistakes::write_smallest(out, "Its", first)?;
        writeln!(out)?;
    }
    write_run(out, report)
}

/// Says what the figures leave out, if anything.
fn write_ending(out: &mut impl Write, report: &Report) -> io::Result<()> {
    match report.ending {
        Ending::Failing => say(
            out,
            BAD,
            "The run stopped early, because every match was failing.",
        ),
        Ending::Interrupted => say(
            out,
            BAD,
            "The run was interrupted, and this is the report so far.",
        ),
        _ if report.lineup.is_ranking() => Ok(()),
        Ending::Complete | Ending::Decided => {
            for (contestant, tally) in report.tallies().filter(|(_, it)| it.has_faults()) {
                let failed = count(
                    tally.failures.values().map(|it| it.count).sum::<u64>(),
                    "match",
                );
                let whose = name(report.lineup, contestant);
                say(
                    out,
                    BAD,
                    &format!("{failed} failed for {whose}, which the figures leave out."),
                )?;
            }
            Ok(())
        }
    }
}

fn write_failures(out: &mut impl Write, report: &Report) -> io::Result<()> {
    for (contestant, tally) in report.tallies() {
        let whose = match contestant.role {
            Role::Bot if report.lineup.is_ranking() => {
                format!(" for {}", name(report.lineup, contestant))
            }
            Role::Bot => String::new(),
            role => format!(" for the {role}"),
        };
        failures::write(out, &whose, tally)?;
    }
    Ok(())
}

fn write_run(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let tally = &report.standings[0].tally;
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
