//! A response body that stays counted until it is sent, ends at shutdown, and records its status.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Instant;

use bytes::Bytes;
use futures_util::FutureExt;
use http::{HeaderMap, Response};
use http_body::{Body, Frame};
use tokio_util::sync::{CancellationToken, WaitForCancellationFutureOwned};
use tonic::{Code, Status};

use super::streams;
use crate::service::{Call, Resources, status};

/// hyper queues a frame of any size whole, and is then done with it. In pieces, a large response
/// keeps its stream's future, and so can be reset if its client stops reading.
const PIECE_BYTES: usize = 32 << 10;

/// The body of any response.
pub(super) struct Outbound {
    body: tonic::body::Body,
    /// What is left of the body's last frame.
    unsent: Bytes,
    /// Absent if the call was refused.
    call: Option<Arc<Call>>,
    stopped: Pin<Box<WaitForCancellationFutureOwned>>,
    record: Record,
}

impl Outbound {
    pub(super) fn wrap(
        response: Response<tonic::body::Body>,
        mut record: Record,
        call: Option<Arc<Call>>,
        stopped: CancellationToken,
    ) -> Response<Self> {
        record.note_status(response.headers());
        response.map(|body| Self {
            body,
            unsent: Bytes::new(),
            call,
            stopped: Box::pin(stopped.cancelled_owned()),
            record,
        })
    }

    fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        if self.unsent.is_empty() {
            let frame = match Pin::new(&mut self.body).poll_frame(cx) {
                Poll::Ready(Some(frame)) => frame?,
                Poll::Ready(None) => return Poll::Ready(None),
                Poll::Pending => {
                    ready!(self.stopped.poll_unpin(cx));
                    let mut trailers = HeaderMap::new();
                    status::shutting_down().add_header(&mut trailers)?;
                    Frame::trailers(trailers)
                }
            };
            if let Some(trailers) = frame.trailers_ref() {
                self.record.note_status(trailers);
            }
            match frame.into_data() {
                Ok(data) => self.unsent = data,
                Err(trailers) => return Poll::Ready(Some(Ok(trailers))),
            }
        }
        let piece = Piece {
            bytes: self.unsent.split_to(self.unsent.len().min(PIECE_BYTES)),
            _call: self.call.clone(),
        };
        Poll::Ready(Some(Ok(Frame::data(Bytes::from_owner(piece)))))
    }
}

impl Body for Outbound {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let poll = self.poll_next(cx);
        streams::note_sending(poll.is_ready());
        poll
    }

    fn is_end_stream(&self) -> bool {
        self.unsent.is_empty() && self.body.is_end_stream()
    }
}

/// Response bytes that keep their call's share of the budget until they are written or dropped.
struct Piece {
    bytes: Bytes,
    _call: Option<Arc<Call>>,
}

impl AsRef<[u8]> for Piece {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// A call's entry in the metrics, made when it is dropped.
pub(super) struct Record {
    resources: Arc<Resources>,
    method: &'static str,
    start: Instant,
    code: Code,
}

impl Record {
    /// Until a status is sent, the call counts as cancelled.
    pub(super) fn start(resources: Arc<Resources>, method: &'static str) -> Self {
        Self {
            resources,
            method,
            start: Instant::now(),
            code: Code::Cancelled,
        }
    }

    fn note_status(&mut self, headers: &HeaderMap) {
        if let Some(code) = headers.get(Status::GRPC_STATUS) {
            self.code = Code::from_bytes(code.as_bytes());
        }
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let duration = self.start.elapsed();
        self.resources
            .metrics
            .call_ended(self.method, self.code, duration);
        tracing::debug!(method = self.method, status = ?self.code, ?duration, "call ended");
    }
}
