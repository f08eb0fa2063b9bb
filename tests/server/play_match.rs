//! PlayMatch.

use coinrow::pb::play_match_request::Action;
use coinrow::pb::review_response::Item;
use coinrow::{Row, Session, Setup, Side, pb};
use fastrand::Rng;
use futures_util::future::join_all;
use serde_json::{Value, json, to_value};
use tokio_stream::StreamExt;
use tonic::Code;

use crate::support::client::{
    Client, Match, connect, match_request, message, move_request, start_request,
};
use crate::support::process::Server;
use crate::support::rows;

/// Plays to the end with moves that depend on the ply alone, and sees the stream close with OK.
async fn play_out(
    client: &Client,
    start: pb::StartMatch,
) -> (pb::MatchStarted, Vec<pb::Move>, pb::Summary) {
    let (mut stream, mut response) = Match::start(client, start).await.unwrap();
    let (started, mut moves) = (response.started.take().unwrap(), Vec::new());
    loop {
        assert_eq!(response.started, None);
        moves.append(&mut response.moves);
        if let Some(result) = response.result {
            assert_eq!(stream.responses.message().await.unwrap(), None);
            return (started, moves, result);
        }
        let ply = response.state.unwrap().ply();
        response = stream
            .play(rows::random_side(&mut Rng::with_seed(ply.into())))
            .await;
    }
}

#[tokio::test]
async fn a_match_from_the_second_seat_with_hints() {
    let server = Server::start(&[]);
    let start = json!({"nums": [1, 5, 2], "clientSeat": "PLAYER_SECOND", "hints": true, "seed": 9});
    let (mut stream, first) = Match::start(&connect(&server).await, message(start))
        .await
        .unwrap();
    let id = &first.started.as_ref().unwrap().match_id;
    let expected = json!({
        "started": {"matchId": id, "seed": "9", "clientSeat": "PLAYER_SECOND", "method": "METHOD_TABLE"},
        "moves": [{"ply": 0, "player": "PLAYER_FIRST", "side": "SIDE_LEFT", "number": "1", "pointsLost": "0", "margin": "-2"}],
        "state": {
            "ply": 1, "remaining": 2, "leftNumber": "5", "rightNumber": "2",
            "scores": {"first": "1", "second": "0"},
            "advice": {
                "bestMove": "SIDE_LEFT",
                "left": {"margin": "-2", "pointsLost": "0"},
                "right": {"margin": "4", "pointsLost": "3"},
            },
        },
    });
    assert_eq!(to_value(&first).unwrap(), expected);
    let expected = json!({
        "moves": [
            {"ply": 1, "player": "PLAYER_SECOND", "side": "SIDE_RIGHT", "number": "2", "pointsLost": "3", "margin": "4"},
            {"ply": 2, "player": "PLAYER_FIRST", "side": "SIDE_LEFT", "number": "5", "pointsLost": "0", "margin": "4"},
        ],
        "state": {"ply": 3, "remaining": 0, "scores": {"first": "6", "second": "2"}},
        "result": {
            "outcome": "OUTCOME_FIRST_WINS",
            "scores": {"first": "6", "second": "2"},
            "first": {"moves": 2, "mistakes": 0, "pointsLost": "0"},
            "second": {"moves": 1, "mistakes": 1, "pointsLost": "3"},
        },
    });
    assert_eq!(to_value(stream.play(Side::Right).await).unwrap(), expected);
    assert_eq!(stream.responses.message().await.unwrap(), None);
}

#[tokio::test]
async fn review_agrees_with_live_matches_on_both_sides_of_the_table_limit() {
    let server = Server::start(&[]);
    let mut client = connect(&server).await;
    for (length, method) in [(512, pb::Method::Table), (513, pb::Method::Linear)] {
        let (started, moves, result) =
            play_out(&client, message(json!({"deal": {"length": length}}))).await;
        assert_eq!((started.method(), started.dealt.len()), (method, length));
        assert_eq!(result.second.unwrap().mistakes(), 0);

        let sides: Vec<i32> = moves.iter().map(|played| played.side).collect();
        let request: pb::ReviewRequest = message(json!({"nums": started.dealt, "moves": sides}));
        let items = client.review(request).await.unwrap().into_inner();
        let items: Vec<Item> = items
            .map(|item| item.unwrap().item.unwrap())
            .collect()
            .await;
        assert!(
            items.into_iter().eq(moves
                .into_iter()
                .map(Item::Move)
                .chain([Item::Summary(result)]))
        );
    }
}

