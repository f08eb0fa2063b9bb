//! Who a client is, and what one client cannot do to another.

use std::fs;

use bytes::Bytes;
use coinrow::Side;
use coinrow::pb::play_match_request::Action;
use coinrow::server::NamedTokens;
use futures_util::future::join_all;
use tonic::Code;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use crate::support::certificates;
use crate::support::client::{
    Client, Match, channel, check_health, connect, match_request, move_request, predict_request,
    recursion_request, start_request,
};
use crate::support::process::{CONNECTION_BYTES, PATIENCE, Server, eventually, serve};
use crate::support::raw::{self, Connection};

/// Checks health, and plays a whole match on 1,000 numbers, as a new client.
async fn a_bystander_is_served(server: &Server) {
    check_health(channel(server).await).await.unwrap();
    let client = connect(server).await;
    let (mut stream, _) = Match::start(&client, start_request(vec![1; 1000]))
        .await
        .unwrap();
    while stream.play(Side::Left).await.result.is_none() {}
}

/// Starts matches of shrinking lengths on a new connection, until not even the shortest fits.
async fn hog(server: &Server) -> Vec<Match> {
    let (client, mut held) = (connect(server).await, Vec::new());
    for length in [20_000, 600, 2] {
        while let Ok((stream, _)) = Match::start(&client, start_request(vec![1; length])).await {
            held.push(stream);
        }
    }
    held
}

#[tokio::test]
async fn a_client_alone_gets_most_of_the_budget_and_dozens_leave_room_for_a_bystander() {
    let server = Server::start(&["--memory-budget=128MiB"]);
    let mut hogs = vec![hog(&server).await];
    assert!(server.budget_used() > 111 << 20);
    for _ in 0..40 {
        hogs.push(hog(&server).await);
    }
    a_bystander_is_served(&server).await;
    for stream in hogs.iter_mut().flatten() {
        assert_eq!(stream.play(Side::Left).await.moves.len(), 2);
    }
}

