//! Asking the player what to do.

use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::thread;

use tokio::sync::mpsc;

use crate::cli::render::STRONG;
use crate::game::Side;

const MAX_LINE_BYTES: u64 = 4 << 10;

const HELP: &str = "  l, left    Take the number at the left end.
  r, right   Take the number at the right end.
  h, hint    Show the best move, and what the other one costs.
  w, why     Work out what both moves are worth.
  t, table   Show the DP table of the numbers that are left, if it fits.
  u, undo    Take back your last move and the engine's reply.
  row        Show every number that is left.
  q, quit    Stop, and print the command that resumes this match.";

pub(super) enum Instruction {
    Take(Side),
    Hint,
    Why,
    Table,
    Undo,
    Row,
    Quit,
}

/// The lines of standard input. A thread reads them, so that waiting for one can be interrupted.
pub(super) struct Prompt(mpsc::Receiver<Vec<u8>>);

impl Prompt {
    pub(super) fn new() -> Self {
        let (sender, lines) = mpsc::channel(1);
        thread::spawn(move || {
            let mut line = Vec::new();
            while let Ok(1..) = io::stdin()
                .lock()
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)
                && sender.blocking_send(std::mem::take(&mut line)).is_ok()
            {}
        });
        Self(lines)
    }

    /// Asks until the answer is a command. The end of the input quits.
    pub(super) async fn ask(&mut self, out: &mut impl Write) -> io::Result<Instruction> {
        loop {
            write!(
                out,
                "{STRONG}l{STRONG:#}eft or {STRONG}r{STRONG:#}ight ({STRONG}?{STRONG:#} for more)? "
            )?;
            out.flush()?;
            let line = self.0.recv().await;
            if line.is_none() || !io::stdin().is_terminal() {
                writeln!(out)?;
            }
            let Some(line) = line else {
                return Ok(Instruction::Quit);
            };
            let word = String::from_utf8_lossy(line.trim_ascii()).to_ascii_lowercase();
            if let Ok(side) = word.parse() {
                return Ok(Instruction::Take(side));
            }
            match word.as_str() {
                "h" | "hint" => return Ok(Instruction::Hint),
                "w" | "why" => return Ok(Instruction::Why),
                "t" | "table" => return Ok(Instruction::Table),
                "u" | "undo" => return Ok(Instruction::Undo),
                "row" => return Ok(Instruction::Row),
                "q" | "quit" => return Ok(Instruction::Quit),
                "?" | "help" => writeln!(out, "{HELP}")?,
                _ => writeln!(
                    out,
                    "Type l or r, then Enter. Type ? for the other commands."
                )?,
            }
        }
    }
}
