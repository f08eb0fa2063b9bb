//! Predict under h2load, a client that is cheap enough not to hide the server's own cost.

use std::io::Write;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use prost::Message;

use crate::baselines::stack_loop;
use crate::case::MILLION;
use crate::measure::{self, Target, interleaved};
use crate::peer::{Peer, RUNTIME};
use crate::support::client::predict_request;
use crate::support::process::Server;
use crate::support::{raw, rows};

/// A name, the connections, the calls in flight on each, and the calls in one round.
type Shape = (&'static str, usize, usize, usize);

const SHAPES: [Shape; 3] = [
    ("1 in flight", 1, 1, 3000),
    ("64 in flight", 1, 64, 15_000),
    ("8 connections of 16", 8, 16, 15_000),
];

/// The time that a call takes, and the server's processor time for it.
type Sample = (Duration, Duration);

pub fn run() {
    let [stock, floor, product] = ["echo", "floor", "coinrow"].map(Peer::new);
    compare(
        "Predict on 20 numbers",
        "Stock tonic's echo",
        [&stock, &product],
        Target::LEVEL,
    );
    compare(
        "The same",
        "An echo on our transport",
        [&floor, &product],
        Target::None,
    );
    // To compare with another build, such as the last release, name its binary in this variable.
    if let Some(binary) = env::var_os("BASELINE_BINARY") {
        let other = Server::spawn(Command::new(binary).args(["serve", "--listen=127.0.0.1:0"]));
        compare(
            "The same",
            "The other build",
            [&Peer::of(other, "coinrow"), &product],
            Target::LEVEL,
        );
    }

    measure::heading(
        "Predict on 1,000,000 numbers",
        ["Stock tonic, decoding only", "coinrow"],
    );
    row(
        [&Peer::new("decode"), &product],
        MILLION,
        ("1 in flight", 1, 1, 10),
        Target::LEVEL,
    );
}

fn compare(title: &str, baseline: &str, peers: [&Peer; 2], target: Target) {
    measure::heading(title, [baseline, "coinrow"]);
    for shape in SHAPES {
        row(peers, 20, shape, target);
    }
}

fn row(peers: [&Peer; 2], length: usize, shape: Shape, target: Target) {
    let [baseline, product] = &mut peers.map(|peer| h2load(peer, length, shape));
    let samples = interleaved(21, [baseline, product]);
    let cells = samples
        .map(|(time, cpu)| format!("{:.0} a second, {cpu:.1?} CPU", 1.0 / time.as_secs_f64()));
    measure::row(
        shape.0,
        cells,
        samples[0].0.div_duration_f64(samples[1].0),
        target,
    );
}

fn h2load(
    peer: &Peer,
    length: usize,
    (_, connections, in_flight, calls): Shape,
) -> impl FnMut() -> Sample {
    let request = predict_request(rows::shaped("random", length, 1));
    let expected = if peer.mode == "coinrow" {
        stack_loop(&request.nums)
    } else {
        length as i64
    };
    let mut body = tempfile::NamedTempFile::new().unwrap();
    body.write_all(&raw::framed(&request)).unwrap();
    // h2load cannot decode answers. So one is checked here, and the rest must have its size.
    let answer = RUNTIME
        .block_on(peer.client.clone().predict(request))
        .unwrap()
        .into_inner();
    assert_eq!(answer.margin(), expected);
    let bytes = format!("({}) data", calls * (5 + answer.encoded_len()));
    move || {
        let mut command = Command::new("h2load");
        command.args([
            format!("-n{calls}"),
            format!("-c{connections}"),
            format!("-m{in_flight}"),
        ]);
        command
            .args([
                "-H",
                "content-type: application/grpc",
                "-H",
                "te: trailers",
                "-d",
            ])
            .arg(body.path());
        let before = cpu_time(&peer.server);
        let output = command
            .arg(peer.server.url() + &raw::game("Predict"))
            .output();
        let report =
            String::from_utf8(output.expect("h2load, from nghttp2, is needed").stdout).unwrap();
        assert!(report.contains(&bytes), "{report}");
        let rate = report
            .split(" req/s")
            .next()
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap();
        let cpu = cpu_time(&peer.server).saturating_sub(before) / calls as u32;
        (
            Duration::from_secs_f64(1.0 / rate.parse::<f64>().unwrap()),
            cpu,
        )
    }
}

/// How long the server's threads have run for.
fn cpu_time(server: &Server) -> Duration {
    let threads = fs::read_dir(format!("/proc/{}/task", server.id())).unwrap();
    let stats =
        threads.filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("schedstat")).ok());
    stats
        .map(|stat| Duration::from_nanos(stat.split(' ').next().unwrap().parse().unwrap()))
        .sum()
}
