//! Clients that go quiet, in every way they can. The long timeouts are tested on paused time.

use std::time::Duration;

use bytes::Bytes;
use coinrow::pb::play_match_request::Action;
use coinrow::server::{Settings, Tls};
use coinrow::{Side, pb};
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{self, timeout};
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::pki_types::CertificateDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};
use tonic::Code;

use crate::support::certificates;
use crate::support::client::{Match, connect, match_request, message, move_request, start_request};
use crate::support::process::{Server, eventually};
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

/// A server with the default settings in this process, where the test can move its clock.
async fn embedded(tls: Option<Tls>) -> String {
    let mut settings = Settings::default();
    settings.listen.set_port(0);
    settings.tls = tls;
    let server = coinrow::server::Server::bind(settings).await.unwrap();
    let address = server.address().to_string();
    tokio::spawn(server.run(std::future::pending()));
    address
}

/// Lets the sockets settle, and moves the clock on by `seconds` without waiting for them.
async fn skip(seconds: u64) {
    time::sleep(Duration::from_millis(50)).await;
    time::pause();
    time::sleep(Duration::from_secs(seconds)).await;
    time::resume();
    time::sleep(Duration::from_millis(50)).await;
}

#[tokio::test]
async fn a_stalled_upload_is_ended_long_before_a_quiet_call() {
    let connection = Connection::to(&embedded(None).await, 1 << 16).await;
    let (mut quiet, mut stalled) = (Vec::new(), Vec::new());
    for method in ["Predict", "PlayMatch", "PredictBatch", "Review"] {
        quiet.push(tokio::spawn(
            connection.call(method, Bytes::new()).await.read_all(),
        ));
        let upload = connection.call(method, raw::header(1 << 20).into()).await;
        stalled.push(tokio::spawn(upload.read_all()));
    }
    for (calls, before, after, words) in [
        (stalled, 8, 3, "stopped arriving"),
        (quiet, 580, 20, "10m (--idle-timeout)"),
    ] {
        skip(before).await;
        assert!(calls.iter().all(|call| !call.is_finished()));
        skip(after).await;
        for call in calls {
            let (status, _) = timeout(Duration::from_secs(5), call)
                .await
                .unwrap()
                .unwrap()
                .unwrap();
            assert!(status.code() == Code::DeadlineExceeded && status.message().contains(words));
        }
    }
}

#[tokio::test]
async fn a_client_that_answers_nothing_for_minutes_keeps_its_match() {
    let address = embedded(None).await;
    let socket = TcpStream::connect(address).await.unwrap();
    let (mut calls, mut driver) = h2::client::handshake(socket).await.unwrap();
    let head = http::Request::post("http://coinrow/game.v1.GameService/PlayMatch");
    let head = head
        .header("content-type", "application/grpc")
        .body(())
        .unwrap();
    let (response, mut request) = calls.send_request(head, false).unwrap();
    let start = match_request(Action::Start(start_request(vec![1, 2])));
    request.send_data(raw::framed(&start), false).unwrap();
    // The connection is not polled while the clock moves, so it would answer no ping.
    timeout(Duration::from_millis(100), &mut driver)
        .await
        .unwrap_err();
    skip(590).await;
    tokio::spawn(driver);
    request
        .send_data(raw::framed(&move_request(Side::Left)), false)
        .unwrap();
    assert_eq!(
        raw::Call { request, response }.finish().await.unwrap().0,
        Code::Ok
    );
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
                r#"calls_total{{method="{method}",status="DEADLINE_EXCEEDED"}}"#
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

/// Whether the server has closed a socket, once all that it sent has been read.
async fn is_closed(socket: &mut (impl AsyncRead + Unpin)) -> bool {
    timeout(
        Duration::from_millis(200),
        socket.read_to_end(&mut Vec::new()),
    )
    .await
    .is_ok()
}

#[tokio::test]
async fn the_handshake_timeout_covers_the_whole_preface() {
    let address = embedded(None).await;
    let mut sockets = Vec::new();
    for sent in [0, 1, 24, raw::PREFACE.len() - 1, raw::PREFACE.len()] {
        let mut socket = TcpStream::connect(&address).await.unwrap();
        socket.write_all(&raw::PREFACE[..sent]).await.unwrap();
        sockets.push(socket);
    }
    let mut complete = sockets.pop().unwrap();
    skip(11).await;
    for socket in &mut sockets {
        assert!(is_closed(socket).await);
    }
    assert!(!is_closed(&mut complete).await);
    skip(700).await;
    assert!(is_closed(&mut complete).await);
}

#[tokio::test]
#[allow(deprecated, reason = "it uses ring, as the server does")]
async fn the_handshake_timeout_covers_silence_after_tls() {
    let folder = tempfile::tempdir().unwrap();
    certificates::write(folder.path());
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let address =
        embedded(Tls::from_pem(&read("server.pem"), &read("server.key"), None).ok()).await;
    let mut roots = RootCertStore::empty();
    roots
        .add(CertificateDer::from_pem_slice(read("ca.pem").as_bytes()).unwrap())
        .unwrap();
    let config = ClientConfig::builder()
        .with_root_certificates(roots)
        .with_no_client_auth();
    let socket = TcpStream::connect(address).await.unwrap();
    let connector = TlsConnector::from(std::sync::Arc::new(config));
    let mut socket = connector
        .connect("127.0.0.1".try_into().unwrap(), socket)
        .await
        .unwrap();
    assert!(!is_closed(&mut socket).await);
    skip(11).await;
    assert!(is_closed(&mut socket).await);
}
