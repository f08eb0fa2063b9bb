//! What only real sockets can show about a client that reads slowly but steadily.

use std::time::Duration;

use coinrow::pb;
use serde_json::json;
use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket};
use tokio::time::sleep;
use tonic::transport::Endpoint;

use crate::support::client::{Client, message};
use crate::support::process::{Server, eventually};

/// A request whose answer has about 600 kB.
fn large_table() -> pb::PredictRequest {
    let nums: Vec<i64> = (0..512).map(|place| (place * 7919 % 1009) << 22).collect();
    message(json!({"nums": nums, "includeTable": true}))
}

/// A client with adaptive windows, behind a proxy that has small buffers and passes replies slowly.
async fn slow_client(server: &Server) -> Client {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    let upstream = TcpSocket::new_v4().unwrap();
    upstream.set_recv_buffer_size(32 << 10).unwrap();
    upstream.set_send_buffer_size(32 << 10).unwrap();
    let mut upstream = upstream
        .connect(server.address.parse().unwrap())
        .await
        .unwrap();
    tokio::spawn(async move {
        let (mut client, _) = listener.accept().await?;
        let ((mut from_client, mut to_client), (mut from_server, mut to_server)) =
            (client.split(), upstream.split());
        let replies = async {
            let mut buffer = [0; 8 << 10];
            while let count @ 1.. = from_server.read(&mut buffer).await? {
                to_client.write_all(&buffer[..count]).await?;
                sleep(Duration::from_millis(25)).await;
            }
            to_client.shutdown().await
        };
        tokio::select! {
            requests = io::copy(&mut from_client, &mut to_server) => requests.map(drop),
            replies = async { replies.await?; std::future::pending().await } => replies,
        }
    });
    let endpoint = Endpoint::from_shared(url)
        .unwrap()
        .http2_adaptive_window(true);
    Client::new(endpoint.connect().await.unwrap())
}

#[tokio::test]
async fn an_answer_that_is_crossing_a_slow_link_outlasts_a_shutdown() {
    let mut server = Server::start(&["--shutdown-grace=1h"]);
    let mut client = slow_client(&server).await;
    let answer = tokio::spawn(async move { client.predict(large_table()).await });
    let answered = r#"calls_total{method="Predict",status="OK"}"#;
    eventually(|| server.budget_used() > 1 << 20 || server.metric(answered) == 1).await;
    server.signal("TERM");
    assert_eq!(answer.await.unwrap().unwrap().get_ref().table.len(), 512);
    assert!(server.exit().await.success());
}
