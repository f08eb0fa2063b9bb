//! Responses as text for people. Colour is dropped on the way out where it is not wanted.

mod chart;
pub(super) mod prediction;
pub(super) mod review;
mod table;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::wire::pb;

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

/// Such as "LRL".
pub(super) fn letters(sides: impl Iterator<Item = pb::Side>) -> String {
    sides
        .map(|side| if side == pb::Side::Right { 'R' } else { 'L' })
        .collect()
}

/// Such as "1 point" or "2 points".
pub(super) fn count(amount: impl Into<i64>, noun: &str) -> String {
    match amount.into() {
        1 => format!("1 {noun}"),
        amount => format!("{amount} {noun}s"),
    }
}
