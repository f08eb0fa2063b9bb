//! Setting up and playing long matches, without a transport.

use std::time::Duration;

use coinrow::{Row, Session, Setup};

use crate::baselines::stack_loop;
use crate::engine::Case;
use crate::measure::{self, Target, interleaved, time};
use crate::memory;
use crate::support::rows::{self, SHAPES};

const MILLION: usize = 1_000_000;

pub fn run() {
    measure::heading(
        "Time to set up a match on 1,000,000 numbers",
        ["Stack loop", "coinrow"],
    );
    for shape in SHAPES {
        let case = Case::shaped(shape, MILLION);
        let times = interleaved(
            15,
            [&mut || case.baseline(stack_loop), &mut || set_up(&case)],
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
        let times = interleaved(5, [&mut || set_up(&small), &mut || set_up(&large)]);
        let bytes = [MILLION, 10 * MILLION].map(|length| memory::of("match", shape, length));
        assert!(
            bytes[0] <= 100 * MILLION,
            "{shape} takes over 100 bytes a number"
        );
        measure::tenfold(shape, times, bytes);
    }
}

pub fn start(row: &Row) -> Session {
    Session::start(Setup::new(row.clone())).unwrap().0
}

/// Plays random moves against the engine to the end, and returns the points that they lost.
pub fn play_out(session: &mut Session) -> i64 {
    let mut rng = fastrand::Rng::with_seed(1);
    while session.play(rows::random_side(&mut rng), None).is_ok() {}
    session.summary().accuracy.first.points_lost
}

pub fn set_up(case: &Case) -> Duration {
    time(|| {
        let advice = start(case.position.row()).advice().unwrap();
        assert_eq!(advice.values[advice.best_move].margin, case.answer);
    })
}

fn per_move(case: &Case) -> Duration {
    let (mut session, mut lost) = (start(case.position.row()), 0);
    let total = time(|| lost = play_out(&mut session));
    let scores = session.summary().scores;
    assert_eq!(scores.first - scores.second, case.answer - 2 * lost);
    total / session.position().ply()
}
