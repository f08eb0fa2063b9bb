//! Starting and stopping.

use coinrow::Side;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::client::{Batch, Match, channel, connect, predict_request, start_request};
use crate::support::process::{Server, eventually, serve};
use crate::support::raw::{self, Connection};

#[cfg(unix)]
#[tokio::test]
async fn matches_may_finish_while_the_port_is_closed() {
    for signal in ["TERM", "INT"] {
        let mut server = Server::start(&["--shutdown-grace=1h"]);
        let (mut stream, _) = Match::start(&connect(&server).await, start_request(vec![1, 2]))
            .await
            .unwrap();
        let game = HealthCheckRequest {
            service: "game.v1.GameService".into(),
        };
        let mut watch = HealthClient::new(channel(&server).await)
            .watch(game)
            .await
            .unwrap()
            .into_inner();
        assert_eq!(
            watch.message().await.unwrap().unwrap().status(),
            ServingStatus::Serving
        );

        server.signal(signal);
        assert_eq!(
            watch.message().await.unwrap().unwrap().status(),
            ServingStatus::NotServing
        );
        assert!(std::net::TcpStream::connect(&server.address).is_err());
        assert_eq!(server.metric("live_matches"), 1);

        assert!(stream.play(Side::Left).await.result.is_some());
        assert_eq!(stream.responses.message().await.unwrap(), None);
        assert!(server.exit().await.success());
    }
}

#[cfg(unix)]
#[tokio::test]
async fn nothing_outlasts_the_grace_period() {
    let mut server = Server::start(&["--shutdown-grace=200ms"]);
    let client = connect(&server).await;
    let (mut stream, _) = Match::start(&client, start_request(vec![1, 2]))
        .await
        .unwrap();
    let mut batch = Batch::open(&client).await.unwrap();
    let _silent = std::net::TcpStream::connect(&server.address).unwrap();
    let deaf = Connection::with_window(&server, 0).await;
    let _unread = deaf
        .call("Predict", raw::framed(&predict_request(vec![1])))
        .await
        .half_close();
    let unsent = deaf.call("Predict", raw::header(1 << 20).into()).await;
    eventually(|| server.metric("memory_budget_used_bytes") > 2 << 20).await;

    server.signal("TERM");
    let status = stream.responses.message().await.unwrap_err();
    assert!(
        status.code() == Code::Unavailable && status.message().contains("to resume"),
        "{status}"
    );
    assert_eq!(
        batch.responses.message().await.unwrap_err().code(),
        Code::Unavailable
    );
    assert_eq!(unsent.finish().await.unwrap().0, Code::Unavailable);
    assert!(server.exit().await.success());
    assert!(server.log().contains(r#"ending="shutdown""#));
}

#[cfg(unix)]
#[tokio::test]
async fn a_second_signal_ends_the_wait() {
    let mut server = Server::start(&["--shutdown-grace=1h"]);
    let _live = Match::start(&connect(&server).await, start_request(vec![1, 2]))
        .await
        .unwrap();
    server.signal("INT");
    eventually(|| server.log().contains("shutting down")).await;
    server.signal("INT");
    assert!(server.exit().await.success());
}

#[test]
fn a_failure_to_start_is_one_clear_line() {
    let server = Server::start(&[]);
    for (flags, words) in [
        (
            &["--listen", &server.address][..],
            format!("cannot listen on {}: ", server.address),
        ),
        (
            &["--metrics-listen", &server.address],
            format!("cannot listen on {}: ", server.address),
        ),
        (
            &["--tls-cert=Cargo.toml", "--tls-key=missing.pem"],
            "cannot read missing.pem: ".into(),
        ),
        (
            &["--tls-cert=Cargo.toml", "--tls-key=Cargo.toml"],
            "cannot use the TLS certificate: ".into(),
        ),
        (
            &["--token-file=Cargo.toml"],
            "Cargo.toml: a token must be one word".into(),
        ),
        (
            &["--clients-file=Cargo.toml"],
            "Cargo.toml: line 1: write a name and a token".into(),
        ),
        (&["--idle-timeout=0s"], "idle timeout".into()),
        (&["--idle-timeout=500000000000years"], "idle timeout".into()),
        (&["--memory-budget=64"], "memory budget".into()),
        (&["--max-row-length=0"], "row length".into()),
    ] {
        let output = serve(flags).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && error.lines().count() == 1 && error.contains(&words),
            "{error}"
        );
    }
}

/// A client that has not yet read the GOAWAY goes on calling, and none of those calls may fail.
#[cfg(unix)]
#[tokio::test]
async fn every_call_that_is_accepted_before_the_goaway_is_answered() {
    let mut server = Server::start(&[]);
    let client = connect(&server).await;
    let callers = [(); 8].map(|()| {
        let mut client = client.clone();
        tokio::spawn(async move {
            loop {
                if let Err(status) = client.predict(predict_request(vec![1])).await {
                    return status;
                }
            }
        })
    });
    eventually(|| server.metric(r#"calls_total{method="Predict",status="OK"}"#) > 100).await;
    server.signal("TERM");
    for caller in callers {
        // The only failure is the client's own, when it finds that it cannot connect again.
        let status = caller.await.unwrap();
        assert!(std::error::Error::source(&status).is_some(), "{status}");
    }
    assert!(server.exit().await.success());
}

#[test]
fn an_empty_or_wrong_variable_is_an_error_that_names_it() {
    let empty = "LISTEN METRICS_LISTEN TLS_CERT TLS_KEY TLS_CLIENT_CA TOKEN TOKEN_FILE CLIENTS_FILE \
                 MAX_ROW_LENGTH MEMORY_BUDGET IDLE_TIMEOUT SHUTDOWN_GRACE LOG_FORMAT";
    let empty = empty.split_whitespace().map(|name| (name, ""));
    for (name, value) in empty.chain([("IDLE_TIMEOUT", "soon"), ("LOG_LEVEL", "loud")]) {
        let variable = format!("COINROW_{name}");
        let output = serve(&[]).env(&variable, value).output().unwrap();
        let error = String::from_utf8(output.stderr).unwrap();
        assert!(
            !output.status.success() && error.starts_with(&format!("error: {variable}")),
            "{error}"
        );
    }
}
