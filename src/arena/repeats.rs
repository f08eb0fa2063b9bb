//! Asking a program about some positions again, to see whether its moves depend only on the row.
//!
//! The plain protocol does not say which match a row is from. So if matches are played at once, a
//! program that remembers things between its moves plays other games than its author meant it to.

use std::time::Duration;

use tokio::time::Instant;

use super::bot::{Bot, MatchTag, Protocol};
use crate::game::{History, Player, Position, Row, Side};

/// How many questions are asked again.
const MAX_QUESTIONS: usize = 200;

/// The questions stop after `ENOUGH_TIME`, once at least this many have been asked.
const MIN_QUESTIONS: u64 = 8;
const ENOUGH_TIME: Duration = Duration::from_secs(1);

/// No more are asked after this many faults.
const MAX_FAULTS: u64 = 2;

/// A contestant's first decisions of the run.
#[derive(Default)]
pub(super) struct Sample {
    decisions: Vec<Decision>,
}

struct Decision {
    match_number: u64,
    position: Position,
    side: Side,
}

/// What asking again has shown.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct Repeats {
    pub(crate) asked: u64,
    /// How many got another move than the first time.
    pub(crate) differed: u64,
    /// How many got no move.
    pub(crate) failed: u64,
}

impl Sample {
    /// Keeps the decisions of `seat` in a game, as far as there is room.
    pub(super) fn add(&mut self, match_number: u64, game: &History, seat: Player) {
        let mut position = Position::new(game.position().row().clone());
        for &side in game.moves() {
            if self.decisions.len() == MAX_QUESTIONS {
                return;
            }
            if position.to_move() == Some(seat) && position.remaining().len() > 1 {
                let position = position.clone();
                self.decisions.push(Decision {
                    match_number,
                    position,
                    side,
                });
            }
            position.take(side);
        }
    }

    /// Asks `bot` again, unless its protocol allows for state.
    pub(super) async fn ask_again(&self, bot: &Bot) -> Option<Repeats> {
        if bot.protocol != Protocol::Plain {
            return None;
        }
        let start = Instant::now();
        let mut repeats = Repeats::default();
        // Ask in reverse, because the original order would build up the same state again.
        for decision in self.decisions.iter().rev() {
            let game = Row::new(decision.position.remaining().to_vec())
                .ok()?
                .into();
            let number = decision.match_number;
            match bot.ask(MatchTag { number, slot: 0 }, &game).await {
                Ok(answer) => repeats.differed += u64::from(answer.side != decision.side),
                Err(_) => repeats.failed += 1,
            }
            repeats.asked += 1;
            if repeats.failed == MAX_FAULTS
                || repeats.asked >= MIN_QUESTIONS && start.elapsed() > ENOUGH_TIME
            {
                break;
            }
        }
        Some(repeats)
    }
}
