//! `coinrow predict`.

mod output;
mod remote;

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::ValueEnum;

use super::args::{Input, Moves};
use super::connect::Connection;
use super::render::prediction::Question;
use super::rows::{self, Entry, Format, Rows};
use crate::wire::{self, pb};
use output::Output;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coinrow predict 1 5 233 7
  coinrow predict 'nums = [1,5,2]' --moves L --table
  coinrow predict --file rows.csv --json")]
pub(super) struct Args {
    #[command(flatten)]
    input: Input,
    /// How the file or standard input is laid out [default: rows]
    #[arg(long, conflicts_with = "numbers")]
    format: Option<Format>,
    #[command(flatten)]
    options: Options,
    /// Print one PredictResponse a line, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

/// What to ask about each row. A JSON object's own fields come first.
#[derive(clap::Args)]
struct Options {
    /// Moves already played, such as LRL
    #[arg(long)]
    moves: Option<Moves>,
    /// How to solve; all give the same answers [default: linear]
    #[arg(long)]
    method: Option<Method>,
    /// Show the best moves to the end
    #[arg(long)]
    line: bool,
    /// Draw the DP table with the best line marked, for up to 512 numbers
    #[arg(long)]
    table: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// Exponential time, up to 24 numbers
    Recursion,
    /// Quadratic time, up to 10,000 numbers
    Table,
    /// Linear time
    Linear,
}

/// A row to solve, or one that could not be read.
struct Job {
    line: u64,
    question: Question,
    request: Result<pb::PredictRequest, String>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let client = args.connection.remote().await?;
    let (mut output, entries): (Output, Box<dyn Iterator<Item = Result<Entry>> + Send>);
    if args.input.numbers.is_empty() {
        if args.input.file.is_none() && io::stdin().is_terminal() {
            bail!("give a row, such as 1 5 233 7, or --file; --file - reads rows as you type them");
        }
        let (input, size) = rows::open(args.input.file.as_deref())?;
        output = Output::for_file(args.json, size);
        entries = Box::new(Rows::new(output.watch(input), args.format)?);
    } else {
        let request = args.input.one_row().map_err(|problem| problem.to_string());
        output = Output::for_arguments(args.json);
        entries = Box::new([Ok(Entry { line: 1, request })].into_iter());
    }

    let jobs = entries.map(move |entry| Ok(args.options.job(entry?, args.json)));
    match client {
        Some(client) => remote::solve(client, jobs, &mut output).await?,
        None => solve_here(jobs, &mut output)?,
    }
    Ok(output.finish())
}

fn solve_here(jobs: impl Iterator<Item = Result<Job>>, output: &mut Output) -> Result<()> {
    for job in jobs {
        let job = job?;
        let answer = job
            .request
            .and_then(|request| wire::predict(request).map_err(|error| error.to_string()));
        output.write(job.line, job.question, answer)?;
    }
    Ok(())
}

impl Options {
    fn job(&self, mut entry: Entry, is_json: bool) -> Job {
        let mut question = Question::default();
        if let Ok(request) = &mut entry.request {
            self.moves
                .iter()
                .for_each(|moves| moves.fill_in(&mut request.moves));
            if request.method == 0 {
                request.set_method(match self.method {
                    Some(Method::Recursion) => pb::Method::Recursion,
                    Some(Method::Table) => pb::Method::Table,
                    Some(Method::Linear) | None => pb::Method::Linear,
                });
            }
            request.include_line |= self.line;
            request.include_table |= self.table;
            if !is_json {
                question = Question::note(request);
            }
        }
        Job {
            line: entry.line,
            question,
            request: entry.request,
        }
    }
}
