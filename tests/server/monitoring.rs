//! Metrics, logs and reflection.

use bytes::Bytes;
use coinrow::Side;
use serde_json::Value;
use tonic::Code;

use crate::support::client::{Match, channel, connect, predict_request, start_request};
use crate::support::process::{Server, eventually};
use crate::support::raw::Connection;

#[tokio::test]
async fn calls_are_counted_by_method_and_status_under_fixed_labels() {
    let server = Server::start(&[]);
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
    assert_eq!(server.metric("memory_budget_bytes"), 1 << 30);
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
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let id = first.started.unwrap().match_id;
    assert!(lines.len() == 2 && lines.iter().all(|line| line["match_id"] == id));
    assert_eq!(lines[1]["ending"], "finished");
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
