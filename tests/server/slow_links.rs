//! What only real sockets can show about a client that reads slowly but steadily.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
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

/// The address of a proxy that has small buffers and passes replies slowly, and the count of the
/// bytes that it has passed.
async fn slow_link(server: &Server) -> (String, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let passed = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&passed);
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
                counter.fetch_add(count, Relaxed);
                sleep(Duration::from_millis(25)).await;
            }
            to_client.shutdown().await
        };
        tokio::select! {
            requests = io::copy(&mut from_client, &mut to_server) => requests.map(drop),
            replies = async { replies.await?; std::future::pending().await } => replies,
        }
    });
    (address, passed)
}

#[tokio::test]
async fn an_answer_that_is_crossing_a_slow_link_outlasts_a_shutdown() {
    let mut server = Server::start(&["--shutdown-grace=1h"]);
    let (address, _) = slow_link(&server).await;
    let endpoint = Endpoint::from_shared(format!("http://{address}")).unwrap();
    let channel = endpoint
        .http2_adaptive_window(true)
        .connect()
        .await
        .unwrap();
    let mut client = Client::new(channel);
    let answer = tokio::spawn(async move { client.predict(large_table()).await });
    let answered = r#"calls_total{method="Predict",status="OK"}"#;
    eventually(|| server.budget_used() > 1 << 20 || server.metric(answered) == 1).await;
    server.signal("TERM");
    assert_eq!(answer.await.unwrap().unwrap().get_ref().table.len(), 512);
    assert!(server.exit().await.success());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_short_call_overtakes_a_long_download() {
    use futures_util::future::join_all;

    use crate::support::raw::{self, Connection};

    let server = Server::start(&[]);
    let (address, passed) = slow_link(&server).await;
    let socket = tokio::net::TcpStream::connect(address).await.unwrap();
    let connection = Connection::over(socket, 16 << 20).await;
    let request = raw::framed(&large_table());
    let download = async |_| {
        connection
            .call("Predict", request.clone())
            .await
            .half_close()
    };
    let _downloads = join_all((0..4).map(download)).await;
    eventually(|| passed.load(Relaxed) > 100_000).await;

    let before = passed.load(Relaxed);
    let short: pb::PredictRequest = message(json!({"nums": [1, 2]}));
    let call = connection.call("Predict", raw::framed(&short)).await;
    assert_eq!(call.half_close().finish().await.unwrap().0, tonic::Code::Ok);
    let ahead_of_it = passed.load(Relaxed) - before;
    assert!(ahead_of_it < 800_000, "{ahead_of_it} bytes of 2,400,000");
}
