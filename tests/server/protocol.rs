//! What gRPC and protobuf specify, beyond the game.

use bytes::Bytes;
use coinrow::pb::play_match_request::Action;
use coinrow::{Side, pb};
use futures_util::future::join_all;
use prost::Message;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::client::{
    channel, match_request, move_request, recursion_request, start_request,
};
use crate::support::process::{Server, eventually};
use crate::support::raw::{self, Connection};

#[tokio::test]
async fn the_deadline_ends_every_kind_of_call() {
    let server = Server::start(&[]);
    let connection = Connection::open(&server).await;
    let start = raw::framed(&match_request(Action::Start(start_request(vec![1; 4]))));
    let with = async |timeout: &str, path: &str, body: Bytes| {
        connection
            .call_with(path, &[("grpc-timeout", timeout)], body)
            .await
    };
    for call in [
        with("100m", &raw::game("Predict"), Bytes::new()).await,
        with("100000u", &raw::game("PlayMatch"), start).await,
        with("0S", &raw::game("PredictBatch"), Bytes::new())
            .await
            .half_close(),
        with("99999999n", &raw::game("Review"), raw::header(9).into()).await,
        with("100m", raw::WATCH, raw::header(0).into())
            .await
            .half_close(),
    ] {
        assert_eq!(call.finish().await.unwrap().0, Code::DeadlineExceeded);
    }
    for (timeout, code) in [
        ("99999999H", Code::Ok),
        ("soon", Code::Internal),
        ("", Code::Internal),
    ] {
        let call = with(timeout, raw::CHECK, raw::header(0).into()).await;
        assert_eq!(call.half_close().finish().await.unwrap().0, code);
    }
    drop(connection);
    server.becomes_empty().await;
}

#[tokio::test]
async fn queued_work_is_dropped_at_its_deadline_and_counted_so() {
    let server = Server::start(&[]);
    let connection = Connection::open(&server).await;
    // This would be minutes of work if it went on.
    let call = async |_| {
        let body = raw::framed(&recursion_request(24));
        let call = connection
            .call_with(&raw::game("Predict"), &[("grpc-timeout", "200m")], body)
            .await;
        call.half_close().finish().await.unwrap().0
    };
    let codes = join_all((0..3000).map(call)).await;
    let expired = codes
        .iter()
        .filter(|&&code| code == Code::DeadlineExceeded)
        .count() as u64;
    assert!(expired > 2000);
    let series = r#"calls_total{method="Predict",status="DEADLINE_EXCEEDED"}"#;
    eventually(|| server.metric(series) == expired).await;
    drop(connection);
    server.becomes_empty().await;
}

#[tokio::test]
async fn a_cancel_counts_as_the_deadline_only_if_that_was_due() {
    let server = Server::start(&[]);
    let connection = Connection::open(&server).await;
    for (timeout, status) in [("19m", "DEADLINE_EXCEEDED"), ("1H", "CANCELLED")] {
        let (path, headers) = (raw::game("PlayMatch"), [("grpc-timeout", timeout)]);
        let mut call = connection.call_with(&path, &headers, Bytes::new()).await;
        let _open = (&mut call.response).await.unwrap();
        call.request.send_reset(h2::Reason::CANCEL);
        let series = format!(r#"calls_total{{method="PlayMatch",status="{status}"}}"#);
        eventually(|| server.metric(&series) == 1).await;
    }
}

#[tokio::test]
async fn another_content_type_gets_http_415() {
    let server = Server::start(&[]);
    let connection = Connection::open(&server).await;
    for (content_type, status) in [
        ("application/json", 415),
        ("application/grpc-web+proto", 415),
        ("application/grpc+json", 415),
        ("", 415),
        ("application/grpc+vtproto", 200),
        ("application/grpc; charset=utf-8", 200),
        ("application/grpc+proto", 200),
    ] {
        let headers = [("content-type", content_type)];
        let call = connection
            .call_with(&raw::game("Predict"), &headers, r#"{"nums":[1]}"#.into())
            .await;
        assert_eq!(call.response.await.unwrap().status(), status);
    }
}

#[tokio::test]
async fn any_method_but_post_gets_http_405() {
    let server = Server::start(&[]);
    let mut connection = Connection::open(&server).await;
    for method in ["GET", "PUT", "HEAD", "OPTIONS"] {
        let head = http::Request::builder()
            .method(method)
            .uri(server.url() + raw::CHECK)
            .header("content-type", "application/grpc");
        let (response, _) = connection
            .calls
            .send_request(head.body(()).unwrap(), true)
            .unwrap();
        let response = response.await.unwrap();
        assert!(response.status() == 405 && response.headers()["allow"] == "POST");
    }
}

#[tokio::test]
async fn a_watch_on_an_unknown_service_says_so_and_stays_open() {
    let server = Server::start(&["--shutdown-grace=0s"]);
    let mut health = HealthClient::new(channel(&server).await);
    let request = HealthCheckRequest {
        service: "chess".into(),
    };
    assert_eq!(
        health.check(request.clone()).await.unwrap_err().code(),
        Code::NotFound
    );
    let mut watch = health.watch(request).await.unwrap().into_inner();
    assert_eq!(
        watch.message().await.unwrap().unwrap().status(),
        ServingStatus::ServiceUnknown
    );
    #[cfg(unix)]
    {
        server.signal("TERM");
        assert_eq!(watch.message().await.unwrap_err().code(), Code::Unavailable);
    }
}

#[tokio::test]
async fn of_a_start_and_a_move_in_one_message_the_last_wins() {
    let server = Server::start(&[]);
    let connection = Connection::open(&server).await;
    let start = match_request(Action::Start(start_request(vec![1; 8]))).encode_to_vec();
    let turn = move_request(Side::Left).encode_to_vec();
    let both =
        |first: &[u8], last: &[u8]| [&raw::header(first.len() + last.len()), first, last].concat();
    let body = [
        both(&turn, &start),
        both(&start, &turn),
        both(&turn, &start),
    ]
    .concat();
    let call = connection.call("PlayMatch", body.into()).await;
    let (_, bytes) = call.half_close().read_all().await.unwrap();
    let mut rest = &bytes[..];
    let [started, moved, rejected] = [(); 3].map(|()| {
        let message = rest.split_off(..5 + usize::from(rest[4])).unwrap();
        pb::PlayMatchResponse::decode(&message[5..]).unwrap()
    });
    assert!(started.started.is_some() && moved.moves.len() == 2);
    assert_eq!(
        rejected.rejection.unwrap().reason(),
        pb::RejectionReason::AlreadyStarted
    );
}

#[tokio::test]
async fn unknown_fields_of_every_wire_type_are_skipped() {
    let server = Server::start(&["--max-row-length=1"]);
    let connection = Connection::open(&server).await;
    // The last is a group, and the field 1 inside it is not a number of the row.
    let unknown = [
        &[0x78, 1][..],
        &[0x79; 9],
        &[0x7a, 1, 1],
        &[0x7d; 5],
        &[0x7b, 8, 2, 0x7c],
    ];
    let message = [&unknown.concat()[..], &[8, 2]].concat();
    let call = connection
        .call(
            "Predict",
            [raw::header(message.len()), message].concat().into(),
        )
        .await;
    assert_eq!(call.half_close().finish().await.unwrap().0, Code::Ok);
}
