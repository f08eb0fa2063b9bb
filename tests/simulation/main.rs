//! The whole server among careless clients, in one thread, on paused time and in-memory links.
//!
//! Each seed draws a [`scenario`]. Every answer must be right, and the five promises must hold:
//!
//! 1. A polite client is served, or refused at once if others have live work ([`bystander`]).
//! 2. Health answers in any overload ([`bystander`], and each busy [`connection`]).
//! 3. No answer is lost at a graceful shutdown ([`caller`]).
//! 4. Memory stays within 1.5 times the budget plus 32 MiB ([`meter`]), and is freed ([`world`]).
//! 5. A match that has started is never refused at a move ([`caller`]).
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
