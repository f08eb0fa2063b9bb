//! Rating a Python program with the arena, beside the Python gRPC example playing the same matches.

use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::OwnedFd;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::runtime;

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

    measure::heading("The same", ["A bare loop", "arena"]);
    for matches in [1000, 20_000] {
        let rate = |command| timed(&mut arena(command, matches), " 0 failed");
        for (name, spin) in [
            ("blocks", Duration::ZERO),
            ("spins", Duration::from_micros(100)),
        ] {
            let times = interleaved(
                5,
                [&mut || bare_loop(matches, spin), &mut || rate(coinrow())],
            );
            measure::speed(
                &format!("{matches} matches, against a loop that {name}"),
                times,
                Target::None,
            );
        }
    }
    if let Some(binary) = env::var_os("BASELINE_BINARY") {
        measure::heading("The same", ["The other build", "coinrow"]);
        for (matches, rounds) in [(1000, 21), (50_000, 5)] {
            let rate = |command| timed(&mut arena(command, matches), " 0 failed");
            let times = interleaved(
                rounds,
                [&mut || rate(Command::new(&binary)), &mut || rate(coinrow())],
            );
            measure::speed(&format!("{matches} matches"), times, Target::AtLeast(1.0));
        }
    }

    measure::heading(
        "The arena's peak memory",
        ["10,000 matches", "300,000 matches"],
    );
    measure::memory(
        "A greedy Python bot",
        [10_000, 300_000].map(peak_memory),
        Target::AtMost(1.1),
    );
}

/// Asks the bot as many questions as `matches` have, of the same lengths, and does nothing else. Each
/// read is retried for `spin` before it blocks.
fn bare_loop(matches: u32, spin: Duration) -> Duration {
    let row = |length: usize| "57 ".repeat(length - 1) + "8\n";
    let pair: Vec<String> = (2..=20).map(row).collect();
    let runtime = runtime::Builder::new_current_thread()
        .enable_io()
        .build()
        .unwrap();
    time(|| {
        let mut bot = Command::new("python3");
        bot.arg("examples/line_bot.py")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        let mut bot = bot.spawn().unwrap();
        let mut input = bot.stdin.take().unwrap();
        let output = OwnedFd::from(bot.stdout.take().unwrap());
        let mut raw_output = File::from(output.try_clone().unwrap());
        runtime.block_on(async {
            // This also makes the pipe non-blocking.
            let mut output = pipe::Receiver::from_owned_fd(output).unwrap();
            let mut answer = [0; 16];
            for question in pair.iter().cycle().take(pair.len() * matches as usize / 2) {
                input.write_all(question.as_bytes()).unwrap();
                let (start, mut count) = (Instant::now(), 0);
                while count == 0 && start.elapsed() < spin {
                    thread::yield_now();
                    count = raw_output.read(&mut answer).unwrap_or(0);
                }
                while !answer[..count].ends_with(b"\n") {
                    count += output.read(&mut answer[count..]).await.unwrap();
                }
                assert_eq!(&answer[..count], b"left\n");
            }
        });
        drop(input);
        bot.wait().unwrap();
    })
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
