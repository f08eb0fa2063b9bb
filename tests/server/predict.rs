//! Predict and Review.

use coinrow::pb;
use serde_json::{Value, json, to_value};
use tokio_stream::StreamExt;
use tonic::Code;
use tonic_types::StatusExt;

use crate::support::client::{Client, connect, message, predict_request};
use crate::support::process::Server;
use crate::support::raw::{self, Connection};
use crate::support::rows;

async fn predict(client: &mut Client, request: Value) -> Value {
    to_value(
        client
            .predict(message::<pb::PredictRequest>(request))
            .await
            .unwrap()
            .get_ref(),
    )
    .unwrap()
}

#[tokio::test]
async fn every_method_gives_the_whole_answer() {
    let server = Server::start(&[]);
    let mut client = connect(&server).await;
    for method in 0..=3 {
        let request = json!({"nums": [1, 5, 233, 7], "method": method, "includeLine": true, "includeTable": true});
        let expected = json!({
            "firstPlayerWins": true,
            "outcome": "OUTCOME_FIRST_WINS",
            "margin": "222",
            "finalScores": {"first": "234", "second": "12"},
            "toMove": "PLAYER_FIRST",
            "advice": {
                "bestMove": "SIDE_LEFT",
                "left": {"margin": "222", "pointsLost": "0"},
                "right": {"margin": "-222", "pointsLost": "222"},
            },
            "parity": {"firstMove": "SIDE_LEFT", "guaranteedLead": "222"},
            "line": ["SIDE_LEFT", "SIDE_LEFT", "SIDE_LEFT", "SIDE_LEFT"],
            "table": [
                {"leads": ["1", "4", "229", "222"]},
                {"leads": ["5", "228", "-221"]},
                {"leads": ["233", "226"]},
                {"leads": ["7"]},
            ],
        });
        assert_eq!(predict(&mut client, request).await, expected);
    }
}

#[tokio::test]
async fn losses_draws_and_moves_show_in_the_answer() {
    let server = Server::start(&[]);
    let mut client = connect(&server).await;
    assert_eq!(
        predict(&mut client, json!({"nums": [1, 5, 2]})).await["firstPlayerWins"],
        false
    );

    let midway = predict(&mut client, json!({"nums": [1, 5, 233, 7], "moves": [2]})).await;
    assert_eq!(
        (&midway["toMove"], &midway["margin"]),
        (&json!("PLAYER_SECOND"), &json!("-222"))
    );
    assert_eq!(
        midway["advice"]["left"],
        json!({"margin": "234", "pointsLost": "228"})
    );
    assert_eq!(midway["parity"], Value::Null);

    let over = json!({"nums": [0, 0], "moves": [1, 2], "includeLine": true, "includeTable": true});
    let draw = json!({
        "firstPlayerWins": true, "outcome": "OUTCOME_DRAW", "margin": "0",
        "finalScores": {"first": "0", "second": "0"},
    });
    assert_eq!(predict(&mut client, over).await, draw);
}

#[tokio::test]
async fn a_bad_request_names_its_field_and_limit() {
    let server = Server::start(&["--max-row-length=20000"]);
    let mut client = connect(&server).await;
    let with = |length: usize, change: fn(&mut pb::PredictRequest)| {
        let mut request = predict_request(vec![1; length]);
        change(&mut request);
        request
    };
    for (request, field, words) in [
        (with(0, |_| ()), "nums", "at least 1"),
        (
            with(20_001, |_| ()),
            "nums",
            "20001 numbers are too many; the limit is 20000",
        ),
        (
            with(2, |it| it.nums[0] = 1 << 61),
            "nums",
            "2305843009213693953; the limit is 2^61",
        ),
        (with(2, |it| it.nums.fill(i64::MIN)), "nums", "2^61"),
        (
            with(2, |it| it.moves = vec![1; 3]),
            "moves",
            "3 moves are too many; the limit is the row's length, 2",
        ),
        (with(2, |it| it.moves = vec![1; 20_001]), "moves", "20001"),
        (
            with(2, |it| it.moves = vec![1, 0]),
            "moves[1]",
            "0 is neither",
        ),
        (
            with(2, |it| it.moves = vec![-7]),
            "moves[0]",
            "-7 is neither",
        ),
        (
            with(2, |it| it.method = 9),
            "method",
            "9 is unknown; the values are 0 to 3",
        ),
        (
            with(100, |it| it.method = 1),
            "method",
            "100 numbers remain; the recursion's limit is 24",
        ),
        (with(10_001, |it| it.method = 2), "method", "limit is 10000"),
        (
            with(20_000, |it| it.include_table = true),
            "include_table",
            "is 512",
        ),
    ] {
        let status = client.predict(request).await.unwrap_err();
        assert_eq!(status.code(), Code::InvalidArgument, "{status}");
        assert!(
            status.message().starts_with(field) && status.message().contains(words),
            "{status}"
        );
        assert_eq!(
            status.get_details_bad_request().unwrap().field_violations[0].field,
            field
        );
    }
}

