//! `coinrow review`.

mod json;
mod text;

use std::io;
use std::process::ExitCode;

use anyhow::Result;

use super::args::{DealRange, Input, Moves};
use super::bulk::{self, Counts, Output, Threads};
use super::connect::ServerFlags;
use super::usage::require;
use super::{job, stdout};
use crate::analysis::{Review, review};
use crate::client::{self, Client};
use crate::game::{Row, Side};
use crate::proto::BadField;
use crate::rows::{Entries, Entry, Format};
use text::TextPrinter;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coinrow review 1 5 233 7 --moves RRLL
  coinrow review --seed 1 --length 10 --moves LLRRLLLLRL
  coinrow review --file games.jsonl --mistakes")]
pub(super) struct ReviewArgs {
    #[command(flatten)]
    input: Input,
    /// Both players' moves, such as LRL; they need not finish the game
    #[arg(long)]
    moves: Option<Moves>,
    /// Review a game on the row that this seed deals
    #[arg(long, value_name = "N", conflicts_with_all = ["numbers", "file", "Layout"])]
    seed: Option<u64>,
    /// How many numbers the seed deals
    #[arg(long, value_name = "N", default_value_t = 10, requires = "seed", conflicts_with_all = ["numbers", "file", "Layout"])]
    length: u32,
    #[command(flatten)]
    range: DealRange,
    /// Show only the moves that lost points
    #[arg(long)]
    mistakes: bool,
    /// Print each game's moves and then its summary, as one ReviewResponse in JSON on each line
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    pub(super) connection: ServerFlags,
}

/// A game's row and its review, or what is wrong with that game.
type Graded = Result<(Row, Review), String>;

/// How each game is graded and printed.
struct Grader {
    moves: Option<Moves>,
    only_mistakes: bool,
    is_from_file: bool,
}

pub(super) async fn run(args: ReviewArgs) -> Result<ExitCode> {
    require!(
        !args.threads.is_given() || args.json && args.seed.is_none(),
        "--threads is for a file that is reviewed with --json"
    );
    let games = args.games()?;
    let client = job::connect(&args.connection).await?;
    let grader = Grader {
        moves: args.moves.clone(),
        only_mistakes: args.mistakes,
        is_from_file: args.input.numbers.is_empty() && args.seed.is_none(),
    };
    let counts = match client {
        None if args.json => bulk::run(games, &args.threads, move |game, output| {
            grader.write_json(output, &game, grader.grade(&game))
        })?,
        client => review_in_turn(games, client.as_ref(), &grader, &args).await?,
    };
    Ok(match counts.failures {
        0 => ExitCode::SUCCESS,
        _ => ExitCode::FAILURE,
    })
}

/// Reviews one game after another, on a server or as text.
async fn review_in_turn(
    games: Entries,
    client: Option<&Client>,
    grader: &Grader,
    args: &ReviewArgs,
) -> Result<Counts> {
    let mut games = games.peekable();
    let (mut output, mut printer) = (Output::default(), TextPrinter::new(args.mistakes));
    while let Some(game) = games.next().transpose()? {
        let done = output.counts().rows;
        let graded = match client {
            Some(client) => {
                let graded = grader.grade_on(client, &game).await;
                graded.map_err(|error| job::ended_at(error, game.line, done))?
            }
            None => grader.grade(&game),
        };
        match graded {
            graded if args.json => grader.write_json(&mut output, &game, graded)?,
            Ok((row, review)) => {
                // Looking for a second game would hold up a program that waits for each answer.
                let is_series = done > 0 || args.input.layout.format == Some(Format::Rows);
                let needs_heading =
                    is_series || game.extras.caption.is_some() || games.peek().is_some();
                output.count_row(false);
                printer.write(needs_heading.then_some((done + 1, &game)), &row, &review)?;
            }
            Err(problem) => grader.fail(&mut output, &game, problem),
        }
        output.write()?;
        stdout::flush_if_overdue()?;
    }
    if args.mistakes && !args.json {
        printer.end_mistakes(output.counts().failures == 0)?;
    }
    Ok(output.counts())
}

impl ReviewArgs {
    fn games(&self) -> Result<Entries> {
        let Some(seed) = self.seed else {
            require!(
                !self.range.is_given(),
                "--min and --max are for a row that is dealt from --seed"
            );
            return self.input.games();
        };
        let row = self.range.deal(self.length)?.row(seed);
        Ok(Entries::one(Ok(Entry::new(1, Ok(row)))))
    }
}

impl Grader {
    fn row_and_moves(&self, game: &Entry) -> Result<(Row, Vec<Side>), String> {
        let (row, mut moves) = (game.row.clone()?, game.extras.moves.clone());
        match &self.moves {
            Some(given) => given.fill_in(&mut moves)?,
            None if moves.is_empty() => {
                return Err("give the game's moves, such as --moves LRL".into());
            }
            None => {}
        }
        Ok((row, moves))
    }

    fn grade(&self, game: &Entry) -> Graded {
        let (row, moves) = self.row_and_moves(game)?;
        let graded = review(row.clone(), &moves).map_err(|error| BadField::from(error).to_string());
        Ok((row, graded?))
    }

    /// The error is one that ends all the reviews.
    async fn grade_on(&self, client: &Client, game: &Entry) -> Result<Graded, client::Error> {
        let (row, moves) = match self.row_and_moves(game) {
            Ok(game) => game,
            Err(problem) => return Ok(Err(problem)),
        };
        match job::printing_meanwhile(client.review(&row, &moves)).await {
            Ok(review) => Ok(Ok((row, review))),
            Err(error) if error.is_about_row() => Ok(Err(error.to_string())),
            Err(error) => Err(error),
        }
    }

    fn write_json(&self, output: &mut Output, game: &Entry, graded: Graded) -> io::Result<()> {
        match graded {
            Ok((_, review)) => {
                output.count_row(false);
                json::write(output, &game.extras, &review, self.only_mistakes)?;
            }
            Err(problem) => self.fail(output, game, problem),
        }
        Ok(())
    }

    fn fail(&self, output: &mut Output, game: &Entry, problem: String) {
        output.count_row(true);
        output.error(match self.is_from_file {
            true => format!("line {}: {problem}", game.line),
            false => problem,
        });
    }
}
