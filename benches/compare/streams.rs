//! Streaming calls over loopback, from tonic's client. Times are per row or per round trip.

use std::time::{Duration, Instant};

use coinrow::pb;
use coinrow::pb::predict_batch_response::Result as Outcome;
use futures_util::future::join_all;

use crate::baselines::stack_loop;
use crate::case::MILLION;
use crate::measure::{self, Aim, Sample, Target, interleaved};
use crate::peer::{Peer, RUNTIME};
use crate::support::client::{Match, predict_request, start_request};
use crate::support::rows;

/// How many unary calls are in flight on short rows.
const CALLERS: usize = 64;

pub fn turns() {
    measure::heading("A turn", ["Stock tonic, canned reply", "The contender"]);
    for (streams, length, aim) in [
        (1, 500, Aim::ProcessorTime),
        (1, 100_000, Aim::ProcessorTime),
        (1000, 500, Aim::Speed(1.0)),
        // These hold 4 GB, so each turn starts with its data out of the cache.
        (1000, 100_000, Aim::Speed(0.9)),
    ] {
        let (names, peers) = Peer::contenders("canned");
        let players = peers.iter().map(|peer| peer.plays(length, streams));
        let samples = measure::servers(if streams == 1 { 201 } else { 61 }, players.collect());
        let work = format!("{length} numbers, {streams} at once");
        measure::server_rows(&work, &names, &samples, aim);
    }
}

pub fn batch() {
    let product = Peer::new("coinrow");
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
        let peers = ["coinrow"; 2].map(Peer::new);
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
        let peers = ["coinrow"; 2].map(Peer::new);
        let times = interleaved(
            15,
            [
                &mut peers[0].plays(length, streams),
                &mut peers[1].plays(10 * length, streams),
            ],
        );
        measure::tenfold(
            &format!("PlayMatch, {length} numbers, {streams} at once"),
            times.map(|(time, _)| time),
            peers.map(|peer| peer.growth()),
        );
    }
}

impl Peer {
    /// A contender that makes about `calls` unary calls, `callers` at a time.
    fn predicts(&self, length: usize, callers: usize, calls: usize) -> impl FnMut() -> Duration {
        let nums = rows::shaped("random", length, 1);
        let answer = stack_loop(&nums);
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
    fn plays(&self, length: usize, streams: usize) -> impl FnMut() -> Sample {
        let turns = if streams == 1 { 240 } else { 10 };
        let (mut live, mut turns_left) = (Vec::new(), 0);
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
                    assert_eq!((moves.len(), moves[0].side()), (2, side.into()));
                    assert_eq!(moves[1].points_lost(), 0);
                }
                stream
            };
            let cpu_before = self.cpu_time();
            let elapsed;
            (elapsed, live) = together(
                live.drain(..)
                    .map(|stream| async move { player(stream).await })
                    .collect(),
            );
            let cpu_time = self.cpu_time().saturating_sub(cpu_before);
            let count = (turns * streams) as u32;
            (elapsed / count, cpu_time / count)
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
