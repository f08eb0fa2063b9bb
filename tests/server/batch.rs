//! PredictBatch.

use coinrow::pb;
use coinrow::pb::predict_batch_response::Result as Outcome;
use serde_json::json;
use tonic::Code;

use crate::support::client::{Batch, connect, message, predict_request};
use crate::support::process::{Server, eventually};
use crate::support::raw::{self, Connection};

fn row(id: impl ToString, request: pb::PredictRequest) -> pb::PredictBatchRequest {
    let mut row = pb::PredictBatchRequest::default();
    (row.id, row.request) = (id.to_string(), Some(request));
    row
}

#[tokio::test]
async fn each_row_gets_what_predict_would_return() {
    let server = Server::start(&["--max-row-length=1000", "--memory-budget=1MiB"]);
    let mut client = connect(&server).await;
    let mut batch = Batch::open(&client).await.unwrap();
    for (id, request, code) in [
        ("good", predict_request(vec![1, 5, 2]), Code::Ok),
        ("empty", predict_request(vec![]), Code::InvalidArgument),
        (
            "long",
            predict_request(vec![0; 100_000]),
            Code::InvalidArgument,
        ),
        ("", predict_request(vec![3]), Code::Ok),
        (
            "naïve\n",
            message(json!({"nums": [1], "moves": [1, 1]})),
            Code::InvalidArgument,
        ),
    ] {
        let answer = batch.exchange(row(id, request.clone())).await.unwrap();
        assert_eq!(answer.id, id);
        match (answer.result.unwrap(), client.predict(request).await) {
            (Outcome::Prediction(ours), Ok(unary)) => {
                assert_eq!((&ours, code), (unary.get_ref(), Code::Ok))
            }
            (Outcome::Error(ours), Err(unary)) => {
                assert_eq!((ours.code, &*ours.message), (code as i32, unary.message()))
            }
            both => panic!("{both:?}"),
        }
    }
    for (request, code) in [
        (
            row("x".repeat(65_537), predict_request(vec![1])),
            Code::InvalidArgument,
        ),
        (
            row(
                "",
                message(json!({"nums": vec![1; 512], "includeTable": true})),
            ),
            Code::ResourceExhausted,
        ),
        (pb::PredictBatchRequest::default(), Code::InvalidArgument),
    ] {
        let answer = batch.exchange(request).await.unwrap();
        assert!(
            answer.id.is_empty()
                && matches!(answer.result, Some(Outcome::Error(it)) if it.code == code as i32 && (it.reason == "NEVER_FITS") == (code == Code::ResourceExhausted))
        );
    }
}

#[tokio::test]
async fn a_client_may_send_100_000_rows_ahead_within_a_small_budget() {
    let server = Server::start(&["--memory-budget=1MiB"]);
    let Batch {
        requests,
        mut responses,
    } = Batch::open(&connect(&server).await).await.unwrap();
    (0..100_000).for_each(|index| {
        requests
            .send(row(index, predict_request(vec![index, 0])))
            .unwrap()
    });
    drop(requests);
    for index in 0..100_000 {
        let answer = responses.message().await.unwrap().unwrap();
        assert_eq!(answer.id, index.to_string());
        assert!(matches!(answer.result, Some(Outcome::Prediction(it)) if it.margin() == index));
    }
    assert_eq!(responses.message().await.unwrap(), None);
}

/// Each row is a frame of its own here, as most clients send them, and none is read for a while.
#[tokio::test]
async fn a_window_full_of_tiny_frames_does_not_end_the_connection() {
    let server = Server::start(&[]);
    let connection = Connection::with_window(&server, 1 << 10).await;
    let tiny = raw::framed(&pb::PredictBatchRequest::default());
    let mut call = connection.call("PredictBatch", tiny.clone()).await;
    (0..60_000).for_each(|_| call.request.send_data(tiny.clone(), false).unwrap());
    let other = connection
        .call("Predict", raw::framed(&predict_request(vec![1; 200_000])))
        .await;
    assert_eq!(other.half_close().finish().await.unwrap().0, Code::Ok);
    assert_eq!(call.half_close().finish().await.unwrap().0, Code::Ok);
}

#[tokio::test]
async fn a_cancel_stops_the_rows_that_were_sent_ahead() {
    let server = Server::start(&[]);
    let connection = Connection::open(&server).await;
    // Hours of work, if it went on.
    let slow = raw::framed(&row(
        "",
        message(json!({"nums": vec![1; 24], "method": "METHOD_RECURSION"})),
    ));
    let mut call = connection
        .call("PredictBatch", slow.repeat(100_000).into())
        .await;
    (&mut call.response)
        .await
        .unwrap()
        .body_mut()
        .data()
        .await
        .unwrap()
        .unwrap();
    call.request.send_reset(h2::Reason::CANCEL);
    let cancelled = r#"calls_total{method="PredictBatch",status="CANCELLED"}"#;
    eventually(|| server.metric(cancelled) == 1).await;
    drop(connection);
    server.becomes_empty().await;
}

#[tokio::test]
async fn idle_batches_are_not_charged_for_the_long_rows_that_they_have_answered() {
    let server = Server::start(&["--memory-budget=1GiB"]);
    let client = connect(&server).await;
    let mut long = predict_request(vec![1 << 41; 1_000_000]);
    long.include_line = true;
    let mut batches = Vec::new();
    for _ in 0..16 {
        let mut batch = Batch::open(&client).await.unwrap();
        let answer = batch.exchange(row("", long.clone())).await.unwrap();
        assert!(matches!(answer.result, Some(Outcome::Prediction(_))));
        batches.push(batch);
    }
    eventually(|| server.budget_used() <= 320 << 20).await;
}
