//! A prediction in words.

use std::io::{self, Write};

use super::{GOOD, count, row, table, verdict, wrap};
use crate::analysis::{Advice, Method, Prediction};
use crate::game::{ByPlayer, BySide, Position, letters};

/// Which sentences are written, and how.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Layout {
    /// Whether the sentences share one line, or have a line each.
    pub(in crate::cli) is_one_line: bool,
    /// Whether to spell out the best line, which may have been found only to mark the table.
    pub(in crate::cli) tells_line: bool,
    /// The method that was used. For the recursion and the table, a sentence gives the cost.
    pub(in crate::cli) method: Method,
}

/// Writes the prediction for `position` in sentences, and then its table if it has one.
pub(in crate::cli) fn write(
    out: &mut impl Write,
    position: &Position,
    prediction: &Prediction,
    layout: Layout,
) -> io::Result<()> {
    let fit = |text: String| {
        if layout.is_one_line {
            text
        } else {
            wrap(&text, "")
        }
    };
    let mut sentences = vec![verdict(Some(prediction.outcome), prediction.final_scores)];
    if let (Some(mover), Some(ends), Some(both)) =
        (position.to_move(), position.ends(), prediction.advice)
    {
        sentences.push(format!("Best move for {mover}: {}", advice(both, ends)));
    }
    if let Some(plan) = prediction.parity {
        sentences.push(fit(format!(
            "Parity plan: taking every other number from the {} leads by at least {}.",
            plan.first_move, plan.guaranteed_lead
        )));
    }
    if layout.tells_line && !prediction.line.is_empty() {
        let names = ByPlayer {
            first: "first",
            second: "second",
        };
        let takers = row::takers(position, &prediction.line, names);
        let line = letters::write(&prediction.line);
        sentences.push(fit(format!("Best line: {line}, in which {takers}")));
    }
    sentences.extend(cost(layout.method, position.remaining().len()).map(fit));
    let separator = if layout.is_one_line { " " } else { "\n" };
    writeln!(out, "{}", sentences.join(separator))?;
    table::write(out, position, prediction)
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
pub(in crate::cli) fn advice(advice: Advice, ends: BySide<i64>) -> String {
    let best = advice.best_move;
    let other = best.other();
    let cost = match advice.values[other].points_lost {
        0 => "is as good".into(),
        lost => format!("loses {}", count(lost, "point")),
    };
    format!(
        "{GOOD}{best}{GOOD:#} ({}); {other} ({}) {cost}.",
        ends[best], ends[other]
    )
}
