//! The part of the text report that says why matches failed.

use super::page::{PLAIN, Page, match_name, name};
use crate::arena::{Failure, Failures, Fault, FaultKind, Report, Role, RunKind};
use crate::cli::render::{BAD, FAINT, WIDTH, row};
use crate::cli::text::printable;
use crate::cli::token;

pub(super) fn write(page: &mut Page, report: &Report) {
    for (contestant, tally) in report.tallies() {
        let whose = match (contestant.role, report.lineup.kind) {
            (Role::Bot, RunKind::Ranking) => format!(" for {}", name(&report.lineup, contestant)),
            (Role::Bot, _) => String::new(),
            (role, _) => format!(" for the {role}"),
        };
        for failures in tally.failures.values() {
            write_kind(page, &whose, failures);
            page.line("");
        }
    }
}

/// `whose` is such as " for the baseline", or is empty.
fn write_kind(page: &mut Page, whose: &str, failures: &Failures) {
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
    let message = token::with_advice(&fault.message, fault.is_about_token);
    page.indented("  ", PLAIN, printable(message));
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

/// Why a bot has no figures after the `culprit`'s extra answer.
pub(super) fn why_void(culprit: Role, fault: &Fault) -> String {
    let message = &fault.message;
    format!("the {culprit} gave an extra answer, so its matches do not count: {message}")
}
