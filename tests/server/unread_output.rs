//! A client that keeps sending to a busy server, and does not read what comes back.

use std::time::Duration;

use coinrow::pb::play_match_request::Action;
use coinrow::server::Settings;
use futures_util::future::join_all;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::{sleep, timeout};
use tonic::Code;

use crate::embedded;
use crate::support::client::{match_request, predict_request, start_request};
use crate::support::raw::{self, Connection};

const MIB: usize = 1 << 20;
const MOMENT: Duration = Duration::from_secs(1);

#[tokio::test(start_paused = true)]
async fn reading_waits_before_it_takes_the_reserve_and_nobody_loses_an_answer() {
    for (budget, matches) in [(16 * MIB, 500), (64 * MIB, 620)] {
        flood_beside(budget, matches).await;
    }
}

/// Floods a server on which another client has asked for `matches`.
async fn flood_beside(budget: usize, matches: usize) {
    let mut settings = Settings::default();
    settings.memory_budget = budget;
    let (server, [mut careless, filler, polite]) = embedded::start(settings);
    let start = raw::framed(&match_request(Action::Start(start_request(vec![1; 200]))));

    // With a live match, the connection is not idle, so only the limit on output holds it back.
    let opening = [
        raw::PREFACE,
        &raw::headers_frame(1, "PlayMatch"),
        &raw::frame(raw::DATA, 0, 1, &start),
    ];
    careless.write_all(&opening.concat()).await.unwrap();
    sleep(MOMENT).await;
    let filler = Connection::over(filler, 1 << 16).await;
    let _matches = join_all((0..matches).map(|_| filler.call("PlayMatch", start.clone()))).await;
    sleep(MOMENT).await;

    // Each ping is answered by a frame of the same size.
    let pings = raw::frame(raw::PING, 0, 0, b"anybody?").repeat(MIB);
    let mut sent = 0;
    while sent < pings.len()
        && let Ok(count) = timeout(MOMENT, careless.write(&pings[sent..])).await
    {
        sent += count.unwrap();
    }
    assert!((2 * MIB..pings.len()).contains(&sent), "{sent}");
    assert!(server.charged_bytes() <= budget * 7 / 8 + 8 * MIB);

    let polite = Connection::over(polite, 1 << 16).await;
    let request = raw::framed(&predict_request(vec![1, 5, 2]));
    let call = polite.call("Predict", request).await.half_close();
    assert_eq!(call.finish().await.unwrap().0, Code::Ok);

    // Reading goes on once there is room, even if the client has still read nothing.
    drop(filler);
    let more = timeout(3 * MOMENT, careless.write(&pings[sent..])).await;
    sent += more.unwrap().unwrap();

    let mut received = Vec::new();
    let reading = timeout(MOMENT, careless.read_to_end(&mut received));
    reading.await.expect_err("the connection stays open");
    let answers = received.windows(8).filter(|&it| it == b"anybody?").count();
    assert_eq!(answers, sent / 17);
}
