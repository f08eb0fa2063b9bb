//! The arena's report as text.

use std::io::{self, Write};
use std::time::Duration;

use hdrhistogram::Histogram;

use crate::arena::{
    Comparison, Ending, Estimate, Failures, FaultKind, Mistake, Report, Tally, Verdict,
};
use crate::cli::render::{BAD, FAINT, GOOD, STRONG, WIDTH, count, row, wrap};
use crate::cli::text::printable;
use crate::game::{ByPlayer, Player, Side};

pub(super) fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let tally = &report.scoreboard.bot;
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
    write_failures(out, tally, "")?;
    if let Some(baseline) = &report.scoreboard.baseline {
        write_failures(out, &baseline.tally, " for the baseline")?;
    }
    if tally.finished == 0 {
        return Ok(());
    }
    write_rating(out, tally)?;
    if let Some(mistake) = &report.smallest_mistake {
        write_smallest(out, mistake)?;
    }

    let rate = tally.moves as f64 / report.elapsed.as_secs_f64();
    writeln!(out, "\nMoves per second: {rate:.0}, counting both players'")?;
    write_times(out, "Thinking time", &tally.thinking_nanos)?;
    write_times(out, "Round trip", &tally.round_trip_nanos)?;
    match &report.scoreboard.baseline {
        Some(baseline) => write_comparison(out, &baseline.points_lost, &baseline.tally),
        None => Ok(()),
    }
}

fn write_failures(out: &mut impl Write, tally: &Tally, whose: &str) -> io::Result<()> {
    for (
        kind,
        Failures {
            count: failed,
            first,
        },
    ) in &tally.failures
    {
        let (fault, position) = (&first.what.fault, &first.what.position);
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
        writeln!(out, "\n{BAD}{failed} failed{whose}: {name}{BAD:#}")?;
        writeln!(out, "{}", wrap(&printable(&fault.message), "  "))?;
        writeln!(
            out,
            "  The first was seed {} as {}, at ply {}, on:",
            first.fixture.seed,
            first.seat,
            position.ply()
        )?;
        writeln!(out, "    {}", row::elided(position.remaining(), WIDTH - 4))?;
        if !fault.stderr.is_empty() {
            writeln!(out, "  Its standard error ended with:")?;
        }
        for line in &fault.stderr {
            writeln!(out, "    {FAINT}{}{FAINT:#}", printable(line))?;
        }
    }
    Ok(())
}

fn write_rating(out: &mut impl Write, tally: &Tally) -> io::Result<()> {
    writeln!(out, "\n{FAINT}seat        wins    draws   losses{FAINT:#}")?;
    for seat in [Player::First, Player::Second] {
        let results = tally.results[seat];
        writeln!(
            out,
            "{seat:7} {:8} {:8} {:8}",
            results.wins, results.draws, results.losses
        )?;
    }
    writeln!(
        out,
        "\n{STRONG}Points lost per match:{STRONG:#} {}",
        estimate(tally.losses.per_match())
    )?;
    let share = 100.0 * tally.mistakes as f64 / tally.decisions.max(1) as f64;
    writeln!(
        out,
        "Mistakes: {} of {} decisions ({share:.1}%)",
        tally.mistakes, tally.decisions
    )?;
    writeln!(
        out,
        "{FAINT}Rate by points lost, not by wins: on an even row, first never has to lose.{FAINT:#}"
    )?;
    if !tally.worst.is_empty() {
        writeln!(out, "\nWorst decisions:")?;
    }
    for worst in &tally.worst {
        let Mistake {
            position,
            side,
            points_lost,
        } = &worst.what;
        let (seed, seat, ply, lost) = (
            worst.fixture.seed,
            worst.seat,
            position.ply(),
            count(*points_lost, "point"),
        );
        writeln!(
            out,
            "  Seed {seed} as {seat}, ply {ply}: {side} lost {lost} on"
        )?;
        writeln!(out, "    {}", row::elided(position.remaining(), WIDTH - 4))?;
    }
    Ok(())
}

fn write_smallest(out: &mut impl Write, mistake: &Mistake) -> io::Result<()> {
    let numbers = mistake.position.remaining();
    let number = |side: Side| mistake.position.ends().unwrap_or_default()[side];
    let (played, better, lost) = (
        mistake.side,
        mistake.side.other(),
        count(mistake.points_lost, "point"),
    );
    writeln!(
        out,
        "\n{STRONG}Smallest mistake found:{STRONG:#}\n{}",
        wrap(&row::whole(numbers), "    ")
    )?;
    writeln!(
        out,
        "  The bot played {played} ({}), which loses {lost}.",
        number(played)
    )?;
    let mut names = ByPlayer {
        first: "the opponent",
        second: "the opponent",
    };
    names[mistake.position.to_move().unwrap_or(Player::First)] = "the bot";
    let takers = row::takers(&mistake.position, &mistake.best_line(), names);
    writeln!(
        out,
        "{}",
        wrap(
            &format!(
                "Better is {better} ({}). With best play, {takers}",
                number(better)
            ),
            "  "
        )
    )
}

fn write_comparison(
    out: &mut impl Write,
    comparison: &Comparison,
    baseline: &Tally,
) -> io::Result<()> {
    writeln!(
        out,
        "\nThe baseline's points lost per match: {}",
        estimate(baseline.losses.per_match())
    )?;
    writeln!(
        out,
        "The bot's, less the baseline's: {}",
        estimate(comparison.per_match())
    )?;
    match comparison.verdict() {
        Verdict::Better => writeln!(out, "{GOOD}Verdict: better{GOOD:#} than the baseline."),
        Verdict::Worse => writeln!(out, "{BAD}Verdict: worse{BAD:#} than the baseline."),
        Verdict::Undecided => writeln!(
            out,
            "{STRONG}Verdict: undecided.{STRONG:#} More matches (-n) can show a smaller difference."
        ),
    }
}

fn estimate(Estimate { mean, low, high }: Estimate) -> String {
    // A strong bot's figures need more than two decimals.
    let places = if mean != 0.0 && mean.abs() < 0.1 {
        4
    } else {
        2
    };
    match low.zip(high) {
        Some((low, high)) => {
            format!("{mean:.places$} (95% interval {low:.places$} to {high:.places$})")
        }
        None => format!("{mean:.places$} (too few mistakes for an interval)"),
    }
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
