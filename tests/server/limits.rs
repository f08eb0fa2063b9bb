//! The memory budget, message sizes and file descriptors.

use std::io::{BufReader, Read, Write};
use std::net::TcpStream;

use bytes::Bytes;
use coinrow::Side;
use coinrow::pb::play_match_request::Action;
use h2::Reason;
use tonic::Code;
use tonic_types::StatusExt;

use crate::support::client::{
    Match, channel, check_health, connect, match_request, predict_request, start_request,
};
use crate::support::process::{PATIENCE, Server, eventually};
use crate::support::raw::{self, Connection};

#[tokio::test]
async fn a_spent_budget_refuses_new_work_while_matches_go_on() {
    let server = Server::start(&["--memory-budget=256KiB"]);
    let mut client = connect(&server).await;
    let mut live = Vec::new();
    let refusal = loop {
        match Match::start(&client, start_request(vec![1; 20])).await {
            Ok((stream, _)) => live.push(stream),
            Err(status) => break status,
        }
    };
    assert_eq!(refusal.code(), Code::ResourceExhausted);
    assert!(
        refusal.message().contains("256.0 KiB") && refusal.get_details_quota_failure().is_some()
    );
    let large = client
        .predict(predict_request(vec![1; 5000]))
        .await
        .unwrap_err();
    assert_eq!(large.code(), Code::ResourceExhausted);
    check_health(channel(&server).await).await.unwrap();

    assert!(live.len() > 20);
    for stream in &mut live {
        while stream.play(Side::Left).await.result.is_none() {}
    }
    eventually(|| server.metric("live_matches") == 0).await;
    assert_eq!(
        client
            .predict(predict_request(vec![1; 5000]))
            .await
            .unwrap()
            .get_ref()
            .margin(),
        0
    );
}

#[tokio::test]
async fn a_message_is_refused_on_its_header_alone() {
    let server = Server::start(&["--memory-budget=1MiB"]);
    let connection = Connection::open(&server).await;
    for method in ["Predict", "PlayMatch", "PredictBatch", "Review"] {
        for (size, code) in [
            (1 << 20, Code::ResourceExhausted),
            (u32::MAX as usize, Code::OutOfRange),
        ] {
            let mut call = connection.call(method, Bytes::new()).await;
            // A header can be split over frames.
            for byte in raw::header(size) {
                call.request.send_data(vec![byte].into(), false).unwrap();
            }
            assert_eq!(call.finish().await.unwrap(), (code, 0), "{method}");
        }
    }
}

#[tokio::test]
async fn messages_ahead_of_a_refused_one_are_answered() {
    let server = Server::start(&[]);
    let start = raw::framed(&match_request(Action::Start(start_request(vec![1; 4]))));
    let body = [start.to_vec(), raw::header(1 << 30)].concat();
    let connection = Connection::open(&server).await;
    let (code, answered) = connection
        .call("PlayMatch", body.into())
        .await
        .finish()
        .await
        .unwrap();
    assert!(code == Code::OutOfRange && answered > 0);
}

#[tokio::test]
async fn packed_zeros_are_counted_and_not_decoded() {
    // The last number is too long for a varint, so decoding would end in a different error.
    let row = [vec![0; 10_999_999], vec![0xff; 12], vec![0]].concat();
    let mut message = vec![0x0a];
    prost::encode_length_delimiter(row.len(), &mut message).unwrap();
    let body = [raw::header(message.len() + row.len()), message, row].concat();
    let server = Server::start(&["--memory-budget=32MiB"]);
    let connection = Connection::open(&server).await;
    let call = connection.call("Predict", body.into()).await;
    let (status, _) = call.half_close().read_all().await.unwrap();
    assert_eq!(
        status.message(),
        "nums: 11000000 numbers are too many; the limit is 1000000"
    );
}