#[tokio::test]
async fn a_match_resumes_from_every_cut_on_another_server() {
    let (one, other) = (Server::start(&[]), Server::start(&[]));
    let (one, other) = (connect(&one).await, connect(&other).await);
    for terms in [
        json!({"mistakeRate": 0.4}),
        json!({"strategy": "STRATEGY_RANDOM", "clientSeat": 2}),
    ] {
        let mut start: pb::StartMatch = message(terms);
        start.deal = Some(message(json!({"length": 15, "min": -9, "max": 9})));
        let (started, moves, result) = play_out(&one, start.clone()).await;
        start.seed = started.seed;
        for cut in 0..=moves.len() {
            start.moves = moves[..cut].iter().map(|played| played.side).collect();
            let (restarted, rest, summary) = play_out(&other, start.clone()).await;
            assert_eq!(
                (&restarted.dealt, &rest[..], summary),
                (&started.dealt, &moves[cut..], result)
            );
        }
    }
}

#[tokio::test]
async fn a_million_numbers_are_played_exactly() {
    let server = Server::start(&[]);
    let nums = rows::shaped("valley", 1_000_000, 1);
    // Behind these first numbers lies a slope, which one move uncovers whole.
    let nums = [&[0, 0, 0, 0, 0], &nums[5..]].concat();
    let mut position = rows::position(&nums);
    let (mut stream, _) = Match::start(&connect(&server).await, start_request(nums))
        .await
        .unwrap();
    for _ in 0..6 {
        for played in stream.play(Side::Left).await.moves {
            position.take(if played.side() == pb::Side::Left {
                Side::Left
            } else {
                Side::Right
            });
            assert_eq!(played.margin(), rows::solve(&position).margin);
        }
    }
}

#[tokio::test]
async fn a_bad_start_ends_the_stream_and_names_its_field() {
    let server = Server::start(&["--max-row-length=200000"]);
    let client = connect(&server).await;
    let with = |start: Value, change: fn(&mut pb::StartMatch)| {
        let mut start = message(start);
        change(&mut start);
        start
    };
    for (start, field) in [
        (
            message(json!({})),
            "nums: the row is empty; send at least 1 number, or a deal",
        ),
        (start_request(vec![0; 200_001]), "nums:"),
        (
            message(json!({"nums": [1], "deal": {"length": 1}})),
            "deal:",
        ),
        (message(json!({"deal": {}})), "deal.length:"),
        (
            message(json!({"deal": {"length": 100_001}})),
            "deal.length:",
        ),
        (
            message(json!({"deal": {"length": u32::MAX}})),
            "deal.length:",
        ),
        (
            message(json!({"deal": {"length": 4, "min": 101}})),
            "deal.min:",
        ),
        (
            message(json!({"deal": {"length": 4, "min": i64::MIN}})),
            "deal:",
        ),
        (
            message(json!({"deal": {"length": 1}, "seed": 1, "moves": [1, 1]})),
            "moves:",
        ),
        (message(json!({"nums": [1], "moves": [0]})), "moves[0]:"),
        (
            message(json!({"nums": [1], "mistakeRate": 1.5})),
            "mistake_rate:",
        ),
        (
            message(json!({"nums": [1], "mistakeRate": 0.5, "strategy": 3})),
            "mistake_rate:",
        ),
        (
            with(json!({"nums": [1]}), |it| it.mistake_rate = f64::NAN),
            "mistake_rate:",
        ),
        (
            with(json!({"nums": [1]}), |it| it.strategy = 5),
            "strategy:",
        ),
        (
            with(json!({"nums": [1]}), |it| it.client_seat = -1),
            "client_seat:",
        ),
    ] {
        let status = Match::start(&client, start).await.err().unwrap();
        assert_eq!(status.code(), Code::InvalidArgument, "{status}");
        assert!(status.message().starts_with(field), "{status}");
    }
    for first in [move_request(Side::Left), pb::PlayMatchRequest::default()] {
        let status = Match::open(&client)
            .await
            .unwrap()
            .exchange(first)
            .await
            .unwrap_err();
        assert_eq!(status.code(), Code::FailedPrecondition);
    }
}

