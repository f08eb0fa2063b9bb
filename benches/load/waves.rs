//! One client that fills the budget with matches of one length after another, and then leaves.

use std::time::Duration;

use tokio::time::sleep;

use crate::support::client::{self, Match, start_request};
use crate::support::process::{Server, eventually};
use crate::support::rows;
use crate::{memory_verdict, size, verdict};

const BUDGET: usize = 1 << 30;
const LENGTHS: [usize; 4] = [500, 3000, 30_000, 1_000_000];

/// Every so many matches stay open into the next wave, so that freed memory lies between them.
const KEPT_ONE_IN: usize = 100;

/// How long the server has to give its memory back.
const WAIT: Duration = Duration::from_secs(3);

pub async fn run() {
    let server = Server::start(&["--memory-budget", &BUDGET.to_string(), "--log-level=error"]);
    let client = client::connect(&server).await;
    let mut kept = Vec::new();
    for length in LENGTHS {
        let start = start_request(rows::shaped("random", length, 1));
        let mut wave = Vec::new();
        while let Ok((stream, _)) = Match::start(&client, start.clone()).await {
            wave.push(stream);
        }
        kept.extend(wave.into_iter().step_by(KEPT_ONE_IN));
        eventually(|| server.metric("live_matches") == kept.len() as u64).await;
    }
    drop((client, kept));
    server.becomes_empty().await;
    sleep(WAIT).await;
    let left = server.memory();
    println!(
        "waves: {}; {WAIT:?} after the client has gone, {} (an eighth of the budget: {})",
        memory_verdict(server.peak_memory(), BUDGET),
        size(left),
        verdict(left <= BUDGET / 8),
    );
}
