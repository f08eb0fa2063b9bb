//! The real server over loopback, beside a bare tonic service. Times are per call or round trip.

use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use coinrow::pb;
use coinrow::pb::predict_batch_response::Result as Outcome;
use futures_util::future::join_all;
use tokio::runtime::Runtime;

use crate::baselines::stack_loop;
use crate::measure::{self, Target, interleaved};
use crate::support::client::{self, Client, Match, predict_request, start_request};
use crate::support::process::Server;
use crate::support::rows;

const MILLION: usize = 1_000_000;

/// How many unary calls are in flight on short rows.
const CALLERS: usize = 64;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

pub fn turns() {
    let mut padded = Vec::new();
    measure::heading("Speed of PlayMatch round trips", ["Echo", "coinrow"]);
    for (streams, length) in [(1, 500), (1, 100_000), (1000, 500), (1000, 100_000)] {
        let peers = [Peer::bare("echo"), Peer::bare("canned"), Peer::product()];
        let [echo, canned, product] = &mut peers.each_ref().map(|peer| peer.plays(length, streams));
        let rounds = if streams == 1 { 201 } else { 61 };
        let [echo, canned, product] = interleaved(rounds, [echo, canned, product]);
        let work = format!("{length} numbers, {streams} at once");
        measure::speed(&work, [echo, product], Target::AtLeast(0.9));
        padded.push((work, [canned, product]));
    }
    measure::heading(
        "The same, against an echo that sends a canned reply as large as coinrow's",
        ["Canned", "coinrow"],
    );
    for (work, times) in padded {
        measure::speed(&work, times, Target::None);
    }
}

pub fn calls() {
    measure::heading("Speed of a short Predict", ["Echo", "coinrow"]);
    let (echo, product) = (Peer::bare("echo"), Peer::product());
    for (callers, calls) in [(1, 500), (CALLERS, 2000)] {
        let times = interleaved(
            61,
            [
                &mut echo.predicts(20, callers, calls),
                &mut product.predicts(20, callers, calls),
            ],
        );
        measure::speed(
            &format!("20 numbers, {callers} in flight"),
            times,
            Target::AtLeast(0.9),
        );
    }

    measure::heading("Time for a large Predict", ["Decode only", "coinrow"]);
    let decoder = Peer::bare("decode");
    let times = interleaved(
        41,
        [
            &mut decoder.predicts(MILLION, 1, 1),
            &mut product.predicts(MILLION, 1, 1),
        ],
    );
    measure::cost(
        "1,000,000 numbers, both moves valued",
        times,
        Target::AtMost(1.5),
    );

    measure::heading("Speed of a batch", ["Predict", "PredictBatch"]);
    let times = interleaved(
        15,
        [
            &mut product.predicts(20, CALLERS, 5000),
            &mut product.batches(100_000),
        ],
    );
    measure::speed(
        &format!("20 numbers, against {CALLERS} in flight"),
        times,
        Target::AtLeast(5.0),
    );
}

pub fn scaling() {
    measure::heading("The server at ten times the size", ["Size", "Ten times"]);
    for (length, callers, calls) in [(20, CALLERS, 2000), (MILLION, 1, 1)] {
        let peers = [Peer::product(), Peer::product()];
        let times = interleaved(
            15,
            [
                &mut peers[0].predicts(length, callers, calls),
                &mut peers[1].predicts(10 * length, callers, calls),
            ],
        );
        measure::tenfold(
            &format!("Predict, {length} numbers"),
            times,
            peers.map(|peer| peer.growth()),
        );
    }
    for (streams, length) in [(1, 500), (1, 100_000), (1000, 500), (1000, 10_000)] {
        let peers = [Peer::product(), Peer::product()];
        let times = interleaved(
            15,
            [
                &mut peers[0].plays(length, streams),
                &mut peers[1].plays(10 * length, streams),
            ],
        );
        measure::tenfold(
            &format!("PlayMatch, {length} numbers, {streams} at once"),
            times,
            peers.map(|peer| peer.growth()),
        );
    }
}

/// A server, and one connection to it.
struct Peer {
    server: Server,
    client: Client,
    idle_memory: usize,
    mode: &'static str,
}

