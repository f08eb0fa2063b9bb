//! `coinrow review`.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Result, bail};
use tokio_stream::StreamExt;
use tonic::Status;

use super::args::{DealRange, Games, Input, Moves};
use super::connect::ServerFlags;
use super::render::{self, STRONG};
use super::text;
use crate::client::{self, Client};
use crate::proto::{self, pb};
use crate::rows::Record;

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
    let (mut out, mut count, mut exit) = (BufWriter::new(anstream::stdout()), 0, ExitCode::SUCCESS);
    while let Some(game) = games.next().transpose()? {
        let (line, nums) = (game.line, game.request.nums.clone());
        count += 1;
        match args.grade(game, client.as_ref()).await? {
            Ok(review) if args.json => review
                .iter()
                .try_for_each(|item| render::json(&mut out, item))?,
            Ok(review) => {
                if count > 1 || games.peek().is_some() {
                    let gap = if count > 1 { "\n" } else { "" };
                    writeln!(out, "{gap}{STRONG}Game {count}, on line {line}{STRONG:#}")?;
                }
                render::review::write(&mut out, &nums, review)?;
            }
            Err(problem) if args.seed.is_some() => bail!(problem),
            Err(problem) => {
                text::report_error(args.input.locate(line, problem))?;
                exit = ExitCode::FAILURE;
            }
        }
        out.flush()?;
    }
    Ok(exit)
}

impl ReviewArgs {
    fn games(&self) -> Result<Games> {
        let Some(seed) = self.seed else {
            anyhow::ensure!(
                !self.range.is_given(),
                "--min and --max are for a row that is dealt from --seed"
            );
            return self.input.games();
        };
        let mut game = Record::default();
        game.request.nums = proto::read_deal(self.range.deal(self.length))?
            .row(seed)
            .numbers()
            .to_vec();
        Ok(Box::new(std::iter::once(Ok(game))))
    }

    /// A game's review, or what is wrong with that game. The outer error ends all the reviews.
    async fn grade(
        &self,
        game: Record,
        client: Option<&Client>,
    ) -> Result<Result<Vec<pb::ReviewResponse>, String>> {
        let pb::PredictRequest {
            nums, mut moves, ..
        } = game.request;
        match (game.problem, &self.moves) {
            (Some(problem), _) => return Ok(Err(problem)),
            (None, Some(given)) => given.fill_in(&mut moves),
            (None, None) if moves.is_empty() => {
                return Ok(Err("give the game's moves, such as --moves LRL".into()));
            }
            (None, None) => {}
        }
        let request = pb::ReviewRequest { nums, moves };
        let Some(client) = client else {
            return Ok(proto::review(request)
                .map(Iterator::collect)
                .map_err(|error| error.to_string()));
        };
        let review = async {
            client
                .rpcs()
                .review(request)
                .await?
                .into_inner()
                .collect::<Result<_, Status>>()
                .await
        };
        match review.await.map_err(client::Error::from) {
            Err(error @ client::Error::Refused(_)) => Ok(Err(error.to_string())),
            result => Ok(Ok(result?)),
        }
    }
}
