//! `coinrow predict`.

mod output;
mod remote;

use std::iter;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;

use super::args::{Input, Moves};
use super::connect::ServerFlags;
use super::job;
use super::progress::Progress;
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
    let (entries, mut printer) = open(&args)?;
    let queries = entries.map(move |entry| Ok(args.options.query(entry?, args.json)));
    match client {
        Some(client) => remote::solve(&client, queries, &mut printer).await?,
        None => solve_here(queries, &mut printer)?,
    }
    Ok(printer.finish())
}

/// The rows to solve, and a printer that suits where they come from.
fn open(args: &PredictArgs) -> Result<(Entries, Printer)> {
    if let Some(typed) = args.input.typed() {
        let entry = typed.unwrap_or_else(|error| Entry::new(1, Err(error.to_string())));
        let printer = Printer::new(args.json, None);
        return Ok((Box::new(iter::once(Ok(entry))), printer));
    }
    let (bytes, size) = args.input.open()?;
    let printer = Printer::new(args.json, Some(Progress::of_bytes(size)));
    let entries = args.input.layout.read(printer.watch(bytes))?;
    Ok((entries, printer))
}

fn solve_here(queries: impl Iterator<Item = Result<Query>>, printer: &mut Printer) -> Result<()> {
    for query in queries {
        let query = query?;
        match &query.game {
            Ok(game) => match predict(game.position(), query.options) {
                Ok(prediction) => printer.answer(&query.echo, game.position(), &prediction)?,
                Err(error) => printer.error(&query.echo, &BadField::from(error).to_string())?,
            },
            Err(problem) => printer.error(&query.echo, problem)?,
        }
    }
    Ok(())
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
