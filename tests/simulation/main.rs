//! The whole server among careless clients, in one thread, on paused time and in-memory links.
//!
//! Each seed draws a [`scenario`]. Every answer must be right, and the five promises must hold:
//!
//! 1. A polite [`bystander`] is answered within 4 s, plus the time of one job for each other
//!    connection. It may be refused only while others have live work, and never if there are at most
//!    ten of them and 16 MiB of budget.
//! 2. A health check on a new connection is answered within 1 s ([`bystander`]). Each busy
//!    [`connection`] checks health too.
//! 3. Every call that was made before a shutdown gets all its answers, if it ends within the grace
//!    period ([`caller`]).
//! 4. The bytes allocated stay within 1.5 times the budget plus 32 MiB, and within about twice the
//!    bytes charged ([`meter`]). Once the clients have gone, nothing is charged ([`world`]).
//! 5. A match that has started gets an answer to every move, unless it also floods the server with
//!    rejected moves ([`caller`]).
//!
//! `Caller::is_excused` has every reason for which a call may end without all of its answers.
//!
//! `SEEDS=7` replays one seed, and `SEEDS=0..20000` runs a range, best with `--release`.

mod bystander;
mod caller;
mod connection;
mod link;
mod meter;
mod scenario;
mod script;
#[path = "../support/mod.rs"]
mod support;
mod world;

use std::ops::Range;
use std::{env, panic};

use scenario::Scenario;

const USUAL_SEEDS: Range<u64> = 0..200;

/// Later seeds that have each found a fault.
const REGRESSION_SEEDS: [u64; 13] = [
    241, 1007, 1320, 2422, 3413, 4903, 8232, 12716, 13956, 16528, 16756, 19728, 901_148,
];

/// This must be the only test here, because the allocator counts for the whole process.
#[test]
fn the_promises_hold_in_every_scenario() {
    for seed in seeds() {
        let scenario = Scenario::draw(seed);
        if panic::catch_unwind(|| world::run(&scenario)).is_err() {
            panic!("{scenario:#?}\nTo replay it: SEEDS={seed} cargo test --test simulation");
        }
    }
}

fn seeds() -> Vec<u64> {
    let Ok(text) = env::var("SEEDS") else {
        return USUAL_SEEDS.chain(REGRESSION_SEEDS).collect();
    };
    let number = |text: &str| {
        text.parse()
            .expect("SEEDS is a number, or a range such as 0..9")
    };
    match text.split_once("..") {
        Some((start, end)) => (number(start)..number(end)).collect(),
        None => vec![number(&text)],
    }
}
