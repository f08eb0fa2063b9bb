//! A well-behaved client, which measures how a load affects everyone else.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use coinrow::Side;
use tokio::sync::oneshot;
use tonic::Status;

use crate::support::client::{self, Match, check_health, predict_request, start_request};
use crate::support::process::Server;

/// It runs on a thread of its own, so that the load's senders cannot delay it.
pub struct Bystander {
    is_over: Arc<AtomicBool>,
    thread: JoinHandle<Findings>,
}

/// The bystander's round trips for each thing that it does, and why any of its calls failed.
#[derive(Default)]
pub struct Findings {
    pub moves: Vec<Duration>,
    pub checks: Vec<Duration>,
    pub new_work: Vec<Duration>,
    pub failures: Vec<Status>,
}

impl Bystander {
    /// Starts a match, and then keeps moving in it, checking health and asking for new work.
    pub async fn start(server: &Arc<Server>) -> Self {
        let (is_over, (ready, is_ready)) = (Arc::new(AtomicBool::new(false)), oneshot::channel());
        let (server, stop) = (Arc::clone(server), Arc::clone(&is_over));
        let thread = thread::spawn(move || watch(&server, ready, &stop));
        is_ready.await.unwrap();
        Self { is_over, thread }
    }

    pub fn finish(self) -> Findings {
        self.is_over.store(true, Relaxed);
        self.thread.join().unwrap()
    }
}

#[tokio::main(flavor = "current_thread")]
async fn watch(server: &Server, ready: oneshot::Sender<()>, is_over: &AtomicBool) -> Findings {
    const LENGTH: usize = 20_000;
    let player = client::connect(server).await;
    let (mut live, _) = Match::start(&player, start_request(vec![1; LENGTH]))
        .await
        .unwrap();
    // New work comes from a second client, which holds little.
    let channel = client::channel(server).await;
    let mut newcomer = client::Client::new(channel.clone());
    ready.send(()).unwrap();
    let mut found = Findings::default();
    while !is_over.load(Relaxed) && found.moves.len() < LENGTH / 2 {
        timed(&mut found.moves, live.play(Side::Left)).await;
        let health = timed(&mut found.checks, check_health(channel.clone())).await;
        found.failures.extend(health.err());
        let refusal = if found.moves.len() % 2 == 0 {
            let start = Match::start(&newcomer, start_request(vec![1; 1000]));
            timed(&mut found.new_work, start).await.err()
        } else {
            let predict = newcomer.predict(predict_request(vec![1; 1000]));
            timed(&mut found.new_work, predict).await.err()
        };
        found.failures.extend(refusal);
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
    found
}

async fn timed<T>(times: &mut Vec<Duration>, call: impl Future<Output = T>) -> T {
    let start = Instant::now();
    let output = call.await;
    times.push(start.elapsed());
    output
}

pub fn p99(times: &[Duration]) -> Duration {
    let mut times = times.to_vec();
    times.sort();
    times[times.len() * 99 / 100]
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [moves, checks, new_work] =
            [&self.moves, &self.checks, &self.new_work].map(|times| p99(times));
        let (rounds, failures) = (self.moves.len(), self.failures.len());
        write!(
            f,
            "p99 of a move {moves:.1?}, of health {checks:.1?}, of new work {new_work:.1?}; {failures} failures in {rounds} rounds"
        )?;
        match self.failures.first() {
            Some(first) => write!(f, ", the first with {:?}", first.message()),
            None => Ok(()),
        }
    }
}
