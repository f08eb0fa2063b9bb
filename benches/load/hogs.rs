//! Careless clients of every known kind, each beside a bystander.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use coinrow::pb::play_match_request::Action;
use coinrow::{Side, pb};
use futures_util::future::{LocalBoxFuture, join_all, pending};
use futures_util::{FutureExt, StreamExt, stream};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tonic::Code;

use crate::bystander::{Bystander, p99};
use crate::support::client::{
    match_request, message, move_request, predict_request, recursion_request, start_request,
};
use crate::support::process::Server;
use crate::support::raw::{self, Connection};
use crate::{memory_verdict, verdict};

const DURATION: Duration = Duration::from_secs(6);
const SMALL: usize = 64 << 20;
const DEFAULT: usize = 1 << 30;

/// A load counts its calls that are served, and holds what it has opened until it is dropped.
type Load = for<'a> fn(&'a Server, &'a Cell<usize>) -> LocalBoxFuture<'a, ()>;

pub async fn run() {
    let loads: [(&str, usize, Load); 15] = [
        ("300 queued long jobs", DEFAULT, |s, n| {
            jobs(s, n, 24, 1, 300).boxed_local()
        }),
        ("long jobs, 16 connections of 4", DEFAULT, |s, n| {
            jobs(s, n, 24, 16, 4).boxed_local()
        }),
        ("short jobs, 100 connections of 100", DEFAULT, |s, n| {
            jobs(s, n, 15, 100, 100).boxed_local()
        }),
        ("tiny jobs, 100 connections of 100", DEFAULT, |s, n| {
            jobs(s, n, 8, 100, 100).boxed_local()
        }),
        ("150 idle matches", DEFAULT, |s, n| {
            idle_matches(s, n).boxed_local()
        }),
        ("74 stalled uploads", DEFAULT, |s, _| {
            stalled_uploads(s).boxed_local()
        }),
        ("200 matches that never read", SMALL, |s, _| {
            never_reading(s, 100, 2).boxed_local()
        }),
        ("1,200 matches that never read", SMALL, |s, _| {
            never_reading(s, 12, 100).boxed_local()
        }),
        ("11,000 health watchers", SMALL, |s, n| {
            watchers(s, n).boxed_local()
        }),
        ("16 batches that send ahead", SMALL, |s, n| {
            batches(s, n, 16, 10_000).boxed_local()
        }),
        (
            "2 connections of 800 batches that send ahead",
            DEFAULT,
            |s, n| {
                join_all([(); 2].map(|()| batches(s, n, 800, 500)))
                    .map(drop)
                    .boxed_local()
            },
        ),
        ("5,000 unused connections", SMALL, |s, _| {
            unused_connections(s).boxed_local()
        }),
        ("bursts of 3,000 calls on 200 connections", SMALL, |s, n| {
            bursts(s, n).boxed_local()
        }),
        ("800 connections that cancel 2,000 calls", SMALL, |s, _| {
            cancelled_calls(s).boxed_local()
        }),
        ("a log that nobody reads", SMALL, |s, n| {
            short_matches(s, n).boxed_local()
        }),
    ];
    for (name, budget, load) in loads {
        // Only the last load logs enough to fill the pipe.
        let server = Arc::new(Server::with_unread_log(&[
            "--memory-budget",
            &budget.to_string(),
        ]));
        let (bystander, served) = (Bystander::start(&server).await, Cell::new(0));
        timeout(DURATION, load(&server, &served)).await.ok();
        let (found, peak) = (bystander.finish(), server.peak_memory());
        let is_prompt = p99(&found.moves).max(p99(&found.checks)) <= Duration::from_millis(100);
        println!(
            "hogs: {name}: {} served; {}; {found} (in 100 ms, with no failure: {})",
            served.get(),
            memory_verdict(peak, budget),
            verdict(is_prompt && found.failures.is_empty()),
        );
    }
}

async fn connections(server: &Server, count: usize) -> Vec<Connection> {
    join_all((0..count).map(|_| Connection::open(server))).await
}

/// Makes one call after another with `body`, from `callers` callers on each connection.
async fn repeat(
    connections: &[Connection],
    callers: usize,
    method: &str,
    body: Bytes,
    served: &Cell<usize>,
) {
    let caller = async |connection: &Connection| {
        for _ in 0..100_000 {
            let call = connection.call(method, body.clone()).await.half_close();
            assert_eq!(call.finish().await.unwrap().0, Code::Ok);
            served.update(|count| count + 1);
        }
    };
    let all = connections.iter().cycle().take(connections.len() * callers);
    stream::iter(all).for_each_concurrent(None, caller).await;
}

async fn jobs(server: &Server, served: &Cell<usize>, length: usize, count: usize, callers: usize) {
    let body = raw::framed(&recursion_request(length));
    repeat(
        &connections(server, count).await,
        callers,
        "Predict",
        body,
        served,
    )
    .await;
}

