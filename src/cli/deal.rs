//! `coinrow deal`.

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;

use super::args::{DealRange, Lengths};
use super::{render, stdout};

#[derive(clap::Args)]
#[command(
    after_help = "Each row is a line of JSON whose id is its seed. These are the rows that arena plays.

Example:
  coinrow deal -n 1000 --length 2..20 --seed 1000000000 | coinrow predict --json > labelled.jsonl"
)]
pub(super) struct DealArgs {
    /// How many rows to deal
    #[arg(short = 'n', long, value_name = "N", default_value_t = 10)]
    count: u64,
    /// The first seed; the rest count up from it
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many numbers each row has, or a range to draw that from, such as 2..20
    #[arg(long, value_name = "N", default_value = "20")]
    length: Lengths,
    #[command(flatten)]
    range: DealRange,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct DealtRow<'a> {
    id: u64,
    /// Tells `predict` to print the row beside its answer.
    include_nums: bool,
    nums: &'a [i64],
}

pub(super) fn run(args: DealArgs) -> Result<ExitCode> {
    let deal = args.range.mixed_deal(args.length)?;
    let mut out = stdout::open(true);
    for seed in (0..args.count).map(|index| args.seed.wrapping_add(index)) {
        let row = deal.row(seed);
        let dealt = DealtRow {
            id: seed,
            include_nums: true,
            nums: row.numbers(),
        };
        render::json(&mut out, &dealt)?;
    }
    Ok(ExitCode::SUCCESS)
}
