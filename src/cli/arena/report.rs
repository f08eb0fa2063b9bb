//! The arena's report as text. It starts with the result, and usually fits 80 by 24.

use super::page::{PLAIN, Page, match_name, name};
use super::plan::Output;
use super::{comparison, mistakes, ranking, rating};
use crate::arena::{
    Ending, Failure, Failures, FaultKind, Report, Role, RunKind, Tally, Times, Verdict,
};
use crate::cli::render::{BAD, FAINT, WIDTH, count, row};
use crate::cli::text::printable;

pub(super) fn write(page: &mut Page, report: &Report, output: &Output) {
    match report.lineup.kind {
        RunKind::Rating | RunKind::Comparison => write_for_one_bot(page, report, output),
        RunKind::Ranking => {
            write_early_ending(page, report);
            ranking::write(page, report);
            write_failures(page, report);
        }
    }
}

fn write_for_one_bot(page: &mut Page, report: &Report, output: &Output) {
    // After an extra answer, the other of a bot and its baseline still has its figures.
    let Some(shown) = report.standings.iter().find(|it| it.voided_by.is_none()) else {
        return;
    };
    match (report.first_void(), report.ending) {
        (Some((culprit, _)), _) => page.say(
            BAD,
            format!("There is no comparison, because the {culprit} gave an extra answer. These are the figures up to then."),
        ),
        (None, Ending::Failing | Ending::Interrupted) => write_early_ending(page, report),
        (None, Ending::Complete | Ending::Decided) => write_left_out(page, report),
    }
    if shown.tally.finished > 0 {
        if shown.bot == 0 {
            comparison::write(page, report);
        }
        rating::write(page, report, &shown.tally);
    }
    page.line("");
    write_failures(page, report);
    if let Some(worst) = shown.tally.worst.first() {
        mistakes::write_worst(page, worst, output);
        mistakes::write_smallest(page, report.bot(shown), shown);
        page.line("");
    }
    write_run(page, report, &shown.tally)
}

fn write_early_ending(page: &mut Page, report: &Report) {
    let text = match report.ending {
        Ending::Failing if report.lineup.kind == RunKind::Ranking => {
            "The run stopped early, because no bot could go on."
        }
        Ending::Failing => "The run stopped early, because every match was failing.",
        Ending::Interrupted => "The run was interrupted, and this is the report so far.",
        Ending::Complete | Ending::Decided => return,
    };
    page.say(BAD, text);
}

fn write_left_out(page: &mut Page, report: &Report) {
    for (contestant, tally) in report.tallies().filter(|(_, it)| it.has_faults()) {
        let failed: u64 = tally.failures.values().map(|it| it.count).sum();
        let (failed, whose) = (count(failed, "match"), name(&report.lineup, contestant));
        page.say(
            BAD,
            format!("{failed} failed for {whose}, which the figures leave out."),
        );
    }
}

fn write_failures(page: &mut Page, report: &Report) {
    for (contestant, tally) in report.tallies() {
        let whose = match (contestant.role, report.lineup.kind) {
            (Role::Bot, RunKind::Ranking) => format!(" for {}", name(&report.lineup, contestant)),
            (Role::Bot, _) => String::new(),
            (role, _) => format!(" for the {role}"),
        };
        for failures in tally.failures.values() {
            write_failure(page, &whose, failures);
            page.line("");
        }
    }
}

fn write_run(page: &mut Page, report: &Report, tally: &Tally) {
    let (finished, failed, elapsed) = (tally.finished, tally.failed, report.elapsed);
    let reason = match report.ending {
        Ending::Decided if report.verdict() != Verdict::Undecided => ", when the answer was clear",
        _ => "",
    };
    page.say(
        FAINT,
        format!("Matches: {finished} finished, {failed} failed, in {elapsed:.2?}{reason}"),
    );
    write_times(page, "Thinking time", &tally.thinking);
    if tally.round_trips.summary().is_some() {
        let rate = tally.moves as f64 / elapsed.as_secs_f64();
        page.say(
            FAINT,
            format!("Moves per second: {rate:.0}, counting both players'"),
        );
    }
    write_times(page, "Round trip", &tally.round_trips)
}

fn write_times(page: &mut Page, name: &str, times: &Times) {
    if let Some([_, p50, p90, p99, max]) = times.summary() {
        let times = format!("p50 {p50:.1?}, p90 {p90:.1?}, p99 {p99:.1?}, max {max:.1?}");
        page.say(FAINT, format!("{name}: {times}"));
    }
}

/// `whose` is such as " for the baseline", or is empty.
fn write_failure(page: &mut Page, whose: &str, failures: &Failures) {
    let Failure {
        fault, position, ..
    } = &failures.first.what;
    let name = match fault.kind {
        FaultKind::Crash => "crash",
        FaultKind::NotAMove => "not a move",
        FaultKind::EndlessLine => "endless line",
        FaultKind::ExtraAnswer => "extra answer",
        FaultKind::Timeout => "timeout",
        FaultKind::Refused => "refused by the server",
        FaultKind::ServerLost => "server lost",
        FaultKind::ServerWrong => "wrong answer from the server",
    };
    page.line(format!(
        "{BAD}{} failed{whose}: {name}{BAD:#}",
        failures.count
    ));
    page.indented("  ", PLAIN, printable(&fault.message));
    page.line(format!(
        "  The earliest: {}, ply {}, on",
        match_name(&failures.first),
        position.ply()
    ));
    page.line(format!(
        "    {}",
        row::elided(position.remaining(), WIDTH - 4)
    ));
    if !fault.stderr.is_empty() {
        page.line("  Its standard error ended with:");
    }
    for line in &fault.stderr {
        page.line(format!("    {FAINT}{}{FAINT:#}", printable(line)));
    }
}