impl Peer {
    fn product() -> Self {
        Self::new(
            Server::start(&["--max-row-length=10000000", "--memory-budget=16GiB"]),
            "product",
        )
    }

    fn bare(mode: &'static str) -> Self {
        Self::new(
            Server::spawn(Command::new(std::env::current_exe().unwrap()).args(["--echo", mode])),
            mode,
        )
    }

    fn new(server: Server, mode: &'static str) -> Self {
        Self {
            client: RUNTIME.block_on(client::connect(&server)),
            idle_memory: server.memory(),
            server,
            mode,
        }
    }

    /// The most memory that the server has used beyond what it started with.
    fn growth(&self) -> usize {
        self.server.peak_memory() - self.idle_memory
    }

    /// A contender that makes about `calls` unary calls, `callers` at a time.
    fn predicts(&self, length: usize, callers: usize, calls: usize) -> impl FnMut() -> Duration {
        let nums = rows::shaped("random", length, 1);
        let answer = if self.mode == "product" {
            stack_loop(&nums)
        } else {
            length as i64
        };
        move || {
            let caller = |_| {
                let (mut client, requests) = (
                    self.client.clone(),
                    vec![predict_request(nums.clone()); calls / callers],
                );
                async move {
                    for request in requests {
                        assert_eq!(
                            client.predict(request).await.unwrap().get_ref().margin(),
                            answer
                        );
                    }
                }
            };
            together((0..callers).map(caller).collect()).0 / (calls / callers * callers) as u32
        }
    }

    /// A contender that plays a few turns of each of `streams` matches. Starts are not timed.
    fn plays(&self, length: usize, streams: usize) -> impl FnMut() -> Duration {
        let turns = if streams == 1 { 240 } else { 10 };
        let (mut live, mut turns_left) = (Vec::new(), 0);
        let moves_a_turn = if self.mode == "echo" { 1 } else { 2 };
        move || {
            if turns_left < turns {
                live.clear();
                let start = start_request(rows::shaped("random", length, 1));
                live.extend((0..streams).map(|_| {
                    RUNTIME
                        .block_on(Match::start(&self.client, start.clone()))
                        .unwrap()
                        .0
                }));
                turns_left = length / 2 - 1;
            }
            turns_left -= turns;
            let player = async move |mut stream: Match| {
                let mut rng = fastrand::Rng::new();
                for _ in 0..turns {
                    let side = rows::random_side(&mut rng);
                    let moves = stream.play(side).await.moves;
                    assert_eq!((moves.len(), moves[0].side()), (moves_a_turn, side.into()));
                    assert_eq!(moves[moves_a_turn - 1].points_lost(), 0);
                }
                stream
            };
            let elapsed;
            (elapsed, live) = together(
                live.drain(..)
                    .map(|stream| async move { player(stream).await })
                    .collect(),
            );
            elapsed / (turns * streams) as u32
        }
    }

    /// A contender that sends `rows` rows ahead on one batch.
    fn batches(&self, rows: usize) -> impl FnMut() -> Duration {
        let mut request = pb::PredictBatchRequest::default();
        let answer = stack_loop(
            &request
                .request
                .insert(predict_request(rows::shaped("random", 20, 1)))
                .nums,
        );
        move || {
            let (mut client, requests) = (self.client.clone(), vec![request.clone(); rows]);
            let batch = async move {
                let mut answers = client
                    .predict_batch(tokio_stream::iter(requests))
                    .await
                    .unwrap()
                    .into_inner();
                for _ in 0..rows {
                    let result = answers.message().await.unwrap().unwrap().result;
                    assert!(
                        matches!(result, Some(Outcome::Prediction(it)) if it.margin() == answer)
                    );
                }
            };
            together(vec![batch]).0 / rows as u32
        }
    }
}

/// Runs each future as a task, and returns how long they all took.
fn together<F: Future<Output: Send> + Send + 'static>(
    futures: Vec<F>,
) -> (Duration, Vec<F::Output>) {
    let start = Instant::now();
    let outputs = RUNTIME.block_on(join_all(
        futures.into_iter().map(|future| RUNTIME.spawn(future)),
    ));
    (
        start.elapsed(),
        outputs.into_iter().map(Result::unwrap).collect(),
    )
}
