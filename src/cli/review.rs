//! `coinrow review`.

use std::io::{self, Write};
use std::process::ExitCode;
use std::{iter, mem};

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::Value;

use super::args::{DealRange, Input, Moves};
use super::connect::ServerFlags;
use super::usage::require;
use super::{job, render, stdout, text};
use crate::analysis::{Move, Review, review};
use crate::client::{self, Client};
use crate::game::Row;
use crate::id::Id;
use crate::proto::pb::review_response::Item;
use crate::proto::{self, BadField, pb};
use crate::rows::{Entries, Entry, Extras, Format};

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
    pub(super) connection: ServerFlags,
}

pub(super) async fn run(args: ReviewArgs) -> Result<ExitCode> {
    let mut games = args.games()?.peekable();
    let client = job::connect(&args.connection).await?;
    let mut printer = ReviewPrinter {
        out: stdout::open(args.json),
        args: &args,
        games: 0,
        has_printed: false,
        first_mistake: None,
    };
    let mut exit = ExitCode::SUCCESS;
    while let Some(game) = games.next().transpose()? {
        printer.games += 1;
        let graded = args.grade(&game, client.as_ref()).await;
        match graded.map_err(|error| job::ended_at(error, game.line, printer.games - 1))? {
            Ok((_, review)) if args.json => printer.write_json(&game.extras, review)?,
            Ok((row, review)) => {
                // Looking for a second game would hold up a program that waits for each answer.
                let is_series = printer.games > 1 || args.input.layout.format == Some(Format::Rows);
                let needs_heading =
                    is_series || game.extras.caption.is_some() || games.peek().is_some();
                printer.write_text(needs_heading.then_some(&game), &row, &review)?;
            }
            Err(problem) if args.seed.is_some() => bail!(problem),
            Err(problem) => {
                text::report_error(args.input.locate(game.line, problem))?;
                exit = ExitCode::FAILURE;
            }
        }
        stdout::flush_if_overdue()?;
    }
    if args.mistakes && !args.json {
        printer.end_mistakes(exit == ExitCode::SUCCESS)?;
    }
    Ok(exit)
}

/// A response, with the keys that say which game it is about.
#[derive(Serialize)]
struct JsonLine<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seat: Option<&'a Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    player: Option<&'a Value>,
    #[serde(flatten)]
    response: pb::ReviewResponse,
}

struct ReviewPrinter<'a> {
    out: Box<dyn Write>,
    args: &'a ReviewArgs,
    /// How many games have been read.
    games: u64,
    has_printed: bool,
    first_mistake: Option<Move>,
}

impl ReviewPrinter<'_> {
    fn write_json(&mut self, extras: &Extras, mut review: Review) -> io::Result<()> {
        if self.args.mistakes {
            review.moves.retain(|played| played.points_lost > 0);
        }
        for response in proto::review(review) {
            let is_summary = matches!(response.item, Some(Item::Summary(_)));
            let caption = extras.caption.as_deref().filter(|_| is_summary);
            let line = JsonLine {
                id: extras.id.as_ref(),
                seed: caption.and_then(|it| it.seed.as_ref()),
                seat: caption.and_then(|it| it.seat.as_ref()),
                player: caption.and_then(|it| it.player.as_ref()),
                response,
            };
            render::json(&mut self.out, &line)?;
        }
        Ok(())
    }

    fn write_text(
        &mut self,
        heading: Option<&Entry>,
        row: &Row,
        review: &Review,
    ) -> io::Result<()> {
        let mistake = render::review::first_mistake(review).copied();
        self.first_mistake = self.first_mistake.or(mistake);
        if self.args.mistakes && mistake.is_none() && heading.is_some() {
            return Ok(());
        }
        if mem::replace(&mut self.has_printed, true) {
            writeln!(self.out)?;
        }
        if let Some(game) = heading {
            render::review::write_heading(&mut self.out, self.games, game.line, row, &game.extras)?;
        } else {
            render::review::write_row(&mut self.out, row)?;
        }
        if self.args.mistakes {
            render::review::write_mistakes(&mut self.out, row, review)
        } else {
            render::review::write(&mut self.out, row, review)
        }
    }

    fn end_mistakes(&mut self, has_read_all: bool) -> io::Result<()> {
        match &self.first_mistake {
            Some(mistake) => {
                writeln!(self.out)?;
                render::review::explain_swing(&mut self.out, mistake)
            }
            None if has_read_all => writeln!(self.out, "No move lost a point."),
            None => Ok(()),
        }
    }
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
        Ok(Box::new(iter::once(Ok(Entry::new(1, Ok(row))))))
    }

    /// A game's row and its review, or what is wrong with that game. The outer error ends all the
    /// reviews.
    async fn grade(
        &self,
        game: &Entry,
        client: Option<&Client>,
    ) -> Result<Result<(Row, Review), String>, client::Error> {
        let row = match &game.row {
            Ok(row) => row.clone(),
            Err(problem) => return Ok(Err(problem.clone())),
        };
        let mut moves = game.extras.moves.clone();
        match &self.moves {
            Some(given) => {
                if let Err(problem) = given.fill_in(&mut moves) {
                    return Ok(Err(problem));
                }
            }
            None if moves.is_empty() => {
                return Ok(Err("give the game's moves, such as --moves LRL".into()));
            }
            None => {}
        }
        let graded = match client {
            None => review(row.clone(), &moves).map_err(|error| BadField::from(error).to_string()),
            Some(client) => match job::printing_meanwhile(client.review(&row, &moves)).await {
                Err(error) if error.is_about_row() => Err(error.to_string()),
                result => Ok(result?),
            },
        };
        Ok(graded.map(|review| (row, review)))
    }
}
