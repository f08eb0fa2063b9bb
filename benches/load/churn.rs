//! A million matches, each started and then abandoned in one of four ways.

use bytes::Bytes;
use coinrow::pb::play_match_request::Action;
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use h2::Reason;
use tonic::{Code, Status};

use crate::size;
use crate::support::client::{match_request, start_request};
use crate::support::process::Server;
use crate::support::raw::{self, Connection};
use crate::support::rows;

const ROUNDS: usize = 10;
const CONNECTIONS_A_ROUND: usize = 100;
const MATCHES_A_CONNECTION: usize = 1000;

#[derive(Clone, Copy)]
enum Way {
    Cancel,
    HalfClose,
    Disconnect,
    GoQuiet,
}

pub async fn run() {
    let server = Server::start(&["--idle-timeout=2s", "--log-level=warn"]);
    let start = raw::framed(&match_request(Action::Start(start_request(rows::shaped(
        "random", 20, 1,
    )))));
    let mut memory = Vec::new();
    for _ in 0..ROUNDS {
        let ways = [Way::Cancel, Way::HalfClose, Way::Disconnect, Way::GoQuiet]
            .into_iter()
            .cycle();
        let connections = stream::iter(ways.take(CONNECTIONS_A_ROUND));
        connections
            .for_each_concurrent(10, |way| abandon(&server, &start, way))
            .await;
        server.becomes_empty().await;
        memory.push(server.memory());
    }
    let ended = ["abandoned", "idle"]
        .map(|ending| server.metric(&format!(r#"matches_ended_total{{ending="{ending}"}}"#)));
    assert_eq!(ended.iter().sum::<u64>(), 1_000_000);
    let (early, late) = memory.split_at(ROUNDS / 2);
    let growth = *late.iter().max().unwrap() as f64 / *early.iter().max().unwrap() as f64;
    println!(
        "churn: {} matches abandoned and {} timed out; the gauges are at zero; the second half's \
         most memory is {growth:.2} of the first's",
        ended[0], ended[1],
    );
    let memory: Vec<String> = memory
        .into_iter()
        .map(|bytes| size(bytes).to_string())
        .collect();
    println!("churn: memory after each 100,000: {}", memory.join(", "));
}

async fn abandon(server: &Server, start: &Bytes, way: Way) {
    let connection = Connection::open(server).await;
    let one = async |_| {
        let mut call = connection.call("PlayMatch", start.clone()).await;
        let mut body = call.response.await.unwrap().into_body();
        body.data().await.unwrap().unwrap();
        let mut status = async || {
            Status::from_header_map(&body.trailers().await.unwrap().unwrap())
                .unwrap()
                .code()
        };
        match way {
            Way::Cancel => call.request.send_reset(Reason::CANCEL),
            Way::HalfClose => {
                call.request.send_data(Bytes::new(), true).unwrap();
                assert_eq!(status().await, Code::Ok);
            }
            Way::Disconnect => {}
            Way::GoQuiet => assert_eq!(status().await, Code::DeadlineExceeded),
        }
        call.request
    };
    // The connection is cut first, with the streams that remain still open.
    let streams = join_all((0..MATCHES_A_CONNECTION).map(one)).await;
    drop((connection, streams));
}