#[tokio::test]
async fn a_cancel_a_half_close_and_a_disconnect_each_abandon_a_match() {
    let server = Server::start(&[]);
    let start = raw::framed(&match_request(Action::Start(start_request(vec![1; 5000]))));
    for way in 1..=3 {
        let connection = Connection::open(&server).await;
        let mut call = connection.call("PlayMatch", start.clone()).await;
        eventually(|| server.metric("live_matches") == 1).await;
        match way {
            1 => call.request.send_reset(Reason::CANCEL),
            2 => call.request.send_data(Bytes::new(), true).unwrap(),
            _ => connection.driver.abort(),
        }
        eventually(|| server.metric("live_matches") == 0).await;
        assert_eq!(
            server.metric(r#"matches_ended_total{ending="abandoned"}"#),
            way
        );
    }
}

/// By default h2 ends a connection, and its matches, after 20 of the one or 1,024 of the other.
#[test]
fn early_cancels_and_late_frames_do_not_cost_the_connection() {
    const CANCEL: &[u8] = &[0, 0, 0, 8];
    let mut sent = raw::PREFACE.to_vec();
    for stream in (5001..9000).step_by(2) {
        sent.extend(raw::headers_frame(stream, "Predict"));
        sent.extend(raw::frame(raw::RESET, 0, stream, CANCEL));
    }
    for stream in (1..5000).step_by(2).chain([4999; 100_000]) {
        sent.extend(raw::frame(raw::DATA, 0, stream, b"late"));
    }
    sent.extend(raw::frame(raw::PING, 0, 0, b"still on"));

    let server = Server::start(&[]);
    let mut socket = TcpStream::connect(&server.address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.write_all(&sent).unwrap();
    let mut received = Vec::new();
    let answers_ping = BufReader::new(socket)
        .bytes()
        .map_while(Result::ok)
        .any(|byte| {
            received.push(byte);
            received.ends_with(b"still on")
        });
    assert!(answers_ping);
}

#[cfg(unix)]
#[tokio::test]
async fn running_out_of_descriptors_neither_spins_nor_kills() {
    let script = r#"ulimit -n 32; exec "$0" serve --listen 127.0.0.1:0"#;
    let server = Server::spawn(std::process::Command::new("sh").args([
        "-c",
        script,
        env!("CARGO_BIN_EXE_coinrow"),
    ]));
    let (mut stream, _) = Match::start(&connect(&server).await, start_request(vec![1, 2]))
        .await
        .unwrap();
    let sockets: Vec<_> = (0..40)
        .map(|_| TcpStream::connect(&server.address).unwrap())
        .collect();
    let failed_accepts = || server.log().matches("cannot accept").count();
    eventually(|| failed_accepts() >= 2).await;
    assert!(stream.play(Side::Left).await.result.is_some());
    // Unused sockets are closed to make room, although their client keeps them open.
    check_health(channel(&server).await).await.unwrap();
    drop(sockets);
    assert!(failed_accepts() < 200);
}

#[cfg(target_os = "linux")]
#[test]
fn the_soft_limit_on_open_files_is_raised() {
    let script = r#"ulimit -S -n 32; exec "$0" serve --listen 127.0.0.1:0"#;
    let mut shell = std::process::Command::new("sh");
    let server = Server::spawn(shell.args(["-c", script, env!("CARGO_BIN_EXE_coinrow")]));
    let limits = std::fs::read_to_string(format!("/proc/{}/limits", server.id())).unwrap();
    let line = limits
        .lines()
        .find_map(|line| line.strip_prefix("Max open files"));
    let soft_and_hard: Vec<&str> = line.unwrap().split_whitespace().collect();
    assert_eq!(soft_and_hard[0], soft_and_hard[1]);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[tokio::test]
async fn memory_is_returned_although_a_few_matches_stay_in_the_midst_of_it() {
    let server = Server::start(&["--memory-budget=128MiB"]);
    let client = connect(&server).await;
    let mut live = Vec::new();
    while let Ok((stream, _)) = Match::start(&client, start_request(vec![1; 300])).await {
        live.push(stream);
    }
    let full = server.memory();
    let _few: Vec<Match> = live.into_iter().step_by(20).collect();
    eventually(|| server.memory() < full / 2).await;
}

#[tokio::test]
async fn the_smallest_budget_serves_a_call() {
    let server = Server::start(&["--memory-budget=16KiB"]);
    let mut client = connect(&server).await;
    let answer = client.predict(predict_request(vec![1, 5])).await.unwrap();
    assert_eq!(answer.get_ref().margin(), 4);
}

#[tokio::test]
async fn a_call_is_said_never_to_fit_only_if_an_idle_server_refuses_it() {
    use tonic_types::StatusExt;
    let [idle, busy] = [(); 2].map(|()| Server::start(&["--memory-budget=512KiB"]));
    let (mut idle_client, mut busy_client) = (connect(&idle).await, connect(&busy).await);
    let other = connect(&busy).await;
    let _live = Match::start(&other, start_request(vec![1; 20]))
        .await
        .unwrap();
    let mut reasons = Vec::new();
    for length in (14_000..20_000).step_by(100) {
        let mut answers = Vec::new();
        for client in [&mut idle_client, &mut busy_client] {
            let refusal = client.predict(predict_request(vec![1; length])).await.err();
            answers.push(refusal.map(|it| it.get_details_error_info().unwrap().reason));
        }
        let is_never = |index: usize| answers[index].as_deref() == Some("NEVER_FITS");
        assert_eq!(is_never(0), answers[0].is_some());
        // A busy server may have no room to decode the row, and so to learn that it never fits.
        assert!(is_never(0) || !is_never(1));
        reasons.push(is_never(0));
    }
    assert!(reasons.is_sorted() && reasons.first() != reasons.last());
}