#[tokio::test]
async fn a_half_close_is_answered_in_full_and_then_with_ok() {
    let server = Server::start(&[]);
    let start = match_request(Action::Start(start_request(vec![1; 100])));
    let requests = [start, move_request(Side::Left), move_request(Side::Right)];
    for sent in 0..=requests.len() {
        let call = connect(&server)
            .await
            .play_match(tokio_stream::iter(requests[..sent].to_vec()))
            .await;
        let plies = call
            .unwrap()
            .into_inner()
            .map(|response| response.unwrap().state.unwrap().ply());
        assert_eq!(plies.collect::<Vec<_>>().await, [0, 2, 4][..sent]);
    }
}

#[tokio::test]
async fn any_requests_get_one_response_each_and_rejections_change_nothing() {
    use pb::RejectionReason::{AlreadyStarted, InvalidMove, WrongPly};
    let server = Server::start(&[]);
    let client = connect(&server).await;
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let nums = rows::shaped("tie-rich", rng.usize(1..20), seed);
        let (mut model, _) = Session::start(Setup::new(Row::new(nums.clone()).unwrap())).unwrap();
        let (mut stream, mut last) = Match::start(&client, start_request(nums)).await.unwrap();
        while last.result.is_none() {
            let (mut turn, ply) = (pb::MakeMove::default(), model.position().ply());
            turn.side = rng.choice([1, 1, 2, 2, 0, 3, i32::MIN]).unwrap();
            turn.ply = rng
                .choice([None, Some(ply), Some(ply), Some(ply + 1), Some(u32::MAX)])
                .unwrap();
            let (request, reason) = match rng.u8(..8) {
                0 => (pb::PlayMatchRequest::default(), Some(InvalidMove)),
                1 => (
                    match_request(Action::Start(start_request(vec![1; rng.usize(..3000)]))),
                    Some(AlreadyStarted),
                ),
                _ if !(1..=2).contains(&turn.side) => {
                    (match_request(Action::Move(turn)), Some(InvalidMove))
                }
                _ => (
                    match_request(Action::Move(turn)),
                    turn.ply.filter(|&named| named != ply).map(|_| WrongPly),
                ),
            };
            let response = stream.exchange(request).await.unwrap();
            assert_eq!(
                response.rejection.as_ref().map(pb::Rejection::reason),
                reason
            );
            if reason.is_some() {
                assert_eq!((response.state, response.moves.len()), (last.state, 0));
            } else {
                let moves = model
                    .play([Side::Left, Side::Right][turn.side as usize - 1], None)
                    .unwrap();
                assert!(
                    response
                        .moves
                        .iter()
                        .copied()
                        .eq(moves.into_iter().map(Into::into))
                );
            }
            last = response;
        }
        assert_eq!(last.result, Some(model.summary().into()));
        assert_eq!(stream.responses.message().await.unwrap(), None);
    }
    assert!(!server.log().contains("panic"));
}

/// With default windows, h2 would end the connection for its many small frames.
#[tokio::test]
async fn thousands_of_matches_share_one_connection() {
    let server = Server::start(&["--log-level=warn"]);
    let client = connect(&server).await;
    let matches = (0..5000).map(|_| {
        let client = client.clone();
        tokio::spawn(async move {
            play_out(&client, start_request(vec![1; 6]))
                .await
                .2
                .outcome()
        })
    });
    assert!(
        join_all(matches)
            .await
            .into_iter()
            .all(|outcome| outcome.unwrap() == pb::Outcome::Draw)
    );
}

#[tokio::test]
async fn a_dealt_match_is_resumed_only_with_its_seed() {
    let server = Server::start(&[]);
    let client = connect(&server).await;
    let mut start: pb::StartMatch = message(json!({"deal": {"length": 9}, "moves": [2, 2]}));
    let status = Match::start(&client, start.clone()).await.err().unwrap();
    assert_eq!(status.code(), Code::InvalidArgument);
    assert!(status.message().starts_with("seed: "));
    start.seed = Some(0);
    let (_, first) = Match::start(&client, start).await.unwrap();
    assert_eq!(first.started.unwrap().seed, Some(0));
}
