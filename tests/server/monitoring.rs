//! Metrics, logs and reflection.

use bytes::Bytes;
use coinrow::Side;
use serde_json::{Value, json};
use tonic::Code;

use crate::support::client::{Match, channel, connect, message, predict_request, start_request};
use crate::support::process::{Server, eventually, serve};
use crate::support::raw::Connection;

#[tokio::test]
async fn calls_are_counted_by_method_and_status_under_fixed_labels() {
    let server = Server::start(&["--memory-budget=64MiB"]);
    let mut client = connect(&server).await;
    client.predict(predict_request(vec![1])).await.unwrap();
    client.predict(predict_request(vec![])).await.unwrap_err();
    let connection = Connection::open(&server).await;
    assert_eq!(
        connection
            .call("Invented", Bytes::new())
            .await
            .finish()
            .await
            .unwrap()
            .0,
        Code::Unimplemented
    );

    for labels in [
        r#""Predict",status="OK""#,
        r#""Predict",status="INVALID_ARGUMENT""#,
        r#""Other",status="UNIMPLEMENTED""#,
    ] {
        eventually(|| server.metric(&format!("calls_total{{method={labels}}}")) == 1).await;
    }
    eventually(|| server.metric(r#"call_duration_seconds_count{method="Predict"}"#) == 2).await;
    assert_eq!(server.metric("memory_budget_bytes"), 64 << 20);
    assert!(!server.scrape("/metrics").contains("Invented"));
    assert!(server.scrape("/").starts_with("HTTP/1.1 404"));
}

#[tokio::test]
async fn a_match_logs_its_id_at_its_start_and_end_and_no_move() {
    let server = Server::start(&["--log-format=json"]);
    let (mut stream, first) = Match::start(&connect(&server).await, start_request(vec![1; 10]))
        .await
        .unwrap();
    while stream.play(Side::Left).await.result.is_none() {}
    eventually(|| server.log().contains("match ended")).await;

    let lines: Vec<Value> = server
        .log()
        .lines()
        .filter(|line| !line.contains("memory budget"))
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let id = first.started.unwrap().match_id;
    assert!(lines.len() == 2 && lines.iter().all(|line| line["match_id"] == id));
    assert_eq!(lines[1]["ending"], "finished");
    let figures = ["first_score", "second_score", "points_lost"].map(|name| &lines[1][name]);
    assert_eq!(figures, [5, 5, 0]);
    let span = &lines[1]["span"];
    let client = format!("connection {}", span["peer"].as_str().unwrap());
    assert!(lines.iter().all(|line| line["client"] == client) && span["client"].is_null());
}

#[tokio::test]
async fn the_end_of_a_match_is_logged_with_its_terms() {
    let keys = [
        "client_seat",
        "strategy",
        "mistake_rate",
        "hints",
        "resumed_moves",
    ];
    for (start, logged) in [
        (
            json!({"nums": [1, 2, 3], "mistakeRate": 0.25}),
            json!(["first", "optimal", 0.25, false, 0]),
        ),
        (
            json!({"nums": [1, 2, 3], "clientSeat": "PLAYER_SECOND", "strategy": "STRATEGY_RANDOM",
                   "hints": true, "moves": ["SIDE_LEFT"]}),
            json!(["second", "random", 0.0, true, 1]),
        ),
    ] {
        let server = Server::start(&["--log-format=json"]);
        let start = message(start);
        drop(Match::start(&connect(&server).await, start).await.unwrap());
        eventually(|| server.log().contains("match ended")).await;
        let line: Value = serde_json::from_str(server.log().lines().last().unwrap()).unwrap();
        assert_eq!(json!(keys.map(|key| &line[key])), logged);
    }
}

#[tokio::test]
async fn both_versions_of_reflection_serve_the_contract_with_its_comments() {
    let server = Server::start(&[]);
    macro_rules! describes_the_game {
        ($version:ident) => {{
            use tonic_reflection::pb::$version as pb;
            let request = pb::ServerReflectionRequest {
                host: String::new(),
                message_request: Some(
                    pb::server_reflection_request::MessageRequest::FileContainingSymbol(
                        "game.v1.GameService".into(),
                    ),
                ),
            };
            let mut client =
                pb::server_reflection_client::ServerReflectionClient::new(channel(&server).await);
            let mut responses = client
                .server_reflection_info(tokio_stream::once(request))
                .await
                .unwrap();
            let response = prost::Message::encode_to_vec(
                &responses.get_mut().message().await.unwrap().unwrap(),
            );
            String::from_utf8_lossy(&response).contains("Says who wins a row")
        }};
    }
    assert!(describes_the_game!(v1));
    assert!(describes_the_game!(v1alpha));
}

#[cfg(unix)]
#[tokio::test]
async fn a_log_that_nobody_reads_stops_neither_serving_nor_shutdown() {
    let mut server = Server::with_unread_log(&[]);
    let client = connect(&server).await;
    for _ in 0..200 {
        let matches = (0..100).map(|_| Match::start(&client, start_request(vec![1, 2])));
        futures_util::future::try_join_all(matches).await.unwrap();
        if server.metric("log_lines_dropped_total") > 0 {
            break;
        }
    }
    assert!(server.metric("log_lines_dropped_total") > 0);
    server.signal("TERM");
    assert!(server.exit().await.success());
}

#[tokio::test]
async fn bad_tokens_are_warned_of_at_a_bounded_rate() {
    let server = Server::spawn(serve(&["--log-level=warn"]).env("COINROW_TOKEN", "s3cret"));
    let mut client = connect(&server).await;
    let mut calls = 0;
    while !server.log().contains("suppressed=") {
        client.predict(predict_request(vec![1])).await.unwrap_err();
        calls += 1;
    }
    let log = server.log();
    assert!(
        log.lines().count() <= 10 && calls > log.lines().count(),
        "{log}"
    );
    assert!(
        log.lines()
            .all(|line| line.contains("WARN") && line.contains("peer=127.0.0.1:"))
    );
}
