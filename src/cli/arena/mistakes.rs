//! The part of the text report that shows the bot's worst mistake and its smallest.

use std::io::{self, Write};

use anstyle::Style;

use super::words::{match_name, say};
use crate::arena::{InMatch, Mistake, SmallestMistake, WorstDecision};
use crate::cli::args::DealRange;
use crate::cli::render::{STRONG, count, row, wrap};
use crate::game::{ByPlayer, Player, Side, letters};

pub(super) fn write_worst(
    out: &mut impl Write,
    decision: &InMatch<WorstDecision>,
    range: &DealRange,
) -> io::Result<()> {
    let WorstDecision { mistake, moves } = &decision.what;
    let lost = count(mistake.points_lost, "point");
    let place = format!("ply {} of {}", mistake.position.ply(), match_name(decision));
    say(
        out,
        Style::new(),
        &format!("Its worst decision lost {lost}, at {place}:"),
    )?;

    let fixture = &decision.fixture;
    let numbers = fixture.row.numbers();
    write!(out, "  coinrow review")?;
    if fixture.name.is_some() {
        write!(out, " {}", row::whole(numbers))?;
    } else {
        write!(out, " --seed {} --length {}", fixture.seed, numbers.len())?;
    }
    for (flag, value) in [("--min", range.min), ("--max", range.max)] {
        if let Some(value) = value {
            write!(out, " {flag} {value}")?;
        }
    }
    writeln!(out, " --moves {} --mistakes", letters::write(moves))
}

pub(super) fn write_smallest(out: &mut impl Write, found: &SmallestMistake) -> io::Result<()> {
    match found {
        SmallestMistake::Confirmed(mistake) => write_confirmed(out, mistake),
        SmallestMistake::DependsOnEarlierQuestions => say(
            out,
            Style::new(),
            "Its mistakes depend on earlier questions, or on chance: when it was started anew, it did not repeat one. Look for state that it keeps, such as a cache.",
        ),
    }
}

fn write_confirmed(out: &mut impl Write, mistake: &Mistake) -> io::Result<()> {
    let position = &mistake.position;
    let numbers = row::whole(position.remaining());
    say(
        out,
        STRONG,
        &format!("Its smallest mistake is on the row {numbers}."),
    )?;

    let mut names = ByPlayer {
        first: "the opponent",
        second: "the opponent",
    };
    names[position.to_move().unwrap_or(Player::First)] = "it";
    let takers = row::takers(position, &mistake.best_line(), names);
    let [played, better] = [mistake.side, mistake.side.other()]
        .map(|side: Side| format!("{side} ({})", position.ends().unwrap_or_default()[side]));
    let lost = count(mistake.points_lost, "point");
    let why = format!(
        "It played {played}, which loses {lost}. Better is {better}. With best play, {takers}"
    );
    writeln!(out, "{}", wrap(&why, "  "))
}
