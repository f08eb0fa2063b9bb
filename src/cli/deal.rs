//! `coinrow deal`.

use std::io::{self, BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::args::DealRange;
use super::render;

#[derive(clap::Args)]
#[command(
    after_help = "Each row is a line of JSON whose id is its seed. These are the rows that arena plays.

Example:
  coinrow deal -n 1000 --length 20 | coinrow predict --json > labelled.jsonl"
)]
pub(super) struct DealArgs {
    /// How many rows to deal
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    count: u64,
    /// The first seed; the rest count up from it
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many numbers each row has
    #[arg(long, value_name = "N", default_value_t = 20)]
    length: u32,
    #[command(flatten)]
    range: DealRange,
}

pub(super) fn run(args: DealArgs) -> Result<ExitCode> {
    let deal = args.range.deal(args.length)?;
    let mut out = BufWriter::new(io::stdout().lock());
    for seed in (0..args.count).map(|index| args.seed.wrapping_add(index)) {
        // With includeNums, predict prints the row beside its answer.
        render::json(
            &mut out,
            &json!({"id": seed, "includeNums": true, "nums": deal.row(seed).numbers()}),
        )?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
