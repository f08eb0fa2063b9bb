//! Stopping on a signal.

use coinrow::Side;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use crate::support::client::{Batch, Match, channel, connect, predict_request, start_request};
use crate::support::process::{Server, eventually};
use crate::support::raw::{self, Connection};

#[tokio::test]
async fn matches_may_finish_while_the_port_is_closed() {
    for signal in ["TERM", "INT"] {
        let mut server = Server::start(&["--shutdown-grace=1h"]);
        let (mut stream, _) = Match::start(&connect(&server).await, start_request(vec![1, 2]))
            .await
            .unwrap();
        let game = HealthCheckRequest {
            service: "game.v1.GameService".into(),
        };
        let mut watch = HealthClient::new(channel(&server).await)
            .watch(game)
            .await
            .unwrap()
            .into_inner();
        assert_eq!(
            watch.message().await.unwrap().unwrap().status(),
            ServingStatus::Serving
        );

        server.signal(signal);
        assert_eq!(
            watch.message().await.unwrap().unwrap().status(),
            ServingStatus::NotServing
        );
        assert!(std::net::TcpStream::connect(&server.address).is_err());
        assert_eq!(server.metric("live_matches"), 1);

        assert!(stream.play(Side::Left).await.result.is_some());
        assert_eq!(stream.responses.message().await.unwrap(), None);
        assert!(server.exit().await.success());
    }
}

#[tokio::test]
async fn nothing_outlasts_the_grace_period() {
    let mut server = Server::start(&["--shutdown-grace=200ms"]);
    let client = connect(&server).await;
    let (mut stream, _) = Match::start(&client, start_request(vec![1, 2]))
        .await
        .unwrap();
    let mut batch = Batch::open(&client).await.unwrap();
    let _silent = std::net::TcpStream::connect(&server.address).unwrap();
    let deaf = Connection::with_window(&server, 0).await;
    let _unread = deaf
        .call("Predict", raw::framed(&predict_request(vec![1])))
        .await
        .half_close();
    let unsent = deaf.call("Predict", raw::header(1 << 20).into()).await;
    eventually(|| server.metric("memory_budget_used_bytes") > 2 << 20).await;

    server.signal("TERM");
    let status = stream.responses.message().await.unwrap_err();
    assert!(
        status.code() == Code::Unavailable && status.message().contains("to resume"),
        "{status}"
    );
    assert_eq!(
        batch.responses.message().await.unwrap_err().code(),
        Code::Unavailable
    );
    assert_eq!(unsent.finish().await.unwrap().0, Code::Unavailable);
    assert!(server.exit().await.success());
    assert!(server.log().contains(r#"ending="shutdown""#));
}

#[tokio::test]
async fn a_second_signal_ends_the_wait() {
    let mut server = Server::start(&["--shutdown-grace=1h"]);
    let _live = Match::start(&connect(&server).await, start_request(vec![1, 2]))
        .await
        .unwrap();
    server.signal("INT");
    eventually(|| server.log().contains("shutting down")).await;
    server.signal("INT");
    assert!(server.exit().await.success());
}

/// A client that has not yet read the GOAWAY goes on calling, and none of those calls may fail.
#[tokio::test]
async fn every_call_that_is_accepted_before_the_goaway_is_answered() {
    let mut server = Server::start(&[]);
    let client = connect(&server).await;
    let callers = [(); 8].map(|()| {
        let mut client = client.clone();
        tokio::spawn(async move {
            loop {
                if let Err(status) = client.predict(predict_request(vec![1])).await {
                    return status;
                }
            }
        })
    });
    eventually(|| server.metric(r#"calls_total{method="Predict",status="OK"}"#) > 100).await;
    server.signal("TERM");
    for caller in callers {
        // The only failure is the client's own, when it finds that it cannot connect again.
        let status = caller.await.unwrap();
        assert!(std::error::Error::source(&status).is_some(), "{status}");
    }
    assert!(server.exit().await.success());
}

#[tokio::test(flavor = "multi_thread")]
async fn each_of_20_000_matches_is_told_how_to_resume_and_is_logged() {
    let mut server = Server::start(&["--shutdown-grace=0s"]);
    let mut endings = Vec::new();
    for _ in 0..20 {
        let client = connect(&server).await;
        let starts = (0..1000).map(|_| Match::start(&client, start_request(vec![1, 2])));
        for (mut stream, _) in futures_util::future::try_join_all(starts).await.unwrap() {
            endings.push(tokio::spawn(async move {
                let ending = stream.responses.message().await;
                drop(stream);
                ending.unwrap_err()
            }));
        }
    }
    server.signal("TERM");
    for ending in endings {
        let status = ending.await.unwrap();
        assert!(status.message().contains("to resume"), "{status}");
    }
    assert!(server.exit().await.success());
    assert_eq!(server.log().matches("match ended").count(), 20_000);
}
