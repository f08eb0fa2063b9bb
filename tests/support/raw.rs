//! A bare HTTP/2 client, for what a well-behaved gRPC client would never do.

use bytes::Bytes;
use h2::SendStream;
use h2::client::{Builder, ResponseFuture, SendRequest};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::task::JoinHandle;
use tonic::{Code, Status};

use super::client::{CONNECTION_WINDOW, STREAM_WINDOW};
use super::process::Server;

/// What opens every connection: the magic words, and empty settings.
pub const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n\0\0\0\x04\0\0\0\0\0";

/// A connection, cut without a word when dropped.
pub struct Connection {
    pub calls: SendRequest<Bytes>,
    pub driver: JoinHandle<Result<(), h2::Error>>,
}

pub struct Call {
    pub request: SendStream<Bytes>,
    pub response: ResponseFuture,
}

impl Connection {
    pub async fn open(server: &Server) -> Self {
        Self::with_window(server, STREAM_WINDOW).await
    }

    /// A connection that takes `window` bytes of each response before it must be read.
    pub async fn with_window(server: &Server, window: u32) -> Self {
        let socket = TcpStream::connect(&server.address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        Self::over(socket, window).await
    }

    pub async fn over(
        socket: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        window: u32,
    ) -> Self {
        let mut builder = Builder::new();
        builder
            .initial_window_size(window)
            .initial_connection_window_size(CONNECTION_WINDOW);
        let (calls, driver) = builder
            .max_local_error_reset_streams(None)
            .handshake(socket)
            .await
            .unwrap();
        Self {
            calls,
            driver: tokio::spawn(driver),
        }
    }

    /// Calls a method of the game and sends `body`, without ending the request.
    pub async fn call(&self, method: &str, body: Bytes) -> Call {
        self.call_with(&game(method), &[], body).await
    }

    /// Calls any path, with headers that are added to gRPC's usual ones or replace them.
    pub async fn call_with(
        &self,
        path: &str,
        headers: &[(&'static str, &str)],
        body: Bytes,
    ) -> Call {
        let mut head = http::Request::post(format!("http://coinrow{path}"));
        for &(name, value) in [("content-type", "application/grpc"), ("te", "trailers")]
            .iter()
            .chain(headers)
        {
            head.headers_mut()
                .unwrap()
                .insert(name, value.parse().unwrap());
        }
        let mut calls = self.calls.clone().ready().await.unwrap();
        let (response, mut request) = calls.send_request(head.body(()).unwrap(), false).unwrap();
        if !body.is_empty() {
            request.send_data(body, false).ok();
        }
        Call { request, response }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.driver.abort();
    }
}

impl Call {
    pub fn half_close(mut self) -> Self {
        self.request.send_data(Bytes::new(), true).ok();
        self
    }

    /// Reads to the end, and returns the status code with the count of body bytes before it.
    pub async fn finish(self) -> Result<(Code, usize), h2::Error> {
        let (status, body) = self.read_all().await?;
        Ok((status.code(), body.len()))
    }

    pub async fn read_all(self) -> Result<(Status, Vec<u8>), h2::Error> {
        let (head, mut body) = self.response.await?.into_parts();
        let mut bytes = Vec::new();
        if let Some(status) = Status::from_header_map(&head.headers) {
            return Ok((status, bytes));
        }
        while let Some(data) = body.data().await.transpose()? {
            bytes.extend(&data);
            body.flow_control().release_capacity(data.len())?;
        }
        let trailers = body.trailers().await?.expect("trailers");
        Ok((Status::from_header_map(&trailers).expect("a status"), bytes))
    }
}

pub const WATCH: &str = "/grpc.health.v1.Health/Watch";
pub const CHECK: &str = "/grpc.health.v1.Health/Check";

/// The path of one of the game's methods.
pub fn game(method: &str) -> String {
    format!("/game.v1.GameService/{method}")
}

/// The five bytes that announce a message of `size` bytes.
pub fn header(size: usize) -> Vec<u8> {
    [&[0], &(size as u32).to_be_bytes()[..]].concat()
}

pub fn framed(message: &impl prost::Message) -> Bytes {
    [header(message.encoded_len()), message.encode_to_vec()]
        .concat()
        .into()
}

/// Some of HTTP/2's types of frame.
pub const DATA: u8 = 0;
pub const HEADERS: u8 = 1;
pub const RESET: u8 = 3;
pub const PING: u8 = 6;

/// The bytes of an HTTP/2 frame.
pub fn frame(kind: u8, flags: u8, stream: u32, payload: &[u8]) -> Vec<u8> {
    let length = &(payload.len() as u32).to_be_bytes()[1..];
    [length, &[kind, flags], &stream.to_be_bytes(), payload].concat()
}

/// The frame that starts a call of the game.
pub fn headers_frame(stream: u32, method: &str) -> Vec<u8> {
    const END_HEADERS: u8 = 4;
    let path = game(method);
    // In HPACK: POST, http, a literal path, and a literal content type.
    let block = [
        &[0x83, 0x86, 0x04, path.len() as u8],
        path.as_bytes(),
        b"\x0f\x10\x10application/grpc",
    ];
    frame(HEADERS, END_HEADERS, stream, &block.concat())
}
