//! Asking a program some of its questions again, to see whether its moves depend on the row alone.
//!
//! The plain protocol interleaves matches, and does not say which one a row is from. So a program
//! that remembers things between its moves plays other games than its author meant it to.

use std::time::Duration;

use tokio::time::Instant;

use super::bot::{Bot, Protocol};
use crate::game::{History, Player, Position, Row, Side};

/// How many questions are asked again: one for every so many decisions, within these limits.
const DECISIONS_PER_REPEAT: u64 = 20;
const FEWEST: usize = 8;
const MOST: usize = 200;

/// No more are asked after this long.
const MAX_TIME: Duration = Duration::from_secs(10);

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
    /// How many got another move than they had the first time.
    pub(crate) differed: u64,
}

impl Sample {
    /// Keeps the decisions of `seat` in a game, as far as there is room.
    pub(super) fn add(&mut self, match_number: u64, game: &History, seat: Player) {
        let mut position = Position::new(game.position().row().clone());
        for &side in game.moves() {
            if self.decisions.len() == MOST {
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

    /// Asks `bot` again, which has made `decisions` in all, unless its protocol allows for state.
    pub(super) async fn ask_again(&self, bot: &Bot, decisions: u64) -> Option<Repeats> {
        if bot.protocol != Protocol::Plain {
            return None;
        }
        let count = ((decisions / DECISIONS_PER_REPEAT) as usize).clamp(FEWEST, MOST);
        let deadline = Instant::now() + MAX_TIME;
        let mut repeats = Repeats::default();
        // In their own order, they would build up the same state again.
        for decision in self.decisions.iter().take(count).rev() {
            let game = Row::new(decision.position.remaining().to_vec())
                .ok()?
                .into();
            // The match's number leads to the copy of the program that was asked before.
            let Ok(answer) = bot.ask(decision.match_number, &game).await else {
                break;
            };
            repeats.asked += 1;
            repeats.differed += u64::from(answer.side != decision.side);
            if Instant::now() >= deadline {
                break;
            }
        }
        Some(repeats)
    }
}
