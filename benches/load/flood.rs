//! 200 clients sending the largest messages at once, while one match goes on.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use bytes::Bytes;
use coinrow::Side;
use futures_util::future::join_all;
use serde_json::json;
use tokio::sync::oneshot;
use tonic::Code;

use crate::support::client::{self, Match, message, predict_request};
use crate::support::process::{Server, serve};
use crate::support::raw::{self, Connection};
use crate::{size, verdict};

const CLIENTS: usize = 200;
const WAVES: usize = 5;

pub async fn run() {
    // The longest row, of numbers as large as its sum allows.
    let valid = predict_request(
        (0..1_000_000)
            .map(|place| (1 << 41) + place * 7919 % 100_003)
            .collect(),
    );
    let (valid, zeros) = (
        raw::framed(&valid),
        raw::framed(&predict_request(vec![0; 11_100_000])),
    );
    // The allocator keeps a pool for each thread, so a larger machine's count is tried too.
    for (budget, threads) in [(64 << 20, 2), (64 << 20, 16), (1 << 30, 2), (1 << 30, 16)] {
        flood("valid rows", &valid, Code::Ok, budget, threads).await;
        flood(
            "packed zeros",
            &zeros,
            Code::InvalidArgument,
            budget,
            threads,
        )
        .await;
    }
}

async fn flood(name: &str, request: &Bytes, answer: Code, budget: usize, threads: usize) {
    let mut command = serve(&["--memory-budget", &budget.to_string()]);
    let server = Arc::new(Server::spawn(
        command.env("TOKIO_WORKER_THREADS", threads.to_string()),
    ));
    let (is_over, (ready, is_ready)) = (Arc::new(AtomicBool::new(false)), oneshot::channel());
    let player = std::thread::spawn({
        let (server, is_over) = (Arc::clone(&server), Arc::clone(&is_over));
        move || play(&server, ready, &is_over)
    });
    is_ready.await.unwrap();

    let connections = join_all((0..CLIENTS).map(|_| Connection::open(&server))).await;
    let mut statuses = BTreeMap::new();
    for _ in 0..WAVES {
        let call = async |connection: &Connection| {
            connection
                .call("Predict", request.clone())
                .await
                .half_close()
                .finish()
                .await
        };
        for (code, _) in join_all(connections.iter().map(call))
            .await
            .into_iter()
            .map(Result::unwrap)
        {
            assert!(
                code == answer || code == Code::ResourceExhausted,
                "{code:?}"
            );
            *statuses.entry(format!("{code:?}")).or_insert(0) += 1;
        }
    }
    is_over.store(true, Relaxed);
    let mut round_trips = player.join().unwrap();
    round_trips.sort();
    let (p99, peak) = (
        round_trips[round_trips.len() * 99 / 100],
        server.peak_memory(),
    );
    let ratio = peak as f64 / budget as f64;
    server.becomes_empty().await;
    println!(
        "flood: {name} of {}, budget {}, {threads} threads: peak {} = {ratio:.2} of it (1.5: \
         {}); match p99 {p99:.1?} of {} (50 ms: {}); {statuses:?}",
        size(request.len()),
        size(budget),
        size(peak),
        verdict(ratio < 1.5),
        round_trips.len(),
        verdict(p99 < Duration::from_millis(50)),
    );
}

/// Plays a move every millisecond. On its own thread, the flood's senders cannot delay it.
#[tokio::main(flavor = "current_thread")]
async fn play(server: &Server, ready: oneshot::Sender<()>, is_over: &AtomicBool) -> Vec<Duration> {
    let start = message(json!({"deal": {"length": 100_000}}));
    let (mut stream, _) = Match::start(&client::connect(server).await, start)
        .await
        .unwrap();
    ready.send(()).unwrap();
    let mut round_trips = Vec::new();
    while !is_over.load(Relaxed) && round_trips.len() < 49_000 {
        let sent = Instant::now();
        assert_eq!(stream.play(Side::Left).await.moves.len(), 2);
        round_trips.push(sent.elapsed());
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    round_trips
}