#[tokio::test]
async fn a_bystander_waits_for_few_of_the_jobs_that_another_client_has_queued() {
    let server = Server::start(&[]);
    let (connection, mut client) = (Connection::open(&server).await, connect(&server).await);
    let (mut live, _) = Match::start(&client, start_request(vec![1; 20]))
        .await
        .unwrap();
    let cores = std::thread::available_parallelism().unwrap().get() as u64;
    let job = async |_| {
        connection
            .call("Predict", raw::framed(&recursion_request(24)))
            .await
            .half_close()
    };
    let _queued = join_all((0..150 * cores).map(job)).await;
    let finished = || server.metric(r#"calls_total{method="Predict",status="OK"}"#);
    eventually(|| finished() > 0).await;

    for step in 0..5 {
        let before = finished();
        match step {
            0 => drop(
                Match::start(&client, start_request(vec![1; 50_000]))
                    .await
                    .unwrap(),
            ),
            1 => drop(
                client
                    .predict(predict_request(vec![1; 50_000]))
                    .await
                    .unwrap(),
            ),
            _ => drop(live.play(Side::Left).await),
        }
        assert!(finished() - before <= 5 * cores, "step {step}");
    }
    assert!(finished() < 100 * cores);
}

#[tokio::test]
async fn a_match_may_send_all_its_moves_ahead_when_the_budget_is_spent() {
    let server = Server::start(&["--memory-budget=16MiB"]);
    let client = connect(&server).await;
    let (mut stream, _) = Match::start(&client, start_request(vec![1; 60_000]))
        .await
        .unwrap();
    let _hog = hog(&server).await;
    (0..30_000).for_each(|_| stream.requests.send(move_request(Side::Left)).unwrap());
    while stream
        .responses
        .message()
        .await
        .unwrap()
        .unwrap()
        .result
        .is_none()
    {}
}

#[tokio::test]
async fn health_watchers_crowd_out_neither_checks_nor_the_game() {
    let server = Server::start(&["--memory-budget=64MiB"]);
    let connection = Connection::open(&server).await;
    let call = async |path| {
        connection
            .call_with(path, &[], raw::header(0).into())
            .await
            .half_close()
    };
    let mut watchers = join_all((0..11_000).map(|_| call(raw::WATCH))).await;
    let last = watchers.pop().unwrap();
    assert_eq!(last.finish().await.unwrap().0, Code::ResourceExhausted);
    assert!((14 << 20..17 << 20).contains(&server.budget_used()));
    assert_eq!(call(raw::CHECK).await.finish().await.unwrap().0, Code::Ok);
    a_bystander_is_served(&server).await;
}

#[tokio::test]
async fn connections_are_charged_and_unused_ones_make_room() {
    let server = Server::start(&["--memory-budget=1MiB"]);
    let first = Connection::open(&server).await;
    eventually(|| server.budget_used() == CONNECTION_BYTES).await;
    drop(first);
    eventually(|| server.budget_used() == 0).await;

    let _unused = join_all((0..400).map(|_| Connection::open(&server))).await;
    check_health(channel(&server).await).await.unwrap();
    eventually(|| server.budget_used() <= (4 + 16) << 20).await;
}

#[tokio::test]
async fn two_hundred_clients_that_keep_being_refused_keep_their_connections() {
    let server = Server::start(&["--memory-budget=1MiB"]);
    let client = async |_| {
        let connection = Connection::open(&server).await;
        for _ in 0..5 {
            let call = connection
                .call("Predict", raw::header(1 << 20).into())
                .await;
            assert_eq!(
                call.half_close().finish().await.unwrap().0,
                Code::ResourceExhausted
            );
        }
        connection
    };
    join_all((0..200).map(client)).await;
}

#[tokio::test]
async fn idle_channels_that_once_had_many_calls_leave_room_for_a_newcomer() {
    let server = Server::start(&["--memory-budget=16MiB", "--log-level=warn"]);
    let mut idle = Vec::new();
    // Together they are charged more than the budget.
    for _ in 0..170 {
        let client = connect(&server).await;
        let burst = (0..150).map(|_| Match::start(&client, start_request(vec![1; 4])));
        drop(join_all(burst).await);
        idle.push(client);
    }
    eventually(|| server.metric("live_matches") == 0).await;
    // A connection counts as busy for a moment after its last call.
    let client = connect(&server).await;
    let start = async || Match::start(&client, start_request(vec![1; 100_000])).await;
    let serve = async { while start().await.is_err() {} };
    tokio::time::timeout(PATIENCE, serve).await.unwrap();
    // A channel whose connection was closed opens another.
    let answer = idle[0].predict(predict_request(vec![1, 5])).await.unwrap();
    assert_eq!(answer.get_ref().margin(), 4);
}

#[tokio::test]
async fn connections_that_grow_under_their_matches_leave_room_for_health_checks() {
    let server = Server::start(&["--memory-budget=24MiB"]);
    let start = raw::framed(&match_request(Action::Start(start_request(vec![1; 4]))));
    let mut open = Vec::new();
    for _ in 0..440 {
        let connection = Connection::open(&server).await;
        open.push((
            connection.call("PlayMatch", start.clone()).await,
            connection,
        ));
    }
    eventually(|| server.metric("live_matches") == 440).await;
    // A burst of calls makes h2's tables grow, and that cannot be refused.
    for (_, connection) in &open {
        let calls = join_all((0..50).map(|_| connection.call("Invented", Bytes::new()))).await;
        join_all(calls.into_iter().map(|call| call.half_close().finish())).await;
    }
    assert!(server.budget_used() > 24 << 20, "{}", server.budget_used());
    for _ in 0..3 {
        let check = async { check_health(channel(&server).await).await };
        tokio::time::timeout(PATIENCE, check)
            .await
            .unwrap()
            .unwrap();
    }
}

#[tokio::test]
async fn a_named_token_is_one_client_on_all_its_connections() {
    let folder = tempfile::tempdir().unwrap();
    let file = "\u{feff}# Our bots\r\nred\tr3d\r\n\r\nblue  b1ue # until May\r\nred r3d-new";
    fs::write(folder.path().join("clients"), file).unwrap();
    let mut command = serve(&["--clients-file=clients", "--memory-budget=64MiB"]);
    let server = Server::spawn(command.current_dir(&folder).env("COINROW_TOKEN", "shared"));
    let upload = async |token: &str, size: usize| {
        let (connection, header) = (Connection::open(&server).await, format!("Bearer {token}"));
        let headers = [("authorization", header.as_str())];
        let call = connection
            .call_with(&raw::game("Predict"), &headers, raw::header(size).into())
            .await;
        (call, connection)
    };
    let held =
        |name: &str| server.metric(&format!(r#"client_memory_bytes{{client="{name}"}}"#)) >> 20;
    let _open = [
        upload("r3d", 10 << 20).await,
        upload("r3d-new", 10 << 20).await,
        upload("b1ue", 1 << 20).await,
    ];
    let _shared = upload("shared", 5 << 20).await;
    eventually(|| (held("red"), held("blue"), server.budget_used() >> 20) == (40, 2, 52)).await;

    for (token, code) in [
        ("r3d", Code::ResourceExhausted),
        ("red", Code::Unauthenticated),
    ] {
        let (call, _connection) = upload(token, 5 << 20).await;
        assert_eq!(call.finish().await.unwrap().0, code);
    }
    let calls = |name: &str| server.metric(&format!(r#"client_calls_total{{client="{name}"}}"#));
    assert_eq!((calls("red"), calls("blue")), (3, 1));
    assert_eq!(
        server
            .scrape("/metrics")
            .matches("client_calls_total{")
            .count(),
        2
    );
    eventually(|| server.log().matches("call refused").count() == 2).await;
    assert!(server.log().contains(r#"client="red""#) && !server.log().contains("r3d"));
}

#[test]
fn a_bad_clients_file_names_its_line_and_never_a_token() {
    for (text, words) in [
        ("a s3cret\nb,s3cret2", "line 2: write a name and a token"),
        ("my bot s3cret", "line 1: write a name and a token"),
        (
            "a s3cret\n\nb s3cret",
            "line 3: this token is on line 1 too",
        ),
        ("name token\na s3cret", "line 1: this looks like a header"),
        ("a \"s3cret\"", "without quotes"),
        ("a: s3cret", "a name is"),
        ("a s3crét", "printable ASCII"),
    ] {
        let error = text.parse::<NamedTokens>().unwrap_err().to_string();
        assert!(error.contains(words) && !error.contains("s3cr"), "{error}");
    }
}

#[tokio::test]
async fn a_certificate_is_one_client_on_all_its_connections() {
    let folder = tempfile::tempdir().unwrap();
    certificates::write(folder.path());
    let flags = [
        "--tls-cert=server.pem",
        "--tls-key=server.key",
        "--tls-client-ca=ca.pem",
    ];
    let server = Server::spawn(serve(&flags).current_dir(&folder));
    let read = |name| fs::read(folder.path().join(name)).unwrap();
    let tls = ClientTlsConfig::new()
        .ca_certificate(Certificate::from_pem(read("ca.pem")))
        .identity(Identity::from_pem(read("client.pem"), read("client.key")));
    let endpoint = Endpoint::from_shared(format!("https://{}", server.address)).unwrap();
    let endpoint = endpoint.tls_config(tls).unwrap();
    let (mut open, mut held) = (Vec::new(), Vec::new());
    for _ in 0..2 {
        let client = Client::new(endpoint.connect().await.unwrap());
        open.push(
            Match::start(&client, start_request(vec![1; 20]))
                .await
                .unwrap(),
        );
        held.push(server.metric(r#"client_memory_bytes{client="CN=client"}"#));
    }
    assert!(
        (1..=8 << 10).contains(&held[0]) && held[1] == 2 * held[0],
        "{held:?}"
    );
}
