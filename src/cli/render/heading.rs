//! The lines that say which game is being reviewed.

use std::io::{self, Write};

use serde_json::Value;

use super::{STRONG, WIDTH, row, wrap};
use crate::cli::text::printable;
use crate::game::Row;
use crate::rows::Extras;

/// Writes the heading of game number `count`, which starts on `line`.
pub(in crate::cli) fn write(
    out: &mut impl Write,
    count: u64,
    line: u64,
    row: &Row,
    extras: &Extras,
) -> io::Result<()> {
    writeln!(out, "{STRONG}Game {count}, on line {line}{STRONG:#}")?;
    let facts = facts(extras);
    if !facts.is_empty() {
        writeln!(out, "{}", wrap(&facts.join("; "), "  "))?;
    }
    write_row(out, row)
}

pub(in crate::cli) fn write_row(out: &mut impl Write, row: &Row) -> io::Result<()> {
    writeln!(out, "Row: {}", row::elided(row.numbers(), WIDTH - 5))
}

/// Such as "seed 7" and "seat first".
fn facts(extras: &Extras) -> Vec<String> {
    let id = extras.id.as_ref().map(|id| Value::from(id.to_text()));
    let mut named = vec![("id", id.as_ref())];
    if let Some(caption) = &extras.caption {
        named.extend([
            ("row from line", caption.line.as_ref()),
            ("seed", caption.seed.as_ref()),
            ("seat", caption.seat.as_ref()),
            ("player", caption.player.as_ref()),
            ("opponent", caption.opponent.as_ref()),
        ]);
    }
    let fact = |(name, value): (&str, Option<&Value>)| match value? {
        Value::String(text) => Some(format!("{name} {}", printable(text))),
        other => Some(format!("{name} {}", printable(other))),
    };
    named.into_iter().filter_map(fact).collect()
}
