//! The recurrence with the numbers put in, for both moves of a position.

use std::io::{self, Write};

use super::{count, wrap};
use crate::analysis::Advice;
use crate::game::{Position, Side};

/// Writes the two sums, and what the gap between them is in points. Places count from the left end
/// of the numbers that remain, as they do in the table.
pub(in crate::cli) fn write(
    out: &mut impl Write,
    position: &Position,
    advice: Advice,
) -> io::Result<()> {
    let (Some(mover), Some(ends)) = (position.to_move(), position.ends()) else {
        return Ok(());
    };
    let last = position.remaining().len() - 1;
    if last == 0 {
        return writeln!(
            out,
            "One number is left, so there is no choice: dp[0][0] = {}.",
            ends.left
        );
    }
    let scores = position.scores();
    let lead = |side: Side| mover.view(advice.values[side].margin - (scores.first - scores.second));
    for (label, side, i, j) in [
        ("left: ", Side::Left, 1, last),
        ("right:", Side::Right, 0, last - 1),
    ] {
        let (number, lead) = (ends[side], lead(side));
        let reply = match number - lead {
            reply @ ..0 => format!("({reply})"),
            reply => reply.to_string(),
        };
        writeln!(
            out,
            "  {label} {number} - dp[{i}][{j}] = {number} - {reply} = {lead}"
        )?;
    }
    let (best, other) = (advice.best_move, advice.best_move.other());
    let sentence = match advice.values[other].points_lost {
        0 => "The two are equal, so either move is best.".into(),
        lost => format!(
            "So {best} is better by {}, and {other} loses half of that, {}, because each point that one player loses, the other gains.",
            lead(best).abs_diff(lead(other)),
            count(lost, "point")
        ),
    };
    writeln!(out, "\n{}", wrap(&sentence, ""))
}
