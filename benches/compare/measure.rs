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
    mut contenders: [&mut dyn FnMut() -> T; N],
) -> [T; N] {
    let mut samples = take_turns(rounds, &mut contenders).into_iter();
    [(); N].map(|()| median(samples.next().unwrap()))
}

/// Each contender's samples, without those of the round that warms up.
fn take_turns<T>(rounds: usize, contenders: &mut [impl FnMut() -> T]) -> Vec<Vec<T>> {
    let count = contenders.len();
    let mut samples: Vec<Vec<T>> = contenders.iter().map(|_| Vec::new()).collect();
    for round in 0..=rounds {
        for turn in (0..count).map(|turn| (turn + round) % count) {
            let sample = contenders[turn]();
            samples[turn].extend((round > 0).then_some(sample));
        }
    }
    samples
}

fn median<T: Copy + Ord>(mut samples: Vec<T>) -> T {
    samples.sort();
    samples[samples.len() / 2]
}

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    None,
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

/// The time that a call or a turn takes, and the server's processor time for it.
pub type Sample = (Duration, Duration);

/// What a server aims for, against stock tonic.
#[derive(Clone, Copy)]
pub enum Aim {
    /// To be this many times as fast.
    Speed(f64),
    /// To take no more processor time. One call at a time mostly waits for idle cores to wake.
    ProcessorTime,
}

/// Runs servers in turn as [`interleaved`] does, with a median for each part of a sample.
pub fn servers(rounds: usize, mut contenders: Vec<impl FnMut() -> Sample>) -> Vec<Sample> {
    let samples = take_turns(rounds, &mut contenders);
    let medians = |samples: Vec<Sample>| {
        let (times, cpu_times) = samples.into_iter().unzip();
        (median(times), median(cpu_times))
    };
    samples.into_iter().map(medians).collect()
}

/// The rows for some servers, each with its name. The first is the baseline, and the last has `aim`.
pub fn server_rows(work: &str, names: &[&str], samples: &[Sample], aim: Aim) {
    let (time, cpu_time) = samples[0];
    for (index, name) in names.iter().enumerate().skip(1) {
        let [speed_target, cpu_target] = match aim {
            _ if index + 1 < names.len() => [Target::None; 2],
            Aim::Speed(ratio) => [Target::AtLeast(ratio), Target::None],
            Aim::ProcessorTime => [Target::None, Target::AtMost(1.0)],
        };
        let work = format!("{work}, {name}");
        let (own_time, own_cpu_time) = samples[index];
        speed(&format!("{work}: speed"), [time, own_time], speed_target);
        cost(
            &format!("{work}: CPU"),
            [cpu_time, own_cpu_time],
            cpu_target,
        );
    }
}

/// The two rows that say how work scales to ten times the size.
pub fn tenfold(work: &str, times: [Duration; 2], bytes: [usize; 2]) {
    cost(&format!("{work}: time"), times, Target::AtMost(13.0));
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
