//! `coinrow play`.

use std::io::{self, BufRead, IsTerminal, Write};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use clap::ValueEnum;
use tokio::time::sleep;
use tonic::{Code, Status};

use super::args::{DealRange, Input, Moves, StrategyName};
use super::connect::{Client, Connection, explain};
use super::remote_match::RemoteMatch;
use super::render::{self, BAD, FAINT, GOOD, STRONG};
use super::text;
use crate::game::{Player, Position, Side};
use crate::wire::{self, pb};

/// How long to keep trying to resume a match, and how often.
const RESUME_FOR: Duration = Duration::from_secs(60);
const RESUME_EVERY: Duration = Duration::from_millis(250);

/// How many numbers are shown at each end of a long row.
const SHOWN_PER_END: usize = 8;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coinrow play
  coinrow play 1 5 233 7 --hints
  coinrow play --length 20 --seat second --strategy greedy")]
pub(super) struct Args {
    #[command(flatten)]
    input: Input,
    /// How many numbers to deal, if no row is given
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with_all = ["numbers", "file"])]
    length: u32,
    #[command(flatten)]
    range: DealRange,
    /// Decides the deal and the engine's random moves [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Your seat
    #[arg(long, default_value = "first")]
    seat: Seat,
    /// How the engine plays
    #[arg(long, default_value = "optimal")]
    strategy: StrategyName,
    /// How often the optimal strategy takes the worse end, from 0 to 1
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    mistake_rate: f64,
    /// Both players' moves so far, such as LRL, to resume a match
    #[arg(long)]
    moves: Option<Moves>,
    /// Show the best move at each turn
    #[arg(long)]
    hints: bool,
    #[command(flatten)]
    connection: Connection,
}

#[derive(Clone, Copy, ValueEnum)]
enum Seat {
    First,
    Second,
}

/// A match that outlives its streams.
struct Match {
    client: Client,
    remote: RemoteMatch,
    /// What would resume the match now.
    start: pb::StartMatch,
    position: Position,
    seat: Player,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let seat = match args.seat {
        Seat::First => Player::First,
        Seat::Second => Player::Second,
    };
    let mut start = args.start(seat)?;
    let seed = *start.seed.get_or_insert_with(|| fastrand::u64(..1_000_000));
    let setup = wire::read_start(start.clone(), seed)?;
    let position = Position::after(setup.row, &setup.moves)?;
    let client = args.connection.remote_or_embedded().await?;
    let (remote, first) = RemoteMatch::start(client.clone(), start.clone())
        .await
        .map_err(explain)?;
    let mut game = Match {
        client,
        remote,
        start,
        position,
        seat,
    };

    let out = &mut anstream::stdout();
    writeln!(
        out,
        "You play {seat}. Take from either end; the larger sum wins. {FAINT}Seed {seed}.{FAINT:#}"
    )?;
    let played = game.play(out, first).await;

    writeln!(out)?;
    let (nums, moves) = (
        game.position.row().numbers().to_vec(),
        game.start.moves.clone(),
    );
    render::review::write(out, wire::review(pb::ReviewRequest { nums, moves })?)?;
    match game.position.outcome().map(|outcome| outcome.winner()) {
        Some(Some(winner)) if winner == seat => writeln!(out, "{GOOD}You win.{GOOD:#}")?,
        Some(Some(_)) => writeln!(out, "{BAD}The engine wins.{BAD:#}")?,
        Some(None) => {}
        None => {
            let moves = render::letters(game.start.moves());
            writeln!(
                out,
                "To go on later, play again with --seed {seed} --moves '{moves}'"
            )?;
        }
    }
    played.map(|()| ExitCode::SUCCESS)
}

impl Args {
    fn start(&self, seat: Player) -> Result<pb::StartMatch> {
        let mut start = pb::StartMatch {
            seed: self.seed,
            client_seat: pb::Player::from(seat).into(),
            strategy: self.strategy.into(),
            mistake_rate: self.mistake_rate,
            hints: self.hints,
            ..Default::default()
        };
        if self.input.numbers.is_empty() && self.input.file.is_none() {
            start.deal = Some(self.range.deal(self.length));
        } else {
            anyhow::ensure!(
                !self.range.is_given(),
                "--min and --max are for a dealt row, not a given one"
            );
            let row = self.input.one_row()?;
            (start.nums, start.moves) = (row.nums, row.moves);
        }
        self.moves
            .iter()
            .for_each(|moves| moves.fill_in(&mut start.moves));
        Ok(start)
    }
}

