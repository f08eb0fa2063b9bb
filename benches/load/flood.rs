//! 200 clients sending the largest messages at once, while one match goes on.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use tonic::Code;

use crate::bystander::{Bystander, p99};
use crate::support::client::predict_request;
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
    let bystander = Bystander::start(&server).await;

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
    let (found, peak) = (bystander.finish(), server.peak_memory());
    let ratio = peak as f64 / budget as f64;
    drop(connections);
    server.becomes_empty().await;
    println!(
        "flood: {name} of {}, budget {}, {threads} threads: peak {} = {ratio:.2} of it (1.5: \
         {}); {found} (a move in 50 ms, with no failure: {}); {statuses:?}",
        size(request.len()),
        size(budget),
        size(peak),
        verdict(ratio < 1.5),
        verdict(p99(&found.moves) < Duration::from_millis(50) && found.failures.is_empty()),
    );
}
