//! A graded game as a list of moves, a chart and a summary.

use std::io::{self, Write};
use std::iter;

use super::steps::steps;
use super::{BAD, Colour, FAINT, WIDTH, chart, count, row, verdict, wrap};
use crate::analysis::{Accuracy, Move, Review};
use crate::game::{Position, Row};

/// Writes the review of a game on `row`.
pub(in crate::cli) fn write(out: &mut impl Write, row: &Row, review: &Review) -> io::Result<()> {
    if let Some(opening) = review.moves.first() {
        write_moves(out, row, &review.moves, false)?;
        if let Some(mistake) = first_mistake(review) {
            writeln!(out)?;
            explain_swing(out, mistake)?;
        }
        let later = review.moves.iter().map(|played| played.margin);
        let margins: Vec<i64> = iter::once(margin_before(opening)).chain(later).collect();
        writeln!(
            out,
            "\nThe margin with perfect play, move by move. Above 0, first is ahead."
        )?;
        chart::write(out, &margins)?;
        writeln!(out)?;
    }
    let summary = review.summary;
    writeln!(
        out,
        "{}",
        verdict(summary.outcome, summary.scores, Colour::On)
    )?;
    writeln!(out, "First:  {}", accuracy(summary.accuracy.first))?;
    writeln!(out, "Second: {}", accuracy(summary.accuracy.second))
}

/// Writes only the moves that lost points.
pub(in crate::cli) fn write_mistakes(
    out: &mut impl Write,
    row: &Row,
    review: &Review,
) -> io::Result<()> {
    match first_mistake(review) {
        Some(_) => write_moves(out, row, &review.moves, true),
        None => Ok(()),
    }
}

pub(in crate::cli) fn first_mistake(review: &Review) -> Option<&Move> {
    review.moves.iter().find(|played| played.points_lost > 0)
}

/// Says why a mistake moves the margin by twice the points that it loses.
pub(in crate::cli) fn explain_swing(out: &mut impl Write, mistake: &Move) -> io::Result<()> {
    let swing = margin_before(mistake).abs_diff(mistake.margin);
    let why = format!(
        "A swing of {swing} in the margin is {} lost, because each point that one player loses, the other gains.",
        count(mistake.points_lost, "point")
    );
    writeln!(out, "{FAINT}{}{FAINT:#}", wrap(&why, ""))
}

/// Such as "1 mistake in 2 moves, 228 points lost."
fn accuracy(accuracy: Accuracy) -> String {
    let mistakes = count(accuracy.mistakes, "mistake");
    let moves = count(accuracy.moves, "move");
    let points = count(accuracy.points_lost, "point");
    format!("{mistakes} in {moves}, {points} lost.")
}

fn write_moves(
    out: &mut impl Write,
    row: &Row,
    moves: &[Move],
    only_mistakes: bool,
) -> io::Result<()> {
    let width = |heading: &str, value: fn(&Move) -> i64| {
        let widths = moves
            .iter()
            .map(|played| format!("{:+}", value(played)).len());
        widths.fold(heading.len(), usize::max)
    };
    let ply_width = width("ply", |played| played.ply.into());
    let number_width = width("number", |played| played.number);
    let margin_width = width("margin", |played| played.margin);
    writeln!(
        out,
        "{FAINT}{:>ply_width$}  player  side   {:>number_width$}  {:>margin_width$}{FAINT:#}",
        "ply", "number", "margin"
    )?;
    let sides = moves.iter().map(|played| played.side);
    for (played, step) in moves.iter().zip(steps(&Position::new(row.clone()), sides)) {
        if only_mistakes && played.points_lost == 0 {
            continue;
        }
        write!(
            out,
            "{:ply_width$}  {:6}  {:5}  {:number_width$}  {:+margin_width$}",
            played.ply, played.player, played.side, played.number, played.margin
        )?;
        if played.points_lost == 0 {
            writeln!(out)?;
            continue;
        }
        writeln!(
            out,
            "  {BAD}mistake: loses {}{BAD:#}",
            count(played.points_lost, "point")
        )?;
        let indent = " ".repeat(ply_width + 2);
        if only_mistakes {
            let lead = format!("{indent}What remained: ");
            let remaining = row::elided(&row.numbers()[step.places], WIDTH - lead.len());
            writeln!(out, "{lead}{remaining}")?;
        }
        let better = played.side.other();
        let why = format!(
            "The ends were {} and {}; {better} ({}) would have kept the margin at {:+}.",
            step.ends.left,
            step.ends.right,
            step.ends[better],
            margin_before(played)
        );
        writeln!(out, "{FAINT}{}{FAINT:#}", wrap(&why, &indent))?;
    }
    Ok(())
}

/// A mistake moves the margin against its player by twice the points that it loses.
fn margin_before(played: &Move) -> i64 {
    let swing = played.points_lost.saturating_mul(played.player.view(2));
    played.margin.saturating_add(swing)
}
