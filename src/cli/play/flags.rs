//! The arguments that set up a match, and the command that would resume one.

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;

use crate::cli::args::{DealRange, Input, Moves, StrategyName, name_of};
use crate::cli::connect::ServerFlags;
use crate::cli::usage::require;
use crate::game::{Player, Row, Side, letters};
use crate::play::Setup;

/// A row from a file is spelled out in the command that resumes its match, up to this length.
const MAX_SPELLED_OUT: usize = 200;

#[derive(clap::Args)]
#[command(
    after_help = "At the prompt, type l or r to move, or ? for the other commands.

Examples:
  coinrow play
  coinrow play 1 5 233 7 --hints
  coinrow play --length 20 --seat second --strategy greedy"
)]
pub(in crate::cli) struct PlayArgs {
    #[command(flatten)]
    input: Input,
    /// How many numbers to deal, if no row is given
    #[arg(long, value_name = "N", default_value_t = 10, conflicts_with_all = ["numbers", "file", "Layout"])]
    length: u32,
    #[command(flatten)]
    range: DealRange,
    /// The seed for the deal and for the engine's random moves [default: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Whether you move first or second
    #[arg(long, default_value = "first")]
    seat: Seat,
    /// How the engine plays
    #[arg(long, visible_alias = "opponent", default_value = "optimal")]
    strategy: StrategyName,
    /// How often the optimal strategy takes the worse end, from 0 to 1
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    mistake_rate: f64,
    /// Both players' moves so far, such as LRL, to resume a match
    #[arg(long)]
    moves: Option<Moves>,
    /// Show the best move at each turn
    #[arg(long)]
    pub(super) hints: bool,
    #[command(flatten)]
    pub(super) connection: ServerFlags,
    /// The moves that came with the row, if that was in a JSON object.
    #[arg(skip)]
    given_moves: Vec<Side>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Seat {
    First,
    Second,
}

impl PlayArgs {
    pub(super) fn setup(&mut self) -> Result<Setup> {
        let seed = self.seed.unwrap_or_else(|| fastrand::u64(..1_000_000));
        let (row, mut moves) = if self.input.is_given() {
            self.given_game()?
        } else {
            require!(
                self.seed.is_some() || self.moves.as_ref().is_none_or(|it| it.0.is_empty()),
                "--moves on a dealt row needs the --seed that dealt it"
            );
            (self.range.deal(self.length)?.row(seed), Vec::new())
        };
        self.given_moves.clone_from(&moves);
        match &self.moves {
            Some(Moves(flagged)) if flagged.starts_with(&moves) => moves.clone_from(flagged),
            Some(_) => bail!("--moves does not start with the JSON object's own moves"),
            None => {}
        }
        Ok(Setup {
            row,
            client_seat: match self.seat {
                Seat::First => Player::First,
                Seat::Second => Player::Second,
            },
            strategy: self
                .strategy
                .with_rate(self.mistake_rate, "--mistake-rate")?,
            seed,
            moves,
        })
    }

    /// The row on the command line or in the file, and any moves that came with it.
    fn given_game(&self) -> Result<(Row, Vec<Side>)> {
        require!(
            !self.range.is_given(),
            "--min and --max are for a dealt row, not a given one"
        );
        require!(
            !self.input.layout.is_given() || self.input.file.is_some(),
            "--format and --columns need --file"
        );
        let mut games = self.input.games()?;
        let game = games.next().context("the input has no rows")??;
        let row = game
            .row
            .map_err(|problem| anyhow!(self.input.locate(game.line, problem)))?;
        if let Some(next) = games.next().transpose()? {
            bail!(
                "line {}: this is a second row, and a match is played on one; pass --format single if the lines are one row",
                next.line
            );
        }
        Ok((row, game.extras.moves))
    }

    /// The command line that resumes the match at `setup`.
    pub(super) fn command_to_resume(&self, setup: &Setup) -> String {
        let numbers = setup.row.numbers();
        let is_dealt = !self.input.is_given();
        let mut words: Vec<String> = vec!["coinrow".into(), "play".into()];
        let file = self
            .input
            .file
            .as_ref()
            .filter(|&path| path != "-" && path.is_file() && numbers.len() > MAX_SPELLED_OUT)
            // Reading the file again would bring back any of its moves that were undone.
            .filter(|_| setup.moves.starts_with(&self.given_moves));
        if file.is_none() && !is_dealt {
            words.extend(numbers.iter().map(i64::to_string));
        }
        let layout = &self.input.layout;
        let strategy = name_of(&self.strategy);
        let flags = [
            ("--file", file.map(|path| path.display().to_string())),
            ("--format", file.and(layout.format.as_ref()).map(name_of)),
            (
                "--columns",
                file.and(layout.columns.as_ref()).map(|it| it.text.clone()),
            ),
            ("--length", is_dealt.then(|| self.length.to_string())),
            ("--min", self.range.min.map(|min| min.to_string())),
            ("--max", self.range.max.map(|max| max.to_string())),
            ("--seed", Some(setup.seed.to_string())),
            (
                "--seat",
                matches!(self.seat, Seat::Second).then(|| name_of(&self.seat)),
            ),
            ("--strategy", (strategy != "optimal").then_some(strategy)),
            (
                "--mistake-rate",
                (self.mistake_rate > 0.0).then(|| self.mistake_rate.to_string()),
            ),
            (
                "--moves",
                (!setup.moves.is_empty()).then(|| letters::write(&setup.moves)),
            ),
        ];
        for (flag, value) in flags.into_iter().chain(self.connection.flags()) {
            words.extend(value.into_iter().flat_map(|value| [flag.into(), value]));
        }
        words.extend(
            self.connection
                .trust_network
                .then(|| "--trust-network".into()),
        );
        words.extend(self.hints.then(|| "--hints".into()));
        // Only a zero byte cannot be quoted, and no argument can hold one.
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
    }
}
