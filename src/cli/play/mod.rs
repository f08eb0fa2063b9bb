//! `coinrow play`.

mod flags;
mod opponent;
mod prompt;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

use super::render::{self, BAD, Colour, FAINT, GOOD};
use super::signals::INTERRUPTED;
use super::text;
use crate::analysis::{Move, PredictOptions, predict, review};
use crate::client::{self, Client};
use crate::game::{History, Outcome};
use crate::play::Setup;
pub(super) use flags::PlayArgs;
use opponent::Opponent;
use prompt::{Instruction, Prompt};

/// A match in the terminal.
struct TerminalMatch {
    client: Option<Client>,
    /// The settings that it started with.
    setup: Setup,
    history: History,
    shows_hints: bool,
}

pub(super) async fn run(mut args: PlayArgs) -> Result<ExitCode> {
    let setup = args.setup()?;
    let client = args.connection.open(client::Settings::default()).await?;
    let note = |cause: &client::Error| {
        text::report_note(format!("lost the server ({cause}); resuming the match"))
    };
    let mut game = TerminalMatch {
        history: History::new(setup.row.clone(), setup.moves.clone())?,
        client: client.map(|client| client.on_resume(note)),
        setup,
        shows_hints: args.hints,
    };
    let (opponent, opening) = Opponent::start(game.client.as_ref(), game.setup_now()).await?;

    let out = &mut anstream::stdout();
    let played = tokio::select! {
        biased;
        _ = tokio::signal::ctrl_c() => Ok(ExitCode::from(INTERRUPTED)),
        played = game.play(out, opponent, opening) => played.map(|()| ExitCode::SUCCESS),
    };
    game.write_ending(out, &args)?;
    played
}

impl TerminalMatch {
    /// The settings that would resume the match now.
    fn setup_now(&self) -> Setup {
        Setup {
            moves: self.history.moves().to_vec(),
            ..self.setup.clone()
        }
    }

    /// Takes turns until the match is over or the player leaves.
    async fn play(
        &mut self,
        out: &mut impl Write,
        mut opponent: Opponent,
        opening: Option<Move>,
    ) -> Result<()> {
        writeln!(
            out,
            "You play {}. Take from either end; the larger sum wins. {FAINT}Seed {}.{FAINT:#}",
            self.setup.client_seat, self.setup.seed
        )?;
        self.follow(out, opening.as_slice())?;
        let mut prompt = Prompt::new();
        while self.history.position().to_move().is_some() {
            match prompt.ask(out).await? {
                Instruction::Take(side) => self.follow(out, &opponent.take(side).await?)?,
                Instruction::Quit => break,
                Instruction::Hint => self.write_hint(out)?,
                Instruction::Why => self.write_why(out)?,
                Instruction::Table => self.write_table(out)?,
                Instruction::Row => {
                    let row = render::row::whole(self.history.position().remaining());
                    writeln!(out, "{}", render::wrap(&row, "  "))?;
                }
                Instruction::Undo => opponent = self.undo(out, opponent).await?,
            }
        }
        Ok(())
    }

    /// Records and prints the moves that were just played, and then shows the position.
    fn follow(&mut self, out: &mut impl Write, moves: &[Move]) -> Result<()> {
        let seat = self.setup.client_seat;
        for played in moves {
            self.history.take(played.side);
            let who = if played.player == seat {
                "You take"
            } else {
                "The engine takes"
            };
            writeln!(out, "{who} {} from the {}.", played.number, played.side)?;
        }
        let position = self.history.position();
        if position.to_move().is_none() {
            return Ok(());
        }
        let scores = position.scores();
        let row = render::row::elided(position.remaining(), render::WIDTH - 2);
        writeln!(
            out,
            "\n  {row}\n  You {}, engine {}",
            scores[seat],
            scores[seat.other()]
        )?;
        if self.shows_hints {
            self.write_hint(out)?;
        }
        Ok(())
    }

    /// Takes back a turn, and returns the opponent to go on with.
    async fn undo(&mut self, out: &mut impl Write, opponent: Opponent) -> Result<Opponent> {
        // It is the player's turn, so the last two moves are theirs and the engine's.
        let [earlier @ .., _, _] = self.history.moves() else {
            writeln!(out, "There is no move of yours to undo.")?;
            return Ok(opponent);
        };
        self.history = History::new(self.setup.row.clone(), earlier.to_vec())?;
        // A server may not have room for both matches.
        drop(opponent);
        let (opponent, _) = Opponent::start(self.client.as_ref(), self.setup_now()).await?;
        writeln!(out, "Your last move and the engine's reply are taken back.")?;
        self.follow(out, &[])?;
        Ok(opponent)
    }

    fn write_hint(&self, out: &mut impl Write) -> Result<()> {
        let position = self.history.position();
        let advice = predict(position, PredictOptions::default())?.advice;
        if let Some((advice, ends)) = advice.zip(position.ends()) {
            writeln!(
                out,
                "  Hint: {}",
                render::prediction::advice(advice, ends, Colour::On)
            )?;
        }
        Ok(())
    }

    fn write_why(&self, out: &mut impl Write) -> Result<()> {
        let position = self.history.position();
        if let Some(advice) = predict(position, PredictOptions::default())?.advice {
            let key = "dp[i][j] is how far ahead the player to move finishes on the remaining numbers i to j, counted from 0. A move is worth the number that you take, minus the engine's lead on the rest.";
            writeln!(out, "{}\n", render::wrap(key, ""))?;
            render::working::write(out, position, advice)?;
        }
        Ok(())
    }

    fn write_table(&self, out: &mut impl Write) -> Result<()> {
        let position = self.history.position();
        let length = position.remaining().len();
        let may_fit = length <= render::WIDTH;
        let options = PredictOptions {
            include_line: may_fit,
            include_table: may_fit,
            ..PredictOptions::default()
        };
        let prediction = predict(position, options)?;
        if render::table::fits(position, &prediction) {
            render::table::write(out, position, &prediction)?;
        } else {
            writeln!(
                out,
                "The table of {length} numbers is too wide here. Type why for its last step."
            )?;
        }
        Ok(())
    }

    /// Writes the review, and then who won or how to go on.
    fn write_ending(&self, out: &mut impl Write, args: &PlayArgs) -> Result<()> {
        let row = &self.setup.row;
        writeln!(out)?;
        render::heading::write_row(out, row)?;
        render::review::write(out, row, &review(row.clone(), self.history.moves())?)?;
        match self.history.position().outcome().map(Outcome::winner) {
            Some(Some(winner)) if winner == self.setup.client_seat => {
                writeln!(out, "{GOOD}You win.{GOOD:#}")?;
            }
            Some(Some(_)) => writeln!(out, "{BAD}The engine wins.{BAD:#}")?,
            Some(None) => {}
            None => {
                let command = text::printable(args.command_to_resume(&self.setup_now()));
                writeln!(out, "To go on later, run:\n{command}")?;
            }
        }
        Ok(())
    }
}
