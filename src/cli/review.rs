//! `coinrow review`.

use std::io::Write;
use std::iter;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};

use super::args::{DealRange, Input, Moves};
use super::connect::ServerFlags;
use super::render::{self, STRONG};
use super::{stdout, text};
use crate::analysis::{Review, review};
use crate::client::{self, Client};
use crate::game::Row;
use crate::proto::{self, BadField};
use crate::rows::{Entries, Entry};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coinrow review 1 5 233 7 --moves RRLL
  coinrow review --seed 1 --length 10 --moves LLRRLLLLRL
  coinrow review --file games.jsonl")]
pub(super) struct ReviewArgs {
    #[command(flatten)]
    input: Input,
    /// Both players' moves, such as LRL; they need not finish the game
    #[arg(long)]
    moves: Option<Moves>,
    /// Review a game on the row that this seed deals
    #[arg(long, value_name = "N", conflicts_with_all = ["numbers", "file", "format"])]
    seed: Option<u64>,
    /// How many numbers the seed deals
    #[arg(long, value_name = "N", default_value_t = 10, requires = "seed", conflicts_with_all = ["numbers", "file", "format"])]
    length: u32,
    #[command(flatten)]
    range: DealRange,
    /// Print each game's moves and then its summary, as one ReviewResponse in JSON on each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: ServerFlags,
}

pub(super) async fn run(args: ReviewArgs) -> Result<ExitCode> {
    let mut games = args.games()?.peekable();
    let client = args.connection.open(client::Settings::default()).await?;
    let mut out = stdout::open(args.json);
    let mut count = 0;
    let mut exit = ExitCode::SUCCESS;
    while let Some(game) = games.next().transpose()? {
        let line = game.line;
        count += 1;
        match args.grade(game, client.as_ref()).await? {
            Ok((_, review)) if args.json => {
                for response in proto::json::review(review) {
                    render::json(&mut out, &response)?;
                }
            }
            Ok((row, review)) => {
                if count > 1 || games.peek().is_some() {
                    let gap = if count > 1 { "\n" } else { "" };
                    writeln!(out, "{gap}{STRONG}Game {count}, on line {line}{STRONG:#}")?;
                }
                render::review::write(&mut out, &row, &review)?;
            }
            Err(problem) if args.seed.is_some() => bail!(problem),
            Err(problem) => {
                text::report_error(args.input.locate(line, problem))?;
                exit = ExitCode::FAILURE;
            }
        }
        stdout::flush_if_overdue()?;
    }
    Ok(exit)
}

impl ReviewArgs {
    fn games(&self) -> Result<Entries> {
        let Some(seed) = self.seed else {
            ensure!(
                !self.range.is_given(),
                "--min and --max are for a row that is dealt from --seed"
            );
            return self.input.games();
        };
        let row = self.range.deal(self.length)?.row(seed);
        Ok(Box::new(iter::once(Ok(Entry::new(1, Ok(row))))))
    }

    /// A game's row and its review, or what is wrong with that game. The outer error ends all the
    /// reviews.
    async fn grade(
        &self,
        game: Entry,
        client: Option<&Client>,
    ) -> Result<Result<(Row, Review), String>> {
        let row = match game.row {
            Ok(row) => row,
            Err(problem) => return Ok(Err(problem)),
        };
        let mut moves = game.extras.moves;
        match &self.moves {
            Some(given) => given.fill_in(&mut moves),
            None if moves.is_empty() => {
                return Ok(Err("give the game's moves, such as --moves LRL".into()));
            }
            None => {}
        }
        let graded = match client {
            None => review(row.clone(), &moves).map_err(|error| BadField::from(error).to_string()),
            Some(client) => match client.review(&row, &moves).await {
                Err(refusal @ client::Error::Refused(_)) => Err(refusal.to_string()),
                result => Ok(result?),
            },
        };
        Ok(graded.map(|review| (row, review)))
    }
}
