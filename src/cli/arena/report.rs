//! The arena's report as text. It starts with the result, and usually fits 80 by 24.

use super::page::{Page, name};
use super::plan::Output;
use super::{comparison, failures, mistakes, ranking, rating};
use crate::arena::{Ending, Report, RunKind, Tally, Times, Verdict};
use crate::cli::render::{BAD, FAINT, count};

pub(super) fn write(page: &mut Page, report: &Report, output: &Output) {
    match report.lineup.kind {
        RunKind::Rating | RunKind::Comparison => write_for_one_bot(page, report, output),
        RunKind::Ranking => {
            write_early_ending(page, report);
            ranking::write(page, report);
            failures::write(page, report);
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
    failures::write(page, report);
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
