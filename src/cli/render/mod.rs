//! The engine's answers as text for people. The output stream strips any unwanted colour.

mod chart;
pub(super) mod heading;
pub(super) mod prediction;
pub(super) mod review;
pub(super) mod row;
mod steps;
pub(super) mod table;
pub(super) mod working;

use std::fmt::{self, Display};
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use textwrap::WordSplitter;

use crate::game::{ByPlayer, Outcome};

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

/// Appends a key that needs no escapes, its value and a comma to an open JSON object.
pub(super) fn json_member(
    out: &mut Vec<u8>,
    key: &str,
    value: &impl serde::Serialize,
) -> io::Result<()> {
    for text in ["\"", key, "\":"] {
        out.extend_from_slice(text.as_bytes());
    }
    serde_json::to_writer(&mut *out, value)?;
    out.push(b',');
    Ok(())
}

/// Whether text has styles. Leaving them out is much faster than stripping them afterwards.
#[derive(Clone, Copy)]
pub(super) enum Colour {
    On,
    Off,
}

impl Colour {
    /// Writes `text` in `style`, if colour is on.
    fn paint(self, style: Style, text: impl Display) -> impl Display {
        fmt::from_fn(move |f| match self {
            Self::On => write!(f, "{style}{text}{style:#}"),
            Self::Off => text.fmt(f),
        })
    }
}

/// Such as "First player wins, 234 to 12."
fn verdict(outcome: Option<Outcome>, scores: ByPlayer<i64>, colour: Colour) -> impl Display {
    let ByPlayer { first, second } = scores;
    let strong = move |text: &'static str| colour.paint(STRONG, text);
    fmt::from_fn(move |f| match outcome {
        Some(Outcome::FirstWins) => {
            write!(f, "{}, {first} to {second}.", strong("First player wins"))
        }
        Some(Outcome::SecondWins) => {
            write!(f, "{}, {second} to {first}.", strong("Second player wins"))
        }
        Some(Outcome::Draw) => write!(f, "{}, {first} to {second}.", strong("A draw")),
        None => write!(
            f,
            "{}: first has {first}, second has {second}.",
            strong("Unfinished")
        ),
    })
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
