//! A stream's output: headers, then messages, then a status.

use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::{Buf, Bytes};
use futures_util::FutureExt;
use h2::server::SendResponse;
use h2::{Reason, SendStream};
use http::{HeaderMap, HeaderValue, Response, StatusCode};
use tokio::sync::oneshot;
use tonic::Status;

use crate::limits::Call;

pub(super) struct Outbox {
    headers: SendResponse<Chunk>,
    /// Present once the headers have been sent.
    body: Option<SendStream<Chunk>>,
    /// Completes when h2 drops a chunk that it could not send at once.
    backlog: Option<oneshot::Receiver<()>>,
    /// The HTTP status for a call that ends before it has sent headers.
    pub(super) http_status: StatusCode,
}

/// Response bytes that keep their call's memory counted until h2 has written or dropped them.
pub(super) struct Chunk {
    bytes: Bytes,
    _call: Arc<Call>,
    _on_drop: Option<oneshot::Sender<()>>,
}

impl Outbox {
    pub(super) fn new(headers: SendResponse<Chunk>) -> Self {
        Self {
            headers,
            body: None,
            backlog: None,
            http_status: StatusCode::OK,
        }
    }

    pub(super) fn send_headers(&mut self, head: Response<()>) -> Result<(), h2::Error> {
        self.body = Some(self.headers.send_response(head, false)?);
        Ok(())
    }

    /// Queues whole messages, so that a status can always follow them.
    pub(super) fn send(&mut self, bytes: Bytes, call: &Arc<Call>) -> Result<(), h2::Error> {
        let body = self.body.as_mut().ok_or(Reason::INTERNAL_ERROR)?;
        body.reserve_capacity(bytes.len());
        let (on_drop, backlog) = (body.capacity() < bytes.len())
            .then(oneshot::channel)
            .unzip();
        self.backlog = backlog;
        let chunk = Chunk {
            bytes,
            _call: Arc::clone(call),
            _on_drop: on_drop,
        };
        body.send_data(chunk, false)
    }

    pub(super) fn has_backlog(&self) -> bool {
        self.backlog.is_some()
    }

    /// Ready once the client has made room for all that was sent.
    pub(super) fn poll_backlog(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        if let Some(backlog) = &mut self.backlog {
            ready!(backlog.poll_unpin(cx)).ok();
            self.backlog = None;
        }
        Poll::Ready(())
    }

    /// Ready if the client has cancelled the call, or the connection is gone.
    pub(super) fn poll_reset(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        match &mut self.body {
            Some(body) => body.poll_reset(cx).map(drop),
            None => self.headers.poll_reset(cx).map(drop),
        }
    }

    /// Sends the status: as trailers, or as the only headers if none have been sent.
    pub(super) fn finish(&mut self, result: Result<(), Status>) -> Result<(), h2::Error> {
        match (&mut self.body, result) {
            (Some(body), Ok(())) => {
                let ok = (Status::GRPC_STATUS, HeaderValue::from_static("0"));
                body.send_trailers(HeaderMap::from_iter([ok]))
            }
            (Some(body), Err(status)) => {
                let mut trailers = HeaderMap::new();
                status
                    .add_header(&mut trailers)
                    .map_err(|_| Reason::INTERNAL_ERROR)?;
                body.send_trailers(trailers)
            }
            (None, result) => {
                let mut head = result.err().unwrap_or_else(|| Status::ok("")).into_http();
                *head.status_mut() = self.http_status;
                self.headers.send_response(head, true).map(drop)
            }
        }
    }

    /// Resets the stream, which drops all that is queued.
    pub(super) fn reset(&mut self) {
        self.headers.send_reset(Reason::CANCEL);
    }
}

impl Buf for Chunk {
    fn remaining(&self) -> usize {
        self.bytes.len()
    }

    fn chunk(&self) -> &[u8] {
        &self.bytes
    }

    fn advance(&mut self, count: usize) {
        self.bytes.advance(count);
    }
}
