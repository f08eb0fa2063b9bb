//! A prediction in words.

use std::io::{self, Write};

use super::{GOOD, count, letters, player, row, side, sides, table, verdict, wrap};
use crate::game::BySide;
use crate::proto::pb;

/// What is shown of a request beside its answer.
#[derive(Clone, Default)]
pub(in crate::cli) struct Question {
    ends: BySide<i64>,
    /// The numbers that remain, if the best line was asked for.
    remaining: Option<Vec<i64>>,
}

impl Question {
    /// Notes what remains of the row after its moves, and asks for the line if a table needs it.
    pub(in crate::cli) fn note(request: &mut pb::PredictRequest) -> Self {
        let left = request
            .moves()
            .filter(|&side| side == pb::Side::Left)
            .count();
        let end = request
            .nums
            .len()
            .saturating_sub(request.moves.len() - left);
        let remaining = request.nums.get(left..end).unwrap_or_default();
        let question = Self {
            ends: BySide {
                left: remaining.first().copied().unwrap_or_default(),
                right: remaining.last().copied().unwrap_or_default(),
            },
            remaining: request.include_line.then(|| remaining.to_vec()),
        };
        request.include_line |= request.include_table;
        question
    }
}

/// Writes the answer's sentences, on one line or on a line each, and then its table.
pub(in crate::cli) fn write(
    out: &mut impl Write,
    question: &Question,
    answer: &pb::PredictResponse,
    is_one_line: bool,
) -> io::Result<()> {
    let plain = |text: String| if is_one_line { text } else { wrap(&text, "") };
    let mut sentences = vec![verdict(
        answer.outcome(),
        answer.final_scores.unwrap_or_default(),
    )];
    let (mover, line) = (player(answer.to_move()), sides(answer.line()));
    if let Some(both) = answer.advice {
        sentences.push(format!(
            "Best move for {mover}: {}",
            advice(both, question.ends)
        ));
    }
    if let Some(plan) = answer.parity {
        let (start, lead) = (side(plan.first_move()), plan.guaranteed_lead());
        sentences.push(plain(format!(
            "Parity plan: taking every other number from the {start} leads by at least {lead}."
        )));
    }
    if let Some(remaining) = question.remaining.as_ref().filter(|it| !it.is_empty()) {
        let other = if mover == "first" { "second" } else { "first" };
        let takers = row::takers(remaining, &line, [mover, other]);
        sentences.push(plain(format!(
            "Best line: {}, in which {takers}",
            letters(answer.line())
        )));
    }
    writeln!(
        out,
        "{}",
        sentences.join(if is_one_line { " " } else { "\n" })
    )?;
    table::write(out, &answer.table, &line)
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