impl Match {
    /// Takes turns until the match is over or the player leaves.
    async fn play(
        &mut self,
        out: &mut impl Write,
        mut response: pb::PlayMatchResponse,
    ) -> Result<()> {
        loop {
            for played in &response.moves {
                self.position.take(wire::read_move("side", played.side)?);
                self.start.moves.push(played.side);
                let is_ours = played.player() == self.seat.into();
                let who = if is_ours {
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
            let Some(ends) = self.position.ends() else {
                return Ok(());
            };
            let scores = self.position.scores();
            let (ours, theirs) = (scores[self.seat], scores[self.seat.other()]);
            writeln!(
                out,
                "\n  {}\n  You {ours}, engine {theirs}",
                elided(self.position.remaining())
            )?;
            if let Some(advice) = response.state.and_then(|state| state.advice) {
                writeln!(out, "  Hint: {}", render::prediction::advice(advice, ends))?;
            }
            let Some(side) = ask(out)? else {
                return Ok(());
            };
            response = self.send(side).await.map_err(explain)?;
        }
    }

    /// Sends a move, on a new stream if this one has been lost.
    async fn send(&mut self, side: Side) -> Result<pb::PlayMatchResponse, Status> {
        let is_lost = |status: &Status| {
            use Code::{
                Cancelled, DeadlineExceeded, Internal, ResourceExhausted, Unavailable, Unknown,
            };
            matches!(
                status.code(),
                Cancelled | DeadlineExceeded | Internal | ResourceExhausted | Unavailable | Unknown
            )
        };
        let ply = self.position.ply();
        let mut result = self.remote.play(side, ply).await;
        let lost_at = Instant::now();
        if result.as_ref().is_err_and(is_lost) {
            text::report_note("lost the server; resuming the match");
        }
        while result.as_ref().is_err_and(is_lost) && lost_at.elapsed() < RESUME_FOR {
            sleep(RESUME_EVERY).await;
            result = async {
                (self.remote, _) =
                    RemoteMatch::start(self.client.clone(), self.start.clone()).await?;
                self.remote.play(side, ply).await
            }
            .await;
        }
        result
    }
}

/// Asks until the answer is a side, or the player leaves.
fn ask(out: &mut impl Write) -> io::Result<Option<Side>> {
    loop {
        write!(
            out,
            "{STRONG}l{STRONG:#}eft, {STRONG}r{STRONG:#}ight or {STRONG}q{STRONG:#}uit? "
        )?;
        out.flush()?;
        let mut line = Vec::new();
        let has_ended = io::stdin().lock().read_until(b'\n', &mut line)? == 0;
        if has_ended || !io::stdin().is_terminal() {
            writeln!(out)?;
        }
        match line.trim_ascii().to_ascii_lowercase().as_slice() {
            b"l" | b"left" => return Ok(Some(Side::Left)),
            b"r" | b"right" => return Ok(Some(Side::Right)),
            b"q" | b"quit" => return Ok(None),
            _ if has_ended => return Ok(None),
            _ => writeln!(out, "Type l or r, then Enter.")?,
        }
    }
}

/// The row with its ends stressed, and without its middle if it is long.
fn elided(row: &[i64]) -> String {
    let show = |place: usize| match row[place] {
        number if place == 0 || place == row.len() - 1 => format!("{STRONG}{number}{STRONG:#}"),
        number => number.to_string(),
    };
    let join = |places: std::ops::Range<usize>| places.map(show).collect::<Vec<_>>().join("  ");
    match row.len().saturating_sub(2 * SHOWN_PER_END) {
        ..=4 => join(0..row.len()),
        hidden => {
            let (left, right) = (
                join(0..SHOWN_PER_END),
                join(SHOWN_PER_END + hidden..row.len()),
            );
            format!("{left}  {FAINT}… {hidden} more …{FAINT:#}  {right}")
        }
    }
}
