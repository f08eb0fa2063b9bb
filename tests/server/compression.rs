//! gzip.

use std::io::Write;

use bytes::Bytes;
use coinrow::Side;
use flate2::Compression;
use flate2::write::GzEncoder;
use prost::Message;
use tonic::Code;
use tonic::codec::CompressionEncoding::Gzip;

use crate::support::client::{Match, connect, predict_request, start_request};
use crate::support::process::Server;
use crate::support::raw::{self, Connection};
use crate::support::rows;

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut compressor = GzEncoder::new(Vec::new(), Compression::fast());
    compressor.write_all(bytes).unwrap();
    compressor.finish().unwrap()
}

fn flagged(payload: &[u8]) -> Bytes {
    [&[1], &raw::header(payload.len())[1..], payload]
        .concat()
        .into()
}

#[tokio::test]
async fn a_compressing_client_gets_the_same_answers() {
    let server = Server::start(&[]);
    let mut plain = connect(&server).await;
    let mut client = plain.clone().send_compressed(Gzip).accept_compressed(Gzip);
    for length in [1, 80, 90, 100_000] {
        let mut request = predict_request(rows::shaped("random", length, 1));
        request.include_line = true;
        let answer = client.predict(request.clone()).await.unwrap();
        assert_eq!(answer.metadata().get("grpc-encoding").unwrap(), "gzip");
        assert_eq!(
            answer.get_ref(),
            plain.predict(request).await.unwrap().get_ref()
        );
    }
    let (mut stream, _) = Match::start(&client, start_request(vec![1; 4]))
        .await
        .unwrap();
    assert_eq!(stream.play(Side::Left).await.moves.len(), 2);
}

#[tokio::test]
async fn answers_are_compressed_only_for_a_client_that_compressed_and_accepts_gzip() {
    let server = Server::start(&[]);
    let connection = Connection::open(&server).await;
    let mut request = predict_request(vec![1; 50_000]);
    request.include_line = true;
    for (sent, accepted, is_compressed) in [
        ("identity", "gzip", false),
        ("gzip", "identity", false),
        ("gzip", "x-gzip,deflate", false),
        ("gzip", "identity, deflate, gzip", true),
    ] {
        let body = match sent {
            "gzip" => flagged(&gzipped(&request.encode_to_vec())),
            _ => raw::framed(&request),
        };
        let headers = [("grpc-encoding", sent), ("grpc-accept-encoding", accepted)];
        let call = connection
            .call_with(&raw::game("Predict"), &headers, body)
            .await;
        let (_, answer) = call.half_close().read_all().await.unwrap();
        assert_eq!(
            (answer[0] == 1, answer.len() < 2000),
            (is_compressed, is_compressed)
        );
    }
}

#[tokio::test]
async fn a_client_that_only_sends_gzip_is_answered_and_told_that_gzip_is_accepted() {
    let server = Server::start(&[]);
    let mut client = connect(&server).await.send_compressed(Gzip);
    let answer = client.predict(predict_request(vec![1, 5])).await.unwrap();
    let refusal = client.predict(predict_request(vec![])).await.unwrap_err();
    for metadata in [answer.metadata(), refusal.metadata()] {
        assert_eq!(
            metadata.get("grpc-accept-encoding").unwrap(),
            "gzip,identity"
        );
    }
}

#[tokio::test]
async fn a_message_is_charged_and_limited_as_it_inflates() {
    let megabyte = gzipped(&vec![0; 1 << 20]);
    let bomb = flagged(&megabyte.repeat(50));
    for (flag, encoding, body, code) in [
        (
            "--max-row-length=1000",
            "gzip",
            bomb.clone(),
            Code::OutOfRange,
        ),
        (
            "--memory-budget=2MiB",
            "gzip",
            bomb,
            Code::ResourceExhausted,
        ),
        (
            "--log-level=info",
            "gzip",
            flagged(&megabyte[..99]),
            Code::Internal,
        ),
        (
            "--log-level=info",
            "identity",
            flagged(&megabyte),
            Code::Internal,
        ),
        (
            "--log-level=info",
            "snappy",
            flagged(&megabyte),
            Code::Unimplemented,
        ),
    ] {
        let server = Server::start(&[flag]);
        let connection = Connection::open(&server).await;
        let call = connection
            .call_with(&raw::game("Predict"), &[("grpc-encoding", encoding)], body)
            .await;
        assert_eq!(call.half_close().finish().await.unwrap().0, code);
        drop(connection);
        server.becomes_empty().await;
    }
}
