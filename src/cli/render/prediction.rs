//! A prediction in words.

use std::fmt::{self, Display};
use std::io::{self, Write};

use anstream::StripStream;

use super::{Colour, GOOD, count, row, table, verdict, wrap};
use crate::analysis::{Advice, Method, Prediction};
use crate::game::{ByPlayer, BySide, Outcome, Position, letters};

/// Which sentences are written, and how.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Layout {
    /// Whether the sentences share one line, or have a line each.
    pub(in crate::cli) is_one_line: bool,
    /// Whether to spell out the best line, which may have been found only to mark the table.
    pub(in crate::cli) tells_line: bool,
    /// The method that was used. For the recursion and the table, a sentence gives the cost.
    pub(in crate::cli) method: Method,
    pub(in crate::cli) colour: Colour,
}

/// Writes the prediction for `position` in sentences, and then its table if it has one.
pub(in crate::cli) fn write(
    out: &mut Vec<u8>,
    position: &Position,
    prediction: &Prediction,
    layout: Layout,
) -> io::Result<()> {
    let (colour, separator) = (layout.colour, if layout.is_one_line { " " } else { "\n" });
    write!(
        out,
        "{}",
        verdict(Some(prediction.outcome), prediction.final_scores, colour)
    )?;
    // LeetCode asks only about a row from its start.
    if prediction.outcome == Outcome::Draw && position.ply() == 0 {
        out.write_all(b" LeetCode 486 counts that as a win for the first player.")?;
    }
    if let (Some(mover), Some(ends), Some(both)) =
        (position.to_move(), position.ends(), prediction.advice)
    {
        write!(
            out,
            "{separator}Best move for {mover}: {}",
            advice(both, ends, colour)
        )?;
    }
    let mut add = |sentence: fmt::Arguments<'_>| match layout.is_one_line {
        true => write!(out, " {sentence}"),
        false => write!(out, "\n{}", wrap(&sentence.to_string(), "")),
    };
    if let Some(plan) = prediction.parity {
        add(format_args!(
            "Parity plan: taking every other number from the {} leads by at least {}.",
            plan.first_move, plan.guaranteed_lead
        ))?;
    }
    if layout.tells_line && !prediction.line.is_empty() {
        let names = ByPlayer {
            first: "first",
            second: "second",
        };
        let takers = row::takers(position, &prediction.line, names);
        let line = letters::write(&prediction.line);
        add(format_args!("Best line: {line}, in which {takers}"))?;
    }
    if let Some(cost) = cost(layout.method, position.remaining().len()) {
        add(format_args!("{cost}"))?;
    }
    out.push(b'\n');
    match colour {
        _ if prediction.table.is_empty() => Ok(()),
        Colour::On => table::write(out, position, prediction),
        Colour::Off => {
            let mut plain = StripStream::new(Vec::new());
            table::write(&mut plain, position, prediction)?;
            out.write_all(&plain.into_inner())
        }
    }
}

/// Compares the costs of the recursion and the table on `length` numbers. The recursion makes a
/// call for each way to reach a part of the row, and the table has one cell for each part.
fn cost(method: Method, length: usize) -> Option<String> {
    let calls = || match length {
        ..64 => count((1_u64 << length) - 1, "call"),
        _ => format!("2^{length} - 1 calls"),
    };
    let cells = || count(length * (length + 1) / 2, "cell");
    match method {
        _ if length == 0 => None,
        Method::Recursion => Some(format!(
            "The recursion made {}, where the table would fill {}.",
            calls(),
            cells()
        )),
        Method::Table => Some(format!(
            "The table filled {}, where the recursion would make {}.",
            cells(),
            calls()
        )),
        Method::Linear => None,
    }
}

/// Such as "left (1); right (7) loses 222 points."
pub(in crate::cli) fn advice(advice: Advice, ends: BySide<i64>, colour: Colour) -> impl Display {
    let (best, other) = (advice.best_move, advice.best_move.other());
    fmt::from_fn(move |f| {
        write!(
            f,
            "{} ({}); {other} ({}) ",
            colour.paint(GOOD, best),
            ends[best],
            ends[other]
        )?;
        match advice.values[other].points_lost {
            0 => f.write_str("is as good."),
            1 => f.write_str("loses 1 point."),
            lost => write!(f, "loses {lost} points."),
        }
    })
}
