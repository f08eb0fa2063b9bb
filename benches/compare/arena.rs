//! Rating a Python program with the arena, beside the Python gRPC example playing the same matches.

use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, thread};

use crate::measure::{self, Target, interleaved, time};
use crate::support::process::{Server, coinrow, status_bytes};

fn arena(mut command: Command, matches: u32) -> Command {
    command.args(["arena", "--bot", "python3 examples/line_bot.py"]);
    command.args(["-n", &matches.to_string()]);
    command
}

pub fn run() {
    let server = Server::start(&[]);
    let mut example = Command::new("python3");
    example.args([
        "examples/python/bot.py",
        "--matches=1000",
        "--server",
        &server.address,
    ]);
    let timed = |command: &mut Command, answer: &str| {
        time(|| {
            let output = command.output().unwrap();
            assert!(
                String::from_utf8_lossy(&output.stdout).contains(answer),
                "{output:?}"
            );
        })
    };
    let times = interleaved(
        7,
        [
            &mut || timed(&mut example, "lost 30001 points"),
            &mut || timed(&mut arena(coinrow(), 1000), "loses 30.00 points a match"),
        ],
    );
    measure::heading(
        "Speed of rating a greedy Python bot",
        ["gRPC example", "arena"],
    );
    measure::speed(
        "1,000 matches, start-up included",
        times,
        Target::AtLeast(20.0),
    );

    if let Some(binary) = env::var_os("BASELINE_BINARY") {
        measure::heading("The same", ["The other build", "coinrow"]);
        for matches in [1000, 50_000] {
            let rate = |command| timed(&mut arena(command, matches), " 0 failed");
            let times = interleaved(
                41,
                [&mut || rate(Command::new(&binary)), &mut || rate(coinrow())],
            );
            measure::speed(&format!("{matches} matches"), times, Target::AtLeast(0.8));
        }
    }

    measure::heading(
        "The arena's peak memory",
        ["10,000 matches", "300,000 matches"],
    );
    measure::memory(
        "A greedy Python bot",
        [10_000, 300_000].map(peak_memory),
        Target::AtMost(1.25),
    );
}

fn peak_memory(matches: u32) -> usize {
    let mut child = arena(coinrow(), matches)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let mut peak = 0;
    while child.try_wait().unwrap().is_none() {
        peak = status_bytes(child.id(), "VmHWM:").max(peak);
        thread::sleep(Duration::from_millis(10));
    }
    assert!(child.wait().unwrap().success());
    peak
}
