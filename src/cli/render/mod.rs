//! The engine's answers as text for people. The output stream strips any unwanted colour.

mod chart;
pub(super) mod prediction;
pub(super) mod review;
pub(super) mod row;
pub(super) mod table;
pub(super) mod working;

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::Range;

use anstyle::{AnsiColor, Style};
use textwrap::WordSplitter;

use crate::game::{ByPlayer, BySide, Outcome, Player, Position, Side};

/// The width of terminal that text is laid out for.
pub(super) const WIDTH: usize = 80;

pub(super) const STRONG: Style = Style::new().bold();
pub(super) const FAINT: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();

/// Writes a value as one line of JSON, in a single write.
pub(super) fn json(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    // Most lines fit this without growing it.
    let mut line = Vec::with_capacity(512);
    serde_json::to_writer(&mut line, value)?;
    line.push(b'\n');
    out.write_all(&line)
}

/// Such as "First player wins, 234 to 12."
fn verdict(outcome: Option<Outcome>, scores: ByPlayer<i64>) -> String {
    let ByPlayer { first, second } = scores;
    match outcome {
        Some(Outcome::FirstWins) => {
            format!("{STRONG}First player wins{STRONG:#}, {first} to {second}.")
        }
        Some(Outcome::SecondWins) => {
            format!("{STRONG}Second player wins{STRONG:#}, {second} to {first}.")
        }
        Some(Outcome::Draw) => format!("{STRONG}A draw{STRONG:#}, {first} to {second}."),
        None => format!("{STRONG}Unfinished{STRONG:#}: first has {first}, second has {second}."),
    }
}

/// Breaks plain text into lines that fit the terminal, each after `indent`.
pub(super) fn wrap(text: &str, indent: &str) -> String {
    let options = textwrap::Options::new(WIDTH).word_splitter(WordSplitter::NoHyphenation);
    let options = options.initial_indent(indent).subsequent_indent(indent);
    textwrap::fill(text, options.break_words(false))
}

/// Such as "1 point", "2 points" or "2 matches".
pub(super) fn count(amount: impl Display, noun: &str) -> String {
    match amount.to_string().as_str() {
        "1" => format!("1 {noun}"),
        amount if noun.ends_with("ch") => format!("{amount} {noun}es"),
        amount => format!("{amount} {noun}s"),
    }
}

/// One move, and what it was chosen from.
struct Step {
    player: Player,
    side: Side,
    ends: BySide<i64>,
    /// The places that remained before the move, counted from the starting position's left end.
    places: Range<usize>,
}

/// The steps that `moves` make from `start`, as far as the game lasts.
fn steps<M: IntoIterator<Item = Side>>(
    start: &Position,
    moves: M,
) -> impl Iterator<Item = Step> + use<M> {
    let mut position = start.clone();
    let mut first_place = 0;
    moves.into_iter().map_while(move |side| {
        let step = Step {
            player: position.to_move()?,
            side,
            ends: position.ends()?,
            places: first_place..first_place + position.remaining().len(),
        };
        position.take(side);
        first_place += usize::from(side == Side::Left);
        Some(step)
    })
}
