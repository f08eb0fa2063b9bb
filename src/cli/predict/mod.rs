//! `coinrow predict`.

mod output;
mod remote;

use std::iter;
use std::process::ExitCode;

use anyhow::Result;
use clap::ValueEnum;

use super::args::{Input, Moves};
use super::connect::ServerFlags;
use super::render::prediction::Question;
use super::text;
use crate::client;
use crate::proto::{self, pb};
use crate::rows::{self, Record};
use output::{Echo, Job, Output};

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
    connection: ServerFlags,
}

// What to ask about each row. A JSON object's own fields come first.
#[derive(clap::Args)]
struct Options {
    /// Moves already played, such as LRL
    #[arg(long)]
    moves: Option<Moves>,
    /// How to solve each row; all methods give the same answers [default: linear]
    #[arg(long)]
    method: Option<Method>,
    /// Show the best moves to the end, and who takes which number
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

pub(super) async fn run(args: PredictArgs) -> Result<ExitCode> {
    let client = args.connection.open(client::Settings::default()).await?;
    let (mut output, records): (Output, Box<dyn Iterator<Item = Result<Record>> + Send>);
    if let Some(typed) = args.input.typed() {
        let record = typed.unwrap_or_else(|error| Record::failed(1, error.to_string()));
        output = Output::for_arguments(args.json);
        records = Box::new(iter::once(Ok(record)));
    } else {
        let (input, size) = args.input.open()?;
        output = Output::for_file(args.json, size);
        records = rows::read(output.watch(input), args.input.format, false, |note| {
            text::report_note(note)
        })?;
    }

    let jobs = records.map(move |record| Ok(args.options.job(record?, args.json)));
    match client {
        Some(client) => remote::solve(&client, jobs, &mut output).await?,
        None => solve_here(jobs, &mut output)?,
    }
    Ok(output.finish())
}

fn solve_here(jobs: impl Iterator<Item = Result<Job>>, output: &mut Output) -> Result<()> {
    for job in jobs {
        let Job { echo, request } = job?;
        let answer =
            request.and_then(|request| proto::predict(request).map_err(|error| error.to_string()));
        output.write(&echo, answer)?;
    }
    Ok(())
}

impl Options {
    fn job(&self, record: Record, is_json: bool) -> Job {
        let mut request = record.request;
        if let Some(moves) = &self.moves {
            moves.fill_in(&mut request.moves);
        }
        if request.method == 0 {
            request.set_method(match self.method {
                Some(Method::Recursion) => pb::Method::Recursion,
                Some(Method::Table) => pb::Method::Table,
                Some(Method::Linear) | None => pb::Method::Linear,
            });
        }
        request.include_line |= self.line;
        request.include_table |= self.table;
        let echo = Echo {
            line: record.line,
            id: record.id,
            nums: (is_json && record.include_nums).then(|| request.nums.clone()),
            question: if is_json {
                Question::default()
            } else {
                Question::note(&mut request)
            },
        };
        Job {
            echo,
            request: record.problem.map_or(Ok(request), Err),
        }
    }
}
