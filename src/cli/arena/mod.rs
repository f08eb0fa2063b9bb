//! `coinrow arena`.

mod report;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use futures_util::{StreamExt, stream};

use super::args::{DealRange, StrategyName};
use super::connect::{Client, Connection, explain};
use super::progress::Progress;
use super::remote_match::RemoteMatch;
use crate::analysis::{GradedGame, Summary};
use crate::game::Player;
use crate::play::Strategy;
use crate::wire::{self, pb};
use report::Report;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  coinrow arena --strategy greedy
  coinrow arena --server http://127.0.0.1:50051 --matches 100000 --concurrency 1000")]
pub(super) struct Args {
    /// How many matches to play; each seed is played from both seats
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    matches: u32,
    /// The strategy to rate
    #[arg(long, default_value = "greedy")]
    strategy: StrategyName,
    /// How often it takes the worse end, from 0 to 1, if it is optimal
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    mistake_rate: f64,
    /// The server's strategy
    #[arg(long, value_name = "STRATEGY", default_value = "optimal")]
    opponent: StrategyName,
    /// How often the server takes the worse end, from 0 to 1, if it is optimal
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    opponent_mistake_rate: f64,
    /// How many numbers to deal
    #[arg(long, value_name = "N", default_value_t = 20)]
    length: u32,
    #[command(flatten)]
    range: DealRange,
    /// The first seed; the rest count up from it
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many matches to play at once
    #[arg(short, long, value_name = "N", default_value_t = 32)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    concurrency: u32,
    #[command(flatten)]
    connection: Connection,
}

/// A finished match.
struct Played {
    summary: Summary,
    round_trips: Vec<Duration>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let strategy = wire::read_strategy(args.strategy.into(), args.mistake_rate)?;
    let terms = pb::StartMatch {
        deal: Some(args.range.deal(args.length)),
        strategy: args.opponent.into(),
        mistake_rate: args.opponent_mistake_rate,
        ..Default::default()
    };
    // Bad terms are one error here, not a failure for every match.
    wire::read_start(terms.clone(), args.seed)?;
    let client = args.connection.remote_or_embedded().await?;

    let matches = stream::iter(0..args.matches).map(|index| {
        let seed = args.seed.wrapping_add((index / 2).into());
        let seat = [Player::First, Player::Second][index as usize % 2];
        let played = play(client.clone(), terms.clone(), seed, seat, strategy);
        tokio::spawn(async move { (seed, seat, played.await) })
    });
    let mut matches = matches.buffer_unordered(args.concurrency as usize);
    let (progress, mut report) = (Progress::of_matches(args.matches.into()), Report::new()?);
    while let Some(ended) = matches.next().await {
        let (seed, seat, played) = ended?;
        report.add(seed, seat, played);
        progress.bar().inc(1);
    }
    drop(progress);
    report.write(&mut anstream::stdout())?;
    Ok(if report.has_failures() {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

/// Plays one match, checking all that the server reports against the same game played here.
async fn play(
    client: Client,
    mut start: pb::StartMatch,
    seed: u64,
    seat: Player,
    strategy: Strategy,
) -> Result<Played> {
    start.seed = Some(seed);
    start.set_client_seat(seat.into());
    let (mut remote, mut response) = RemoteMatch::start(client, start).await.map_err(explain)?;
    let started = response
        .started
        .take()
        .context("the server did not start the match")?;
    let mut game = GradedGame::new(wire::read_row(started.dealt)?);
    let mut round_trips = Vec::new();
    loop {
        for reported in response.moves {
            let graded = game.play(wire::read_move("side", reported.side)?);
            ensure!(
                graded.map(Into::into) == Some(reported),
                "the server reported a move wrongly"
            );
        }
        let Some(side) = strategy.choose(&game, seed) else {
            let summary = game.summary();
            ensure!(
                response.result == Some(summary.into()),
                "the server reported a result wrongly"
            );
            return Ok(Played {
                summary,
                round_trips,
            });
        };
        let sent = Instant::now();
        response = remote
            .play(side, game.position().ply())
            .await
            .map_err(explain)?;
        round_trips.push(sent.elapsed());
        ensure!(!response.moves.is_empty(), "the server ignored a move");
    }
}
