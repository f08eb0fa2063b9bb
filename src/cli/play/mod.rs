//! `coinrow play`.

mod opponent;
mod prompt;
mod terms;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

use super::render::{self, BAD, FAINT, GOOD};
use super::{INTERRUPTED, text};
use crate::analysis::{PredictOptions, predict};
use crate::client::{self, Client};
use crate::game::{Player, Position};
use crate::proto::{self, pb};
use opponent::Opponent;
use prompt::{Instruction, Prompt};
pub(super) use terms::PlayArgs;

/// A match in the terminal.
struct TerminalMatch {
    client: Option<Client>,
    /// The request that would resume the match now.
    start: pb::StartMatch,
    position: Position,
    seat: Player,
}

pub(super) async fn run(args: PlayArgs) -> Result<ExitCode> {
    let start = args.start()?;
    let setup = proto::read_start(start.clone(), start.seed())?;
    let settings = client::Settings {
        on_resume: |_| text::report_note("lost the server; resuming the match"),
        ..Default::default()
    };
    let mut game = TerminalMatch {
        client: args.connection.open(settings).await?,
        position: Position::after(setup.row, &setup.moves)?,
        seat: setup.client_seat,
        start,
    };
    let (opponent, first) = Opponent::start(game.client.as_ref(), game.start.clone()).await?;

    let (out, seat, seed) = (&mut anstream::stdout(), game.seat, game.start.seed());
    let played = tokio::select! {
        biased;
        _ = tokio::signal::ctrl_c() => Ok(ExitCode::from(INTERRUPTED)),
        played = async {
            writeln!(out, "You play {seat}. Take from either end; the larger sum wins. {FAINT}Seed {seed}.{FAINT:#}")?;
            game.play(out, opponent, first.moves).await
        } => played.map(|()| ExitCode::SUCCESS),
    };

    writeln!(out)?;
    let (nums, moves) = (game.position.row().numbers(), game.start.moves.clone());
    render::review::write(
        out,
        nums,
        proto::review(pb::ReviewRequest {
            nums: nums.to_vec(),
            moves,
        })?,
    )?;
    match game.position.outcome().map(|outcome| outcome.winner()) {
        Some(Some(winner)) if winner == seat => writeln!(out, "{GOOD}You win.{GOOD:#}")?,
        Some(Some(_)) => writeln!(out, "{BAD}The engine wins.{BAD:#}")?,
        Some(None) => {}
        None => writeln!(
            out,
            "To go on later, run:\n{}",
            text::printable(args.command_to_resume(&game.start))
        )?,
    }
    played
}

impl TerminalMatch {
    /// Takes turns until the match is over or the player leaves.
    async fn play(
        &mut self,
        out: &mut impl Write,
        mut opponent: Opponent,
        mut moves: Vec<pb::Move>,
    ) -> Result<()> {
        let mut prompt = Prompt::new();
        loop {
            for played in moves.drain(..) {
                self.position.take(proto::read_move("side", played.side)?);
                self.start.moves.push(played.side);
                let who = if played.player() == self.seat.into() {
                    "You take"
                } else {
                    "The engine takes"
                };
                writeln!(
                    out,
                    "{who} {} from the {}.",
                    played.number(),
                    render::side(played.side())
                )?;
            }
            if self.position.ends().is_none() {
                return Ok(());
            }
            let scores = self.position.scores();
            let (ours, theirs) = (scores[self.seat], scores[self.seat.other()]);
            let row = render::row::elided(self.position.remaining(), render::WIDTH - 2);
            writeln!(out, "\n  {row}\n  You {ours}, engine {theirs}")?;
            if self.start.hints {
                self.write_hint(out)?;
            }
            moves = loop {
                match prompt.ask(out).await? {
                    Instruction::Take(side) => break opponent.play(side).await?.moves,
                    Instruction::Quit => return Ok(()),
                    Instruction::Hint => self.write_hint(out)?,
                    Instruction::Row => writeln!(
                        out,
                        "{}",
                        render::wrap(&render::row::whole(self.position.remaining()), "  ")
                    )?,
                    // It is the player's turn, so the last two moves are theirs and the engine's.
                    Instruction::Undo if self.start.moves.len() < 2 => {
                        writeln!(out, "There is no move of yours to undo.")?
                    }
                    Instruction::Undo => {
                        self.start.moves.truncate(self.start.moves.len() - 2);
                        self.position = Position::after(
                            self.position.row().clone(),
                            &proto::read_moves(&self.start.moves)?,
                        )?;
                        // A server may not have room for both matches.
                        drop(opponent);
                        (opponent, _) =
                            Opponent::start(self.client.as_ref(), self.start.clone()).await?;
                        writeln!(out, "Your last move and the engine's reply are taken back.")?;
                        break Vec::new();
                    }
                }
            };
        }
    }

    fn write_hint(&self, out: &mut impl Write) -> Result<()> {
        let advice = predict(&self.position, PredictOptions::default())?.advice;
        if let Some((advice, ends)) = advice.zip(self.position.ends()) {
            writeln!(
                out,
                "  Hint: {}",
                render::prediction::advice(proto::advice(advice), ends)
            )?;
        }
        Ok(())
    }
}