async fn short_matches(server: &Server, served: &Cell<usize>) {
    let start = raw::framed(&match_request(Action::Start(start_request(vec![1, 2]))));
    repeat(
        &connections(server, 1).await,
        16,
        "PlayMatch",
        start,
        served,
    )
    .await;
}

async fn batches(server: &Server, served: &Cell<usize>, count: usize, rows: usize) {
    let connection = Connection::open(server).await;
    let mut row = pb::PredictBatchRequest::default();
    row.request = Some(predict_request(vec![1, 5, 2]));
    let row = raw::framed(&row);
    let batch = async |_| {
        for _ in 0..100 {
            let mut call = connection.call("PredictBatch", Bytes::new()).await;
            (0..rows).for_each(|_| call.request.send_data(row.clone(), false).unwrap());
            assert_eq!(call.half_close().finish().await.unwrap().0, Code::Ok);
            served.update(|total| total + rows);
        }
    };
    join_all((0..count).map(batch)).await;
}

async fn idle_matches(server: &Server, served: &Cell<usize>) {
    let (client, mut open) = (crate::support::client::connect(server).await, Vec::new());
    for _ in 0..150 {
        let start = message(json!({"deal": {"length": 100_000}}));
        open.extend(
            crate::support::client::Match::start(&client, start)
                .await
                .map(|it| it.0),
        );
        served.set(open.len());
    }
    pending().await
}

async fn stalled_uploads(server: &Server) {
    let connection = Connection::open(server).await;
    let _open =
        join_all((0..74).map(|_| connection.call("Predict", raw::header(7_200_000).into()))).await;
    pending().await
}

/// Each match sends a window's worth of stale moves, a frame each.
async fn never_reading(server: &Server, count: usize, matches: usize) {
    let start = raw::framed(&match_request(Action::Start(start_request(vec![1; 20]))));
    let mut stale = move_request(Side::Left);
    if let Some(Action::Move(turn)) = &mut stale.action {
        turn.ply = Some(99);
    }
    let connections = join_all((0..count).map(|_| Connection::with_window(server, 1 << 10))).await;
    let all = connections.iter().cycle().take(count * matches);
    let mut calls =
        join_all(all.map(|connection| connection.call("PlayMatch", start.clone()))).await;
    let stale = raw::framed(&stale);
    for _ in 0..24 {
        for call in &mut calls {
            (0..1000).for_each(|_| drop(call.request.send_data(stale.clone(), false)));
            tokio::task::yield_now().await;
        }
    }
    pending().await
}

async fn watchers(server: &Server, served: &Cell<usize>) {
    let (connection, mut open) = (Connection::open(server).await, Vec::new());
    for _ in 0..11_000 {
        let call = connection
            .call_with(raw::WATCH, &[], raw::header(0).into())
            .await
            .half_close();
        let response = call.response.await.unwrap();
        served.update(|count| count + usize::from(!response.headers().contains_key("grpc-status")));
        open.push(response);
    }
    pending().await
}

/// Each connection in turn opens many calls at once, ends them, and stays open.
async fn bursts(server: &Server, served: &Cell<usize>) {
    let mut open = Vec::new();
    for _ in 0..200 {
        let connection = Connection::open(server).await;
        let calls = join_all((0..3000).map(|_| connection.call("PlayMatch", Bytes::new()))).await;
        let mut admitted = Vec::new();
        for call in calls {
            admitted.push((call.response.await, call.request));
        }
        served.update(|count| count + 1);
        open.push(connection);
    }
    pending().await
}

/// Each connection holds a match, and then all of them at once send calls and cancel them.
async fn cancelled_calls(server: &Server) {
    let start = raw::framed(&match_request(Action::Start(start_request(vec![1; 20]))));
    let mut opening = raw::PREFACE.to_vec();
    opening.extend(raw::headers_frame(1, "PlayMatch"));
    opening.extend(raw::frame(raw::DATA, 0, 1, &start));
    let streams = (3..4003).step_by(2);
    let cancel = |id| raw::frame(raw::RESET, 0, id, &[0, 0, 0, 8]);
    let burst: Vec<u8> = streams
        .flat_map(|id| [raw::headers_frame(id, "PlayMatch"), cancel(id)].concat())
        .collect();
    let mut open = Vec::new();
    for _ in 0..800 {
        let mut socket = TcpStream::connect(&server.address).await.unwrap();
        socket.write_all(&opening).await.unwrap();
        open.push(socket);
    }
    join_all(open.iter_mut().map(|socket| socket.write_all(&burst))).await;
    pending().await
}

async fn unused_connections(server: &Server) {
    let mut open = Vec::new();
    for _ in 0..5000 {
        let mut socket = TcpStream::connect(&server.address).await.unwrap();
        socket.write_all(raw::PREFACE).await.unwrap();
        open.push(socket);
    }
    pending().await
}
