//! The line that asks a program for a move, in each protocol. `docs/arena.md` specifies them.

use serde::Serialize;

use crate::game::{History, letters};

/// How a program is asked. It answers in the same way in both.
#[derive(Clone, Copy, Debug, Eq, PartialEq, clap::ValueEnum)]
pub(crate) enum Protocol {
    /// The numbers that remain
    Plain,
    /// A JSON object with the whole state of the match
    Json,
}

#[derive(Serialize)]
struct JsonQuestion<'a> {
    r#match: u64,
    seat: Option<String>,
    nums: &'a [i64],
    moves: String,
    remaining: &'a [i64],
    scores: JsonScores,
}

#[derive(Serialize)]
struct JsonScores {
    first: i64,
    second: i64,
}

impl Protocol {
    /// The question about the next move of `game`, with its line break.
    pub(super) fn line(self, match_number: u64, game: &History) -> Vec<u8> {
        let mut line = match self {
            Self::Plain => plain(game.position().remaining()),
            Self::Json => json(match_number, game),
        };
        line.push(b'\n');
        line
    }
}

fn plain(numbers: &[i64]) -> Vec<u8> {
    let mut text = Vec::with_capacity(4 * numbers.len());
    let mut digits = itoa::Buffer::new();
    for &number in numbers {
        text.extend(digits.format(number).as_bytes());
        text.push(b' ');
    }
    text.pop();
    text
}

fn json(match_number: u64, game: &History) -> Vec<u8> {
    let position = game.position();
    let question = JsonQuestion {
        r#match: match_number,
        seat: position.to_move().map(|player| player.to_string()),
        nums: position.row().numbers(),
        moves: letters::write(game.moves()),
        remaining: position.remaining(),
        scores: JsonScores {
            first: position.scores().first,
            second: position.scores().second,
        },
    };
    serde_json::to_vec(&question).expect("numbers and strings are always valid JSON")
}
