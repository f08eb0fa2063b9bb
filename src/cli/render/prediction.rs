//! A prediction in words.

use std::io::{self, Write};

use super::{GOOD, count, letters, player, side, table, verdict};
use crate::game::BySide;
use crate::wire::pb;

/// What is shown of a request beside its answer.
#[derive(Clone, Copy, Default)]
pub(in crate::cli) struct Question {
    ends: BySide<i64>,
    include_line: bool,
}

impl Question {
    /// Notes the ends of the row after its moves, and asks for the line if a table needs it.
    pub(in crate::cli) fn note(request: &mut pb::PredictRequest) -> Self {
        let left = request
            .moves()
            .filter(|&side| side == pb::Side::Left)
            .count();
        let right = request.moves.len() - left;
        let include_line = request.include_line;
        request.include_line |= request.include_table;
        let ends = BySide {
            left: request.nums.get(left).copied().unwrap_or_default(),
            right: request
                .nums
                .iter()
                .rev()
                .nth(right)
                .copied()
                .unwrap_or_default(),
        };
        Self { ends, include_line }
    }
}

/// Writes the answer's sentences with `separator` between them, and then its table.
pub(in crate::cli) fn write(
    out: &mut impl Write,
    question: Question,
    answer: &pb::PredictResponse,
    separator: char,
) -> io::Result<()> {
    let mut text = verdict(answer.outcome(), answer.final_scores.unwrap_or_default());
    if let Some(both) = answer.advice {
        let mover = player(answer.to_move());
        text += &format!(
            "{separator}Best move for {mover}: {}",
            advice(both, question.ends)
        );
        if question.include_line {
            text += &format!("{separator}Best line: {}", letters(answer.line()));
        }
    }
    writeln!(out, "{text}")?;
    table::write(out, &answer.table, answer.line())
}

/// Such as "left (1); right (7) loses 222 points."
pub(in crate::cli) fn advice(advice: pb::Advice, ends: BySide<i64>) -> String {
    let left = (pb::Side::Left, ends.left, advice.left);
    let right = (pb::Side::Right, ends.right, advice.right);
    let (best, other) = if advice.best_move() == pb::Side::Right {
        (right, left)
    } else {
        (left, right)
    };
    let cost = match other.2.unwrap_or_default().points_lost() {
        0 => "is as good".into(),
        lost => format!("loses {}", count(lost, "point")),
    };
    format!(
        "{GOOD}{}{GOOD:#} ({}); {} ({}) {cost}.",
        side(best.0),
        best.1,
        side(other.0),
        other.1
    )
}
