//! `coinrow predict`.

mod output;
mod query;
mod remote;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::Result;

use super::args::Input;
use super::bulk::{self, Counts, Output, Threads};
use super::connect::ServerFlags;
use super::progress::Progress;
use super::{job, stdout, text};
use crate::analysis::predict;
use crate::proto::BadField;
use crate::rows::{Entries, Entry};
use output::Printer;
use query::{Options, Query};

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
