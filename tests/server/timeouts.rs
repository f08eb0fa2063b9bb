//! Clients that go quiet, in every way they can.

use std::io::{Read, Write};
use std::net::TcpStream;

use bytes::Bytes;
use coinrow::pb::play_match_request::Action;
use coinrow::{Side, pb};
use serde_json::json;
use tonic::Code;

use crate::support::client::{Match, connect, match_request, message, move_request, start_request};
use crate::support::process::{PATIENCE, Server, eventually};
use crate::support::raw::{self, Connection};

fn impatient() -> Server {
    Server::start(&["--idle-timeout=1s"])
}

#[tokio::test]
async fn only_accepted_moves_keep_a_match_alive() {
    let server = impatient();
    let client = connect(&server).await;
    let start = async || {
        Match::start(&client, start_request(vec![1; 200_000]))
            .await
            .unwrap()
            .0
    };
    let (mut playing, mut rejected) = (start().await, start().await);
    let status = loop {
        assert_eq!(playing.play(Side::Left).await.moves.len(), 2);
        match rejected.exchange(pb::PlayMatchRequest::default()).await {
            Ok(response) => assert!(response.rejection.is_some()),
            Err(status) => break status,
        }
    };
    assert_eq!(status.code(), Code::DeadlineExceeded);
    assert!(
        status.message().contains("1s (--idle-timeout); to resume"),
        "{status}"
    );
    // The older match has outlived the timeout, until it too goes quiet.
    playing.exchange(move_request(Side::Left)).await.unwrap();
    assert_eq!(
        playing.responses.message().await.unwrap_err().code(),
        Code::DeadlineExceeded
    );
    server.becomes_empty().await;
    assert_eq!(server.metric(r#"matches_ended_total{ending="idle"}"#), 2);
}

#[tokio::test]
async fn calls_that_never_start_or_never_finish_a_message_are_ended() {
    let server = impatient();
    let connection = Connection::open(&server).await;
    let mut calls = Vec::new();
    for method in ["Predict", "PlayMatch", "PredictBatch", "Review"] {
        calls.push(connection.call(method, Bytes::new()).await);
        calls.push(connection.call(method, raw::header(1 << 20).into()).await);
    }
    for call in calls {
        assert_eq!(call.finish().await.unwrap(), (Code::DeadlineExceeded, 0));
    }
    server.becomes_empty().await;
}

#[tokio::test]
async fn clients_that_never_read_are_reset() {
    let server = impatient();
    let table: pb::PredictRequest =
        message(json!({"nums": vec![1 << 30; 512], "includeTable": true}));
    let review: pb::ReviewRequest =
        message(json!({"nums": vec![1; 50_000], "moves": vec![1; 50_000]}));
    let start = raw::framed(&match_request(Action::Start(start_request(vec![1; 20]))));
    let empties = raw::header(0).repeat(50_000);
    let mut stalled = Vec::new();
    for window in [0, 1, 1 << 16] {
        let connection = Connection::with_window(&server, window).await;
        let calls = [
            connection
                .call("Predict", raw::framed(&table))
                .await
                .half_close(),
            connection
                .call("Review", raw::framed(&review))
                .await
                .half_close(),
            connection
                .call("PlayMatch", [&start[..], &empties].concat().into())
                .await,
            connection
                .call("PredictBatch", empties.clone().into())
                .await,
        ];
        stalled.push((connection, calls));
    }
    for method in ["Predict", "Review", "PlayMatch", "PredictBatch"] {
        eventually(|| {
            server.metric(&format!(
                r#"calls_total{{method="{method}",status="CANCELLED"}}"#
            )) == 3
        })
        .await;
    }
    server.becomes_empty().await;
    for (_connection, calls) in stalled {
        for call in calls {
            assert!(call.finish().await.is_err());
        }
    }
}

#[test]
fn sockets_that_never_make_a_call_are_closed() {
    let server = impatient();
    let sockets = [0, 3, raw::PREFACE.len()].map(|sent| {
        let mut socket = TcpStream::connect(&server.address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.write_all(&raw::PREFACE[..sent]).unwrap();
        socket
    });
    for mut socket in sockets {
        assert!(socket.read_to_end(&mut Vec::new()).is_ok());
    }
}
