//! A graded game as a list of moves, a chart and a summary.

use std::io::{self, Write};

use super::{BAD, FAINT, chart, count, player, side, verdict, wrap};
use crate::proto::pb;
use crate::proto::pb::review_response::Item;

/// Writes the review of a game on the row `nums`.
pub(in crate::cli) fn write(
    out: &mut impl Write,
    nums: &[i64],
    review: impl IntoIterator<Item = pb::ReviewResponse>,
) -> io::Result<()> {
    let (mut moves, mut summary) = (Vec::new(), pb::Summary::default());
    for item in review.into_iter().filter_map(|response| response.item) {
        match item {
            Item::Move(played) => moves.push(played),
            Item::Summary(last) => summary = last,
        }
    }
    if let Some(opening) = moves.first() {
        write_moves(out, nums, &moves)?;
        let margins: Vec<i64> = [margin_before(opening)]
            .into_iter()
            .chain(moves.iter().map(pb::Move::margin))
            .collect();
        writeln!(
            out,
            "\nThe margin with perfect play, move by move. Above 0, first is ahead."
        )?;
        chart::write(out, &margins)?;
        writeln!(out)?;
    }
    writeln!(
        out,
        "{}",
        verdict(summary.outcome(), summary.scores.unwrap_or_default())
    )?;
    for (name, accuracy) in [("First: ", summary.first), ("Second:", summary.second)] {
        let accuracy = accuracy.unwrap_or_default();
        let (mistakes, moves) = (
            count(accuracy.mistakes(), "mistake"),
            count(accuracy.moves(), "move"),
        );
        writeln!(
            out,
            "{name} {mistakes} in {moves}, {} lost.",
            count(accuracy.points_lost(), "point")
        )?;
    }
    Ok(())
}

fn write_moves(out: &mut impl Write, mut remaining: &[i64], moves: &[pb::Move]) -> io::Result<()> {
    let width = |heading: &str, value: fn(&pb::Move) -> i64| {
        moves
            .iter()
            .map(|played| format!("{:+}", value(played)).len())
            .fold(heading.len(), usize::max)
    };
    let ply = width("ply", |played| played.ply().into());
    let (number, margin) = (
        width("number", pb::Move::number),
        width("margin", pb::Move::margin),
    );
    writeln!(
        out,
        "{FAINT}{:>ply$}  player  side   {:>number$}  {:>margin$}{FAINT:#}",
        "ply", "number", "margin"
    )?;
    for played in moves {
        let mark = match played.points_lost() {
            0 => String::new(),
            lost => format!("  {BAD}mistake: loses {}{BAD:#}", count(lost, "point")),
        };
        let (who, end) = (player(played.player()), side(played.side()));
        writeln!(
            out,
            "{:ply$}  {who:6}  {end:5}  {:number$}  {:+margin$}{mark}",
            played.ply(),
            played.number(),
            played.margin()
        )?;
        if let (1.., [left, .., right]) = (played.points_lost(), remaining) {
            let better = match played.side() {
                pb::Side::Left => format!("right ({right})"),
                _ => format!("left ({left})"),
            };
            let why = format!(
                "The ends were {left} and {right}; {better} would have kept the margin at {:+}.",
                margin_before(played)
            );
            writeln!(out, "{FAINT}{}{FAINT:#}", wrap(&why, &" ".repeat(ply + 2)))?;
        }
        _ = match played.side() {
            pb::Side::Left => remaining.split_off_first(),
            _ => remaining.split_off_last(),
        };
    }
    Ok(())
}

/// A mistake moves the margin against its player by twice the points that it loses.
fn margin_before(played: &pb::Move) -> i64 {
    let sign = if played.player() == pb::Player::Second {
        -2
    } else {
        2
    };
    played
        .margin()
        .saturating_add(played.points_lost().saturating_mul(sign))
}
