//! 2,000 bots that each want a match from a server with room for about half of them.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::task::{JoinSet, spawn_blocking};
use tokio::time::sleep;
use tonic::Code;
use tonic::transport::Endpoint;

use crate::bystander::p99;
use crate::support::client::{Client, Match, start_request};
use crate::support::process::{Server, coinrow};
use crate::{memory_verdict, verdict};

const BOTS: usize = 2000;
const BUDGET: usize = 64 << 20;
const DURATION: Duration = Duration::from_secs(10);
const SECOND: Duration = Duration::from_secs(1);

/// How each attempt to start a match ended, and how long it took.
type Attempts = Mutex<Vec<(Code, Duration)>>;

pub async fn run() {
    let server = Server::start(&["--memory-budget", &BUDGET.to_string()]);
    let attempts = Arc::new(Attempts::default());
    let mut bots = JoinSet::new();
    for _ in 0..BOTS {
        bots.spawn(bot(server.url(), Arc::clone(&attempts)));
    }
    let url = server.url();
    let probes = spawn_blocking(move || probe_health(&url)).await.unwrap();
    bots.shutdown().await;

    let attempts = attempts.lock();
    let times_of = |wanted: Code| -> Vec<Duration> {
        let matching = attempts.iter().filter(|(code, _)| *code == wanted);
        matching.map(|&(_, time)| time).collect()
    };
    let [started, refused] = [Code::Ok, Code::ResourceExhausted].map(times_of);
    let failed_probes = probes.iter().filter(|(is_serving, _)| !is_serving).count();
    let slowest_probe = probes.iter().map(|&(_, time)| time).max().unwrap();
    println!(
        "retries: {} matches, {} refusals and {} other failures; p99 of a refusal {:.1?} (1 s: {}); \
         {failed_probes} of {} health probes failed, and the slowest took {slowest_probe:.1?} (1 s: \
         {}); {}",
        started.len(),
        refused.len(),
        attempts.len() - started.len() - refused.len(),
        p99(&refused),
        verdict(p99(&refused) <= SECOND),
        probes.len(),
        verdict(failed_probes == 0),
        memory_verdict(server.peak_memory(), BUDGET),
    );
}

/// Asks for a match once a second, on a channel of its own, and keeps the match that it gets.
async fn bot(url: String, attempts: Arc<Attempts>) {
    let client = Client::new(Endpoint::from_shared(url).unwrap().connect_lazy());
    for _ in 0..DURATION.as_secs() {
        let start = Instant::now();
        let started = Match::start(&client, start_request(vec![1; 20])).await;
        let code = started.as_ref().map_or_else(|it| it.code(), |_| Code::Ok);
        attempts.lock().push((code, start.elapsed()));
        sleep(if started.is_ok() {
            2 * DURATION
        } else {
            SECOND
        })
        .await;
    }
}

/// Runs `coinrow health` ten times a second. It returns whether each run passed, and its time.
fn probe_health(url: &str) -> Vec<(bool, Duration)> {
    let end = Instant::now() + DURATION;
    let mut probes = Vec::new();
    while Instant::now() < end {
        let start = Instant::now();
        let health = ["health", "--timeout=1s", "--server", url];
        let output = coinrow().args(health).output().unwrap();
        probes.push((output.status.success(), start.elapsed()));
        std::thread::sleep(SECOND / 10);
    }
    probes
}
