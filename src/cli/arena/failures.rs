//! The part of the text report that says what went wrong with the programs.

use std::io::{self, Write};

use super::words::match_name;
use crate::arena::{Failures, FaultKind, Tally};
use crate::cli::render::{BAD, FAINT, WIDTH, row, wrap};
use crate::cli::text::printable;

/// Writes each kind of failure that a contestant had, with an empty line after it. `whose` is
/// such as " for the baseline", or is empty.
pub(super) fn write(out: &mut impl Write, whose: &str, tally: &Tally) -> io::Result<()> {
    for (&kind, failures) in &tally.failures {
        write_kind(out, whose, kind, failures)?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_kind(
    out: &mut impl Write,
    whose: &str,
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
