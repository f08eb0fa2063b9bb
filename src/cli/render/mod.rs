//! Responses as text for people. Colour is dropped on the way out where it is not wanted.

mod chart;
pub(super) mod prediction;
pub(super) mod review;
pub(super) mod row;
mod table;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::game::{Side, letters};
use crate::proto::pb;

/// The width of terminal that text is laid out for.
pub(super) const WIDTH: usize = 80;

pub(super) const STRONG: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();

/// Writes a message on one line, in protobuf's JSON mapping.
pub(super) fn json(out: &mut impl Write, message: &impl serde::Serialize) -> io::Result<()> {
    writeln!(out, "{}", serde_json::to_string(message)?)
}

/// Such as "First player wins, 234 to 12."
fn verdict(outcome: pb::Outcome, scores: pb::Scores) -> String {
    let (first, second) = (scores.first(), scores.second());
    match outcome {
        pb::Outcome::FirstWins => {
            format!("{STRONG}First player wins{STRONG:#}, {first} to {second}.")
        }
        pb::Outcome::SecondWins => {
            format!("{STRONG}Second player wins{STRONG:#}, {second} to {first}.")
        }
        pb::Outcome::Draw => format!("{STRONG}A draw{STRONG:#}, {first} to {second}."),
        pb::Outcome::Unspecified => {
            format!("{STRONG}Unfinished{STRONG:#}: first has {first}, second has {second}.")
        }
    }
}

pub(super) fn side(side: pb::Side) -> &'static str {
    if side == pb::Side::Right {
        "right"
    } else {
        "left"
    }
}

fn player(player: pb::Player) -> &'static str {
    if player == pb::Player::Second {
        "second"
    } else {
        "first"
    }
}

/// Moves as letters, such as "LRL".
pub(super) fn letters(moves: impl Iterator<Item = pb::Side>) -> String {
    letters::write(&sides(moves))
}

fn sides(moves: impl Iterator<Item = pb::Side>) -> Vec<Side> {
    moves
        .map(|side| {
            if side == pb::Side::Right {
                Side::Right
            } else {
                Side::Left
            }
        })
        .collect()
}

/// Breaks plain text into lines that fit the terminal, each after `indent`.
pub(super) fn wrap(text: &str, indent: &str) -> String {
    let (mut lines, mut column) = (indent.to_owned(), indent.len());
    for (index, word) in text.split(' ').enumerate() {
        let length = word.chars().count();
        if index > 0 && column + 1 + length > WIDTH {
            (lines, column) = (lines + "\n" + indent, indent.len());
        } else if index > 0 {
            (lines, column) = (lines + " ", column + 1);
        }
        (lines, column) = (lines + word, column + length);
    }
    lines
}

/// Such as "1 point" or "2 points".
pub(super) fn count(amount: impl Into<i64>, noun: &str) -> String {
    match amount.into() {
        1 => format!("1 {noun}"),
        amount => format!("{amount} {noun}s"),
    }
}