#[tokio::test]
async fn the_largest_answers_fit_a_default_client() {
    let server = Server::start(&[]);
    let mut client = connect(&server).await;
    let mut longest = predict_request(rows::euler_477(1_000_000).collect());
    longest.include_line = true;
    let expected = rows::solve(&rows::position(&longest.nums)).margin;
    let answer = client.predict(longest).await.unwrap().into_inner();
    assert_eq!((answer.margin(), answer.line.len()), (expected, 1_000_000));

    let mut widest = predict_request([1 << 52, -(1 << 52)].repeat(256));
    widest.include_table = true;
    assert_eq!(
        client.predict(widest).await.unwrap().get_ref().table.len(),
        512
    );
}

#[tokio::test]
async fn unpacked_numbers_count_and_malformed_messages_are_refused() {
    let server = Server::start(&["--max-row-length=3"]);
    let connection = Connection::open(&server).await;
    let status = async |payload: &[u8]| {
        let body = [&raw::header(payload.len()), payload].concat();
        connection
            .call("Predict", body.into())
            .await
            .half_close()
            .finish()
            .await
            .unwrap()
            .0
    };
    assert_eq!(status(&[8, 2, 10, 2, 4, 6]).await, Code::Ok);
    assert_eq!(
        status(&[8, 2, 10, 2, 4, 6, 8, 2]).await,
        Code::InvalidArgument
    );
    assert_eq!(status(&[10, 9, 1]).await, Code::InvalidArgument);
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let noise: Vec<u8> = (0..rng.usize(..12))
            .map(|_| rng.choice([0, 1, 2, 8, 10, 11, 12, 18, 24, 255]).unwrap())
            .collect();
        assert!(
            [Code::Ok, Code::InvalidArgument].contains(&status(&noise).await),
            "{noise:?}"
        );
    }
}

#[tokio::test]
async fn review_streams_each_move_and_then_the_summary() {
    let server = Server::start(&[]);
    let mut client = connect(&server).await;
    let request: pb::ReviewRequest = message(json!({"nums": [1, 5, 233, 7], "moves": [2]}));
    let items = client.review(request).await.unwrap().into_inner();
    let items: Vec<Value> = items
        .map(|item| to_value(item.unwrap()).unwrap())
        .collect()
        .await;
    let expected = [
        json!({"move": {
            "ply": 0, "player": "PLAYER_FIRST", "side": "SIDE_RIGHT",
            "number": "7", "pointsLost": "222", "margin": "-222",
        }}),
        json!({"summary": {
            "scores": {"first": "7", "second": "0"},
            "first": {"moves": 1, "mistakes": 1, "pointsLost": "222"},
            "second": {"moves": 0, "mistakes": 0, "pointsLost": "0"},
        }}),
    ];
    assert_eq!(items, expected);

    let too_many: pb::ReviewRequest = message(json!({"nums": [1], "moves": [1, 1]}));
    assert_eq!(
        client.review(too_many).await.unwrap_err().code(),
        Code::InvalidArgument
    );
}
