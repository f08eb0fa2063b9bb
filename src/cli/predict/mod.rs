//! `coinrow predict`.

mod output;
mod remote;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;

use super::args::{Input, Moves};
use super::bulk::{self, Counts, Output, Threads};
use super::connect::ServerFlags;
use super::progress::Progress;
use super::{job, stdout, text};
use crate::analysis::{Method, PredictOptions, predict};
use crate::game::History;
use crate::id::Id;
use crate::proto::BadField;
use crate::rows::{Entries, Entry};
use output::Printer;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coinrow predict 1 5 233 7
  coinrow predict 'nums = [1,5,2]' --moves L --table
  coinrow predict --file rows.csv --json")]
pub(super) struct PredictArgs {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    options: Options,
    /// Print each answer as a PredictResponse in JSON, on a line of its own
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    pub(super) connection: ServerFlags,
}

// What to ask about each row. A JSON object's own method overrides the flag.
#[derive(clap::Args)]
struct Options {
    /// Moves already played, such as LRL
    #[arg(long)]
    moves: Option<Moves>,
    /// How to solve each row; all methods give the same answers [default: linear]
    #[arg(long)]
    method: Option<MethodName>,
    /// Show the best moves to the end, and who takes which number
    #[arg(long)]
    line: bool,
    /// Draw the DP table with the best line marked, for up to 512 numbers
    #[arg(long)]
    table: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum MethodName {
    /// Exponential time, up to 24 numbers
    Recursion,
    /// Quadratic time, up to 10,000 numbers
    Table,
    /// Linear time
    Linear,
}

impl From<MethodName> for Method {
    fn from(name: MethodName) -> Self {
        match name {
            MethodName::Recursion => Self::Recursion,
            MethodName::Table => Self::Table,
            MethodName::Linear => Self::Linear,
        }
    }
}

/// A game to solve, or why it could not be read.
struct Query {
    game: Result<History, String>,
    options: PredictOptions,
    echo: Echo,
}

/// What is printed of a row beside its answer.
struct Echo {
    id: Option<Id>,
    nums: Option<Vec<i64>>,
    line: u64,
    /// Whether the best line was asked for.
    tells_line: bool,
    method: Method,
}

pub(super) async fn run(args: PredictArgs) -> Result<ExitCode> {
    let client = job::connect(&args.connection).await?;
    let (entries, progress) = open(&args.input)?;
    let printer = Printer {
        is_json: args.json,
        is_from_file: progress.is_some(),
        colour: stdout::colour(),
    };
    let query = move |entry: Entry| args.options.query(entry, args.json);
    let counts = match client {
        Some(client) => {
            remote::solve(&client, entries.map(move |it| it.map(&query)), printer).await?
        }
        None => bulk::run(entries, &args.threads, move |entry, output| {
            solve(&query(entry), printer, output)
        })?,
    };
    drop(progress);
    let Counts { rows, failures } = counts;
    if failures == 0 {
        return Ok(ExitCode::SUCCESS);
    } else if rows > 1 {
        text::report_error(format!("{failures} of {rows} rows failed")).ok();
    }
    Ok(ExitCode::FAILURE)
}

/// The rows to solve, with a progress bar if they come from a file.
fn open(input: &Input) -> Result<(Entries, Option<Progress>)> {
    if let Some(typed) = input.typed() {
        let entry = typed.unwrap_or_else(|error| Entry::new(1, Err(error.to_string())));
        return Ok((Entries::one(Ok(entry)), None));
    }
    let (bytes, size) = input.open()?;
    let progress = Progress::of_bytes(size);
    let entries = input
        .layout
        .read(Box::new(progress.bar().wrap_read(bytes)))?;
    // On a terminal, the answers show the progress from here on.
    if io::stdout().is_terminal() {
        progress.stop();
    }
    Ok((entries, Some(progress)))
}

fn solve(query: &Query, printer: Printer, output: &mut Output) -> io::Result<()> {
    match &query.game {
        Ok(game) => match predict(game.position(), query.options) {
            Ok(prediction) => printer.answer(output, &query.echo, game.position(), &prediction),
            Err(error) => printer.error(output, &query.echo, &BadField::from(error).to_string()),
        },
        Err(problem) => printer.error(output, &query.echo, problem),
    }
}

impl Options {
    fn query(&self, entry: Entry, is_json: bool) -> Query {
        let mut extras = entry.extras;
        let filled = self
            .moves
            .as_ref()
            .map_or(Ok(()), |it| it.fill_in(&mut extras.moves));
        let tells_line = extras.include_line || self.line;
        let include_table = extras.include_table || self.table;
        let method = extras
            .method
            .or(self.method.map(Method::from))
            .unwrap_or_default();
        Query {
            game: entry.row.and_then(|row| {
                filled?;
                History::new(row, extras.moves).map_err(|error| BadField::from(error).to_string())
            }),
            options: PredictOptions {
                method,
                // A table that is drawn has the best line marked in it.
                include_line: tells_line || include_table && !is_json,
                include_table,
            },
            echo: Echo {
                id: extras.id,
                nums: extras.echoed_numbers,
                line: entry.line,
                tells_line,
                method,
            },
        }
    }
}
