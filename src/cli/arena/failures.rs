//! The part of the text report that says what went wrong with the programs.

use std::io::{self, Write};

use anstyle::Style;

use super::words::{match_name, say};
use crate::arena::{Failures, FaultKind, Repeats, Role, Tally};
use crate::cli::render::{BAD, FAINT, WIDTH, row, wrap};
use crate::cli::text::printable;

/// Writes each kind of failure that a contestant had, with an empty line after it.
pub(super) fn write(out: &mut impl Write, role: Role, tally: &Tally) -> io::Result<()> {
    for (&kind, failures) in &tally.failures {
        write_kind(out, role, kind, failures)?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_kind(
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
    writeln!(out, "{BAD}{} failed{whose}: {name}{BAD:#}", failures.count)?;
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
pub(super) fn write_repeats(
    out: &mut impl Write,
    subject: &str,
    tally: &Tally,
    is_interleaved: bool,
) -> io::Result<()> {
    let Repeats {
        asked,
        differed,
        failed,
    } = tally.repeats.unwrap_or_default();
    let finding = match (differed, failed) {
        (0, 0) => return Ok(()),
        (0, _) => format!(
            "{subject} may have state: it had a fault on {failed} of {asked} questions that were asked again."
        ),
        _ => format!(
            "{subject} is random or has state: it changed its answer to {differed} of {asked} questions that were asked again."
        ),
    };
    if is_interleaved {
        let advice = "If it has state, playing matches at once has spoiled these figures. Use --concurrency 1, or --protocol json, which names the match.";
        say(out, BAD, &format!("{finding} {advice}"))
    } else {
        let advice = "The figures stand, because it played one whole match at a time.";
        say(out, Style::new(), &format!("{finding} {advice}"))
    }
}
