//! The part of the text report that says what went wrong with the programs.

use super::page::{PLAIN, Page, match_name};
use crate::arena::{Failure, Failures, FaultKind, Tally};
use crate::cli::render::{BAD, FAINT, WIDTH, row};
use crate::cli::text::printable;

/// Writes each kind of failure that a contestant had, with an empty line after it. `whose` is
/// such as " for the baseline", or is empty.
pub(super) fn write(page: &mut Page, whose: &str, tally: &Tally) {
    for failures in tally.failures.values() {
        write_kind(page, whose, failures);
        page.line("");
    }
}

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
