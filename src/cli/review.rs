//! `coinrow review`.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use tokio_stream::StreamExt;
use tonic::Status;

use super::args::{Input, Moves};
use super::connect::{Connection, explain};
use super::render;
use crate::wire::{self, pb};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  coinrow review 1 5 233 7 --moves RRLL")]
pub(super) struct Args {
    #[command(flatten)]
    input: Input,
    /// Both players' moves, such as LRL; they need not finish the game
    #[arg(long, required_unless_present = "file")]
    moves: Option<Moves>,
    /// Print one ReviewResponse a line, as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: Connection,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let pb::PredictRequest {
        nums, mut moves, ..
    } = args.input.one_row()?;
    ensure!(
        args.moves.is_some() || !moves.is_empty(),
        "give the game's moves, such as --moves LRL"
    );
    args.moves
        .iter()
        .for_each(|given| given.fill_in(&mut moves));
    let request = pb::ReviewRequest { nums, moves };
    let review: Vec<pb::ReviewResponse> = match args.connection.remote().await? {
        Some(mut client) => {
            let items = client.review(request).await.map_err(explain)?.into_inner();
            items
                .collect::<Result<_, Status>>()
                .await
                .map_err(explain)?
        }
        None => wire::review(request)?.collect(),
    };

    let mut out = BufWriter::new(anstream::stdout());
    if args.json {
        review
            .iter()
            .try_for_each(|item| render::json(&mut out, item))?;
    } else {
        render::review::write(&mut out, review)?;
    }
    out.flush()?;
    Ok(ExitCode::SUCCESS)
}
