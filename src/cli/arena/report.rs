//! The arena's report as text. What matters most comes last, where it stays on the screen.

use std::io::{self, Write};
use std::time::Duration;

use hdrhistogram::Histogram;

use super::rating;
use crate::arena::{
    Ending, Failures, FaultKind, InMatch, Lineup, Mistake, Repeats, Report, Role, SmallestMistake,
    Tally,
};
use crate::cli::render::{BAD, FAINT, STRONG, WIDTH, count, row, wrap};
use crate::cli::text::printable;
use crate::game::{ByPlayer, Player, Side};
use crate::record::RowName;

pub(super) fn write(out: &mut impl Write, report: &Report, lineup: &Lineup) -> io::Result<()> {
    let scoreboard = &report.scoreboard;
    let tally = &scoreboard.bot;
    writeln!(
        out,
        "Matches: {} finished, {} failed, in {:.2?}",
        tally.finished, tally.failed, report.elapsed
    )?;
    match report.ending {
        Ending::Complete => {}
        Ending::Decided => writeln!(out, "Stopped early, because the comparison is clear.")?,
        Ending::Failing => writeln!(
            out,
            "{BAD}Stopped early, because every match was failing.{BAD:#}"
        )?,
        Ending::Interrupted => writeln!(out, "Interrupted; this is the report so far.")?,
    }
    if tally.finished > 0 {
        write_speeds(out, tally, report.elapsed)?;
        write_worst(out, &tally.worst)?;
    }
    match &report.smallest_mistake {
        Some(SmallestMistake::Confirmed(mistake)) => write_smallest(out, mistake)?,
        Some(SmallestMistake::DependsOnEarlierQuestions) => {
            writeln!(
                out,
                "\nIts mistakes depend on earlier questions, or on chance."
            )?;
        }
        None => {}
    }
    for (role, tally) in scoreboard.tallies() {
        for (&kind, failures) in &tally.failures {
            write_failures(out, role, kind, failures)?;
        }
    }
    if tally.finished == 0 {
        return Ok(());
    }
    for (role, tally) in scoreboard.tallies() {
        write_repeats(out, role, tally)?;
    }
    rating::write(out, scoreboard, lineup)
}

fn write_speeds(out: &mut impl Write, tally: &Tally, elapsed: Duration) -> io::Result<()> {
    let rate = tally.moves as f64 / elapsed.as_secs_f64();
    writeln!(out, "Moves per second: {rate:.0}, counting both players'")?;
    write_times(out, "Thinking time", &tally.thinking_nanos)?;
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
        "{name}: p50 {p50:.1?}, p90 {p90:.1?}, p99 {p99:.1?}, max {max:.1?}"
    )
}

fn write_worst(out: &mut impl Write, decisions: &[InMatch<Mistake>]) -> io::Result<()> {
    if !decisions.is_empty() {
        writeln!(out, "\nWorst decisions:")?;
    }
    for decision in decisions {
        let Mistake {
            position,
            side,
            points_lost,
        } = &decision.what;
        let lost = count(*points_lost, "point");
        writeln!(
            out,
            "  {}, ply {}: {side} lost {lost} on",
            match_name(decision),
            position.ply()
        )?;
        writeln!(out, "    {}", row::elided(position.remaining(), WIDTH - 4))?;
    }
    Ok(())
}

fn write_smallest(out: &mut impl Write, mistake: &Mistake) -> io::Result<()> {
    let position = &mistake.position;
    let with_number =
        |side: Side| format!("{side} ({})", position.ends().unwrap_or_default()[side]);
    writeln!(out, "\n{STRONG}Smallest mistake found:{STRONG:#}")?;
    writeln!(out, "{}", wrap(&row::whole(position.remaining()), "    "))?;
    let lost = count(mistake.points_lost, "point");
    writeln!(
        out,
        "  The bot played {}, which loses {lost}.",
        with_number(mistake.side)
    )?;

    let mut names = ByPlayer {
        first: "the opponent",
        second: "the opponent",
    };
    names[position.to_move().unwrap_or(Player::First)] = "the bot";
    let takers = row::takers(position, &mistake.best_line(), names);
    let better = with_number(mistake.side.other());
    writeln!(
        out,
        "{}",
        wrap(
            &format!("Better is {better}. With best play, {takers}"),
            "  "
        )
    )
}

fn write_failures(
    out: &mut impl Write,
    role: Role,
    kind: FaultKind,
    failures: &Failures,
) -> io::Result<()> {
    let name = match kind {
        FaultKind::Crash => "crash",
        FaultKind::NotAMove => "not a move",
        FaultKind::EndlessLine => "endless line",
        FaultKind::ExtraAnswer => "extra answer",
        FaultKind::Timeout => "timeout",
        FaultKind::Refused => "refused by the server",
        FaultKind::ServerLost => "server lost",
        FaultKind::ServerWrong => "wrong answer from the server",
    };
    let whose = match role {
        Role::Bot => String::new(),
        _ => format!(" for the {role}"),
    };
    let fault = &failures.first.what.fault;
    let position = &failures.first.what.position;
    writeln!(
        out,
        "\n{BAD}{} failed{whose}: {name}{BAD:#}",
        failures.count
    )?;
    writeln!(out, "{}", wrap(&printable(&fault.message), "  "))?;
    writeln!(
        out,
        "  The earliest: {}, ply {}, on",
        match_name(&failures.first),
        position.ply()
    )?;
    writeln!(out, "    {}", row::elided(position.remaining(), WIDTH - 4))?;
    if !fault.stderr.is_empty() {
        writeln!(out, "  Its standard error ended with:")?;
    }
    for line in &fault.stderr {
        writeln!(out, "    {FAINT}{}{FAINT:#}", printable(line))?;
    }
    Ok(())
}

/// Says what went wrong when a program was asked some of its questions again, if anything did.
fn write_repeats(out: &mut impl Write, role: Role, tally: &Tally) -> io::Result<()> {
    let Repeats {
        asked,
        differed,
        failed,
    } = tally.repeats.unwrap_or_default();
    let warning = if differed > 0 {
        format!(
            "The {role} is random or has state: it changed its answer to {differed} of {asked} questions that were asked again. If it has state, matches that are played at once spoil these figures. Use --protocol json, which names the match."
        )
    } else if failed > 0 {
        format!(
            "The {role} had a fault on {failed} of {asked} questions that it had answered before and was asked again."
        )
    } else {
        return Ok(());
    };
    writeln!(out, "\n{BAD}{}{BAD:#}", wrap(&warning, ""))
}

/// Such as "Seed 7 as first" or "Line 3 as second".
fn match_name<T>(event: &InMatch<T>) -> String {
    let row = match &event.fixture.name {
        None => format!("Seed {}", event.fixture.seed),
        Some(RowName::Id(id)) => format!("Row {}", printable(id)),
        Some(RowName::Line(line)) => format!("Line {line}"),
    };
    format!("{row} as {}", event.seat)
}
