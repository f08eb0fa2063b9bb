//! The whole server among careless clients, in one thread, on paused time and in-memory links.
//!
//! Each seed draws a [`scenario`], and every run checks the server's four promises:
//!
//! 1. A polite bystander is always answered, without any timeout having to pass first.
//! 2. Every answer is right, and a client that keeps reading gets all of its answers.
//! 3. The server allocates no more than it has charged, and charges no more than its budget.
//! 4. Once the clients have gone, it holds nothing.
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
const TELLING_SEEDS: [u64; 4] = [241, 1007, 8232, 16756];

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
        return USUAL_SEEDS.chain(TELLING_SEEDS).collect();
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
