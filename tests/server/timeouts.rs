//! That each timeout fires, and when. The simulation checks that none fires without cause.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use coinrow::pb::play_match_request::Action;
use coinrow::server::simulated::Simulated;
use coinrow::server::{Settings, Tls};
use coinrow::{Side, pb};
use futures_util::future::join_all;
use serde_json::json;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, DuplexStream, duplex};
use tokio::time::{Instant, sleep, timeout};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;
use tokio_rustls::rustls::client::WantsClientCert;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ClientConfig, ConfigBuilder, RootCertStore};
use tonic::Code;

use crate::embedded;
use crate::support::certificates;
use crate::support::client::{
    Match, connect, match_request, message, move_request, predict_request, start_request,
};
use crate::support::process::{Server, eventually};
use crate::support::raw::{self, Connection};

const IDLE_SECONDS: u64 = 600;

#[tokio::test]
async fn only_accepted_moves_keep_a_match_alive() {
    let server = Server::start(&["--idle-timeout=1s"]);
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
        status
            .message()
            .contains("1s, the server's idle timeout; to resume"),
        "{status}"
    );
    // The older match has outlived the timeout, until it too goes quiet.
    playing.exchange(move_request(Side::Left)).await.unwrap();
    assert_eq!(
        playing.responses.message().await.unwrap_err().code(),
        Code::DeadlineExceeded
    );
    eventually(|| server.metric(r#"matches_ended_total{ending="idle"}"#) == 2).await;
}

/// A server on the test's paused clock, and one socket that is connected to it.
fn embedded(settings: Settings) -> (Arc<Simulated>, DuplexStream) {
    let (server, [socket]) = embedded::start(settings);
    (server, socket)
}

fn start_of_a_match(length: usize) -> Bytes {
    raw::framed(&match_request(Action::Start(start_request(vec![
        1;
        length
    ]))))
}

#[tokio::test(start_paused = true)]
async fn a_stalled_upload_is_ended_long_before_a_quiet_call() {
    let connection = Connection::over(embedded(Settings::default()).1, 1 << 16).await;
    for method in ["Predict", "PlayMatch", "PredictBatch", "Review"] {
        for (body, seconds, words) in [
            (raw::header(1 << 20), 10, "stopped arriving"),
            (Vec::new(), IDLE_SECONDS, "10m, the server's idle timeout"),
        ] {
            let start = Instant::now();
            let call = connection.call(method, body.into()).await;
            let (status, _) = call.read_all().await.unwrap();
            assert_eq!(
                (status.code(), start.elapsed().as_secs()),
                (Code::DeadlineExceeded, seconds)
            );
            assert!(status.message().contains(words), "{status}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_client_that_answers_nothing_for_minutes_keeps_its_match() {
    let (_, socket) = embedded(Settings::default());
    let (mut calls, mut driver) = h2::client::handshake(socket).await.unwrap();
    let head = http::Request::post("http://coinrow/game.v1.GameService/PlayMatch");
    let head = head
        .header("content-type", "application/grpc")
        .body(())
        .unwrap();
    let (response, mut request) = calls.send_request(head, false).unwrap();
    request.send_data(start_of_a_match(2), false).unwrap();
    timeout(Duration::from_secs(1), &mut driver)
        .await
        .unwrap_err();
    // The connection is not polled meanwhile, so it would answer no ping.
    sleep(Duration::from_secs(IDLE_SECONDS - 10)).await;
    tokio::spawn(driver);
    request
        .send_data(raw::framed(&move_request(Side::Left)), false)
        .unwrap();
    assert_eq!(
        raw::Call { request, response }.finish().await.unwrap().0,
        Code::Ok
    );
}

#[tokio::test(start_paused = true)]
async fn calls_that_are_never_read_are_reset() {
    let table: pb::PredictRequest =
        message(json!({"nums": vec![1 << 30; 512], "includeTable": true}));
    let review: pb::ReviewRequest =
        message(json!({"nums": vec![1; 50_000], "moves": vec![1; 50_000]}));
    let empties = raw::header(0).repeat(50_000);
    for window in [0, 1, 1 << 16] {
        let (server, socket) = embedded(Settings::default());
        let connection = Connection::over(socket, window).await;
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
                .call(
                    "PlayMatch",
                    [&start_of_a_match(20)[..], &empties].concat().into(),
                )
                .await,
            connection
                .call("PredictBatch", empties.clone().into())
                .await,
        ];
        sleep(Duration::from_secs(IDLE_SECONDS - 1)).await;
        assert_eq!(server.gauges().live_matches, 1);
        sleep(Duration::from_secs(3)).await;
        assert_eq!(server.gauges().live_matches, 0);
        let endings = join_all(calls.map(raw::Call::finish)).await;
        assert!(
            endings
                .into_iter()
                .all(|ending| ending.is_err_and(|error| error.is_reset()))
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_connection_whose_socket_is_never_read_is_closed() {
    let (server, socket) = embedded(Settings::default());
    let (mut from_server, mut to_server) = tokio::io::split(socket);
    let (ours, mut relay) = duplex(1 << 20);
    let connection = Connection::over(ours, 16 << 20).await;
    let table: pb::PredictRequest =
        message(json!({"nums": vec![1 << 30; 512], "includeTable": true}));
    let _call = connection
        .call("Predict", raw::framed(&table))
        .await
        .half_close();
    tokio::spawn(async move { tokio::io::copy(&mut relay, &mut to_server).await });
    sleep(Duration::from_secs(IDLE_SECONDS - 1)).await;
    assert_eq!(server.gauges().open_connections, 1);
    sleep(Duration::from_secs(5)).await;
    assert_eq!(server.gauges().charged_bytes, 0);
    assert_eq!(seconds_until_closed(&mut from_server).await, 0);
}

#[tokio::test(start_paused = true)]
async fn a_client_that_sends_and_never_reads_is_told_why_its_match_ended() {
    let mut settings = Settings::default();
    settings.memory_budget = 256 << 10;
    let connection = Connection::over(embedded(settings).1, 1 << 10).await;
    let mut call = connection.call("PlayMatch", start_of_a_match(20)).await;
    sleep(Duration::from_secs(1)).await;
    call.request
        .send_data(raw::header(0).repeat(100_000).into(), false)
        .unwrap();
    sleep(Duration::from_secs(1)).await;
    let (status, _) = call.read_all().await.unwrap();
    assert!(
        status.code() == Code::ResourceExhausted && status.message().contains("sending ahead"),
        "{status}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_client_that_ignores_goaway_can_make_calls_for_only_a_moment() {
    let (server, socket) = embedded(Settings::default());
    // The client is given the server's output at first, and then no more of it.
    let (mut from_server, mut to_server) = tokio::io::split(socket);
    let (ours, relay) = duplex(1 << 20);
    let (mut from_client, mut to_client) = tokio::io::split(relay);
    tokio::spawn(async move { tokio::io::copy(&mut from_client, &mut to_server).await });
    let connection = Connection::over(ours, 1 << 16).await;
    let check = connection.call_with(raw::CHECK, &[], raw::header(0).into());
    let _check = check.await.half_close();
    let output = tokio::io::copy(&mut from_server, &mut to_client);
    timeout(Duration::from_secs(1), output).await.unwrap_err();

    sleep(Duration::from_secs(IDLE_SECONDS + 1)).await;
    let _in_time = connection.call("PlayMatch", start_of_a_match(2)).await;
    sleep(Duration::from_secs(30)).await;
    let _too_late = connection.call("PlayMatch", start_of_a_match(2)).await;
    sleep(Duration::from_secs(1)).await;
    assert_eq!(server.gauges().live_matches, 1);
}

async fn seconds_until_closed(socket: &mut (impl AsyncRead + Unpin)) -> u64 {
    let start = Instant::now();
    socket.read_to_end(&mut Vec::new()).await.ok();
    start.elapsed().as_secs()
}

#[tokio::test(start_paused = true)]
async fn the_handshake_timeout_covers_the_whole_preface() {
    let whole = raw::PREFACE.len();
    for (sent, seconds) in [
        (0, 10),
        (1, 10),
        (24, 10),
        (whole - 1, 10),
        (whole, IDLE_SECONDS + 1),
    ] {
        let (_, mut socket) = embedded(Settings::default());
        socket.write_all(&raw::PREFACE[..sent]).await.unwrap();
        assert_eq!(seconds_until_closed(&mut socket).await, seconds);
    }
}

#[tokio::test(start_paused = true)]
async fn the_handshake_timeout_covers_silence_after_tls() {
    let folder = tempfile::tempdir().unwrap();
    certificates::write(folder.path());
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let mut settings = Settings::default();
    settings.tls = Tls::from_pem(&read("server.pem"), &read("server.key"), None).ok();
    let config = trusting(&read("ca.pem")).with_no_client_auth();
    let mut socket = connect_tls(config, embedded(settings).1).await;
    assert_eq!(seconds_until_closed(&mut socket).await, 10);
}

#[tokio::test(start_paused = true)]
async fn a_connection_ends_when_its_certificate_or_its_ca_expires() {
    const DAY: i32 = 24 * 3600;
    for (ca_days, client_days) in [(30, 2), (2, 30)] {
        let folder = tempfile::tempdir().unwrap();
        let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
        // This CA has the same name as the next, and outlasts it.
        certificates::write(folder.path());
        let other_ca = read("ca.pem");
        certificates::write_lasting(folder.path(), [ca_days, 30, client_days].map(|it| it * DAY));
        let client_cas = read("ca.pem") + &other_ca;
        let mut settings = Settings::default();
        settings.idle_timeout = Duration::from_hours(24 * 20);
        let tls = Tls::from_pem(&read("server.pem"), &read("server.key"), Some(&client_cas));
        settings.tls = Some(tls.unwrap());

        let certificate = CertificateDer::from_pem_slice(read("client.pem").as_bytes()).unwrap();
        let key = PrivateKeyDer::from_pem_slice(read("client.key").as_bytes()).unwrap();
        let config = trusting(&read("ca.pem")).with_client_auth_cert(vec![certificate], key);
        let (server, socket) = embedded(settings);
        let connection =
            Connection::over(connect_tls(config.unwrap(), socket).await, 1 << 16).await;
        let predict = async || {
            let request = raw::framed(&predict_request(vec![1]));
            let mut call = connection.call("Predict", request).await;
            call.request.send_data(Bytes::new(), true).unwrap();
            call.read_all().await.unwrap().0.code()
        };
        assert_eq!(predict().await, Code::Ok);
        sleep(Duration::from_hours(47)).await;
        assert_eq!(predict().await, Code::Ok);
        sleep(Duration::from_hours(2)).await;
        assert_eq!(server.gauges().open_connections, 0);
    }
}

#[allow(deprecated, reason = "it uses ring, as the server does")]
fn trusting(ca: &str) -> ConfigBuilder<ClientConfig, WantsClientCert> {
    let mut roots = RootCertStore::empty();
    let ca = CertificateDer::from_pem_slice(ca.as_bytes()).unwrap();
    roots.add(ca).unwrap();
    ClientConfig::builder().with_root_certificates(roots)
}

async fn connect_tls(config: ClientConfig, socket: DuplexStream) -> TlsStream<DuplexStream> {
    let connector = TlsConnector::from(Arc::new(config));
    let connecting = connector.connect("127.0.0.1".try_into().unwrap(), socket);
    connecting.await.unwrap()
}
