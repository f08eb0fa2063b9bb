//! Predict under h2load, a client that is cheap enough not to hide the server's own cost.

use std::io::Write;
use std::process::Command;
use std::time::Duration;

use prost::Message;

use crate::baselines::stack_loop;
use crate::case::MILLION;
use crate::measure::{self, Aim, Sample, Target, interleaved};
use crate::peer::{Peer, RUNTIME};
use crate::support::client::predict_request;
use crate::support::process::Server;
use crate::support::{raw, rows};

/// A name, the connections, the calls in flight on each, and the calls in one round.
type Shape = (&'static str, usize, usize, usize);

const SHAPES: [(Shape, Aim); 3] = [
    (("1 in flight", 1, 1, 3000), Aim::ProcessorTime),
    (("64 in flight", 1, 64, 15_000), Aim::Speed(1.2)),
    (("8 connections of 16", 8, 16, 15_000), Aim::Speed(1.4)),
];

const TOKEN: &str = "token-00000";

pub fn run() {
    let columns = ["Stock tonic's echo", "The contender"];
    measure::heading("Predict on 20 numbers", columns);
    let contenders = Peer::contenders("echo");
    for (shape, aim) in SHAPES {
        compare(&contenders, 20, shape, aim);
    }

    let columns = ["Stock tonic, decoding only", "The contender"];
    measure::heading("Predict on 1,000,000 numbers", columns);
    let shape = ("1 in flight", 1, 1, 10);
    compare(&Peer::contenders("decode"), MILLION, shape, Aim::Speed(1.0));
}

/// Predict on servers that know one named token, and ten thousand. The call has the last of them.
pub fn tokens() {
    let peers = [1, 10_000].map(|count| {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        for number in 1..count {
            writeln!(file, "bot-{number} token-{number:05}").unwrap();
        }
        writeln!(file, "last {TOKEN}").unwrap();
        let flags = ["--clients-file", file.path().to_str().unwrap()];
        Peer::of(Server::start(&flags), "coinrow")
    });
    let (shape, _) = SHAPES[1];
    let [one, many] = &mut peers
        .each_ref()
        .map(|peer| h2load(peer, 20, shape, Some(TOKEN)));
    let cpu_times = interleaved(11, [one, many]).map(|(_, cpu_time)| cpu_time);
    measure::heading("Named tokens", ["One", "10,000"]);
    measure::cost("Predict on 20 numbers: CPU", cpu_times, Target::AtMost(1.1));
}

fn compare((names, peers): &(Vec<&str>, Vec<Peer>), length: usize, shape: Shape, aim: Aim) {
    let callers = peers.iter().map(|peer| h2load(peer, length, shape, None));
    let samples = measure::servers(21, callers.collect());
    measure::server_rows(shape.0, names, &samples, aim);
}

fn h2load(
    peer: &Peer,
    length: usize,
    (_, connections, in_flight, calls): Shape,
    token: Option<&str>,
) -> impl FnMut() -> Sample {
    let request = predict_request(rows::shaped("random", length, 1));
    let expected = if peer.mode == "coinrow" {
        stack_loop(&request.nums)
    } else {
        length as i64
    };
    let mut body = tempfile::NamedTempFile::new().unwrap();
    body.write_all(&raw::framed(&request)).unwrap();
    let header = token.map(|token| format!("Bearer {token}"));
    let mut request = tonic::Request::new(request);
    if let Some(header) = &header {
        let metadata = request.metadata_mut();
        metadata.insert("authorization", header.parse().unwrap());
    }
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
        command.args(header.iter().map(|it| format!("-Hauthorization: {it}")));
        let before = peer.cpu_time();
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
        let cpu = peer.cpu_time().saturating_sub(before) / calls as u32;
        (
            Duration::from_secs_f64(1.0 / rate.parse::<f64>().unwrap()),
            cpu,
        )
    }
}
