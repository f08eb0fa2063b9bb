//! 50,000 matches live at once, 10,000 of them on one connection.

use coinrow::{Row, Session, Setup};
use futures_util::future::join_all;

use crate::support::client::{self, Client, Match, start_request};
use crate::support::process::Server;
use crate::support::rows;
use crate::{size, verdict};

const MATCHES: usize = 50_000;
const LENGTH: usize = 20;

pub async fn run() {
    let server = Server::start(&[]);
    let idle = server.memory();
    let mut live = Vec::new();
    for streams in [10_000].into_iter().chain([1000; 40]) {
        let client = client::connect(&server).await;
        live.extend(
            all((live.len()..)
                .take(streams)
                .map(|seed| start(client.clone(), seed)))
            .await,
        );
    }
    for _ in 1..LENGTH / 2 {
        live = all(live.into_iter().map(turn)).await;
    }
    assert_eq!(server.metric("live_matches"), MATCHES as u64);
    let charged = server.metric("memory_budget_used_bytes") as usize;
    let peak = server.peak_memory() - idle;

    all(live.into_iter().map(turn)).await;
    server.becomes_empty().await;
    assert_eq!(
        server.metric(r#"matches_ended_total{ending="finished"}"#),
        MATCHES as u64
    );
    println!(
        "crowd: {MATCHES} matches finished with right results; each took {} at the peak (8 KiB: \
         {}) and {} of the budget",
        size(peak / MATCHES),
        verdict(peak / MATCHES <= 8 << 10),
        size(charged / MATCHES),
    );
}

/// A match on the server, and the same match here.
async fn start(client: Client, seed: usize) -> (Match, Session) {
    let nums = rows::shaped("random", LENGTH, seed as u64);
    let (mirror, _) = Session::start(Setup::new(Row::new(nums.clone()).unwrap())).unwrap();
    (
        Match::start(&client, start_request(nums)).await.unwrap().0,
        mirror,
    )
}

async fn turn((mut stream, mut mirror): (Match, Session)) -> (Match, Session) {
    let side = rows::random_side(&mut fastrand::Rng::new());
    let (response, moves) = (stream.play(side).await, mirror.play(side, None).unwrap());
    assert!(
        response
            .moves
            .into_iter()
            .eq(moves.into_iter().map(Into::into))
    );
    let summary = mirror.summary();
    assert_eq!(response.result, summary.outcome.map(|_| summary.into()));
    (stream, mirror)
}

async fn all<F: Future<Output: Send> + Send + 'static>(
    futures: impl Iterator<Item = F>,
) -> Vec<F::Output> {
    join_all(futures.map(tokio::spawn))
        .await
        .into_iter()
        .map(Result::unwrap)
        .collect()
}
