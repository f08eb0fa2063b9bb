//! Timing contenders in turn, and printing how they compare.

use std::fmt::Display;
use std::time::{Duration, Instant};

pub fn time(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Runs each contender once a round, after a round to warm up, and returns their median times.
/// The order rotates, so that noise and caches favour none.
pub fn interleaved<T: Copy + Ord, const N: usize>(
    rounds: usize,
    contenders: [&mut dyn FnMut() -> T; N],
) -> [T; N] {
    let mut samples = [const { Vec::new() }; N];
    for round in 0..=rounds {
        for turn in (0..N).map(|turn| (turn + round) % N) {
            samples[turn].push(contenders[turn]());
        }
    }
    samples.map(|mut times| {
        times[1..].sort();
        times[1 + rounds / 2]
    })
}

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
}

impl Target {
    /// As fast as the baseline, allowing for the tenth by which ratios move between runs.
    pub const LEVEL: Self = Self::AtLeast(0.9);
}

pub fn heading(title: &str, columns: [&str; 2]) {
    println!(
        "\n{title}\n\n| Work | {} | {} | Ratio | Target |\n|---|--:|--:|--:|---|",
        columns[0], columns[1]
    );
}

pub fn row(work: &str, values: [impl Display; 2], ratio: f64, target: Target) {
    let (bound, is_met) = match target {
        Target::AtLeast(bound) => (format!("≥ {bound}"), ratio >= bound),
        Target::AtMost(bound) => (format!("≤ {bound}"), ratio <= bound),
        Target::None => (String::new(), true),
    };
    let verdict = if is_met { "" } else { " **missed**" };
    println!(
        "| {work} | {} | {} | {ratio:.2} | {bound}{verdict} |",
        values[0], values[1]
    );
}

/// A row whose ratio is how many times as fast the second contender is.
pub fn speed(work: &str, times: [Duration; 2], target: Target) {
    row(
        work,
        times.map(show),
        times[0].div_duration_f64(times[1]),
        target,
    );
}

/// A row whose ratio is how many times as long the second contender takes.
pub fn cost(work: &str, times: [Duration; 2], target: Target) {
    row(
        work,
        times.map(show),
        times[1].div_duration_f64(times[0]),
        target,
    );
}

/// The two rows that say how work scales to ten times the size.
///
/// Linear work takes somewhat over ten times as long, since the larger job outgrows the cache and
/// its memory is faulted in afresh. Work that grew as n^1.5 would take 32 times as long.
pub fn tenfold(work: &str, times: [Duration; 2], bytes: [usize; 2]) {
    cost(&format!("{work}: time"), times, Target::AtMost(20.0));
    memory(&format!("{work}: memory"), bytes, Target::AtMost(11.0));
}

/// A row whose ratio is how many times as much memory the second contender takes.
pub fn memory(work: &str, bytes: [usize; 2], target: Target) {
    let sizes = bytes.map(|bytes| bytesize::ByteSize(bytes as u64));
    row(work, sizes, bytes[1] as f64 / bytes[0] as f64, target);
}

fn show(time: Duration) -> String {
    format!("{time:.1?}")
}
