//! Setting up and playing long matches, without a transport.

use std::time::{Duration, Instant};

use crate::baselines::stack_loop;
use crate::case::{Case, MILLION, play_out, start};
use crate::measure::{self, Target, interleaved, time};
use crate::memory;
use crate::peer::{Peer, RUNTIME};
use crate::support::client::predict_request;
use crate::support::rows::SHAPES;

pub fn run() {
    measure::heading(
        "Time to set up a match on 1,000,000 numbers",
        ["Stack loop", "coinrow"],
    );
    for shape in SHAPES {
        let case = Case::shaped(shape, MILLION);
        let times = interleaved(
            15,
            [&mut || case.baseline(stack_loop), &mut || case.set_up()],
        );
        measure::cost(shape, times, Target::AtMost(15.0));
    }

    measure::heading(
        "Time for a move, over whole matches",
        ["10,000", "1,000,000"],
    );
    for shape in SHAPES {
        let [short, long] = [10_000, MILLION].map(|length| Case::shaped(shape, length));
        measure::cost(
            shape,
            interleaved(7, [&mut || per_move(&short), &mut || per_move(&long)]),
            Target::AtMost(3.0),
        );
    }

    measure::heading(
        "A match's set-up time and peak memory at ten times the size",
        ["1,000,000", "10,000,000"],
    );
    for shape in SHAPES {
        let [small, large] = [MILLION, 10 * MILLION].map(|length| Case::shaped(shape, length));
        let times = interleaved(5, [&mut || small.set_up(), &mut || large.set_up()]);
        let bytes = [MILLION, 10 * MILLION].map(|length| memory::of("match", shape, length));
        assert!(
            bytes[0] <= 100 * MILLION,
            "{shape} takes over 100 bytes a number"
        );
        measure::tenfold(shape, times, bytes);
    }
}

/// The slowest turn of a match, which is a move and its reply, beside a Predict call on that row.
pub fn slowest() {
    measure::heading(
        "The slowest turn on 1,000,000 numbers",
        ["A Predict call", "Slowest turn"],
    );
    let peer = Peer::new("coinrow");
    for shape in SHAPES {
        let case = Case::shaped(shape, MILLION);
        let mut predict = || {
            let (mut client, request) = (
                peer.client.clone(),
                predict_request(case.position.remaining().to_vec()),
            );
            time(|| {
                assert_eq!(
                    RUNTIME
                        .block_on(client.predict(request))
                        .unwrap()
                        .get_ref()
                        .margin(),
                    case.answer
                )
            })
        };
        measure::cost(
            shape,
            interleaved(7, [&mut predict, &mut || slowest_turn(&case)]),
            Target::AtMost(0.5),
        );
    }
}

fn slowest_turn(case: &Case) -> Duration {
    let mut session = start(case.position.row());
    let (mut slowest, mut last) = (Duration::ZERO, Instant::now());
    play_out(&mut session, || {
        let now = Instant::now();
        (slowest, last) = (slowest.max(now - last), now);
    });
    slowest
}

fn per_move(case: &Case) -> Duration {
    let mut session = start(case.position.row());
    let total = time(|| play_out(&mut session, || {}));
    let summary = session.summary();
    let lost = summary.accuracy.first.points_lost;
    assert_eq!(
        summary.scores.first - summary.scores.second,
        case.answer - 2 * lost
    );
    total / session.position().ply()
}
