//! One HTTP/2 stream, which carries one call.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use h2::RecvStream;
use h2::server::SendResponse;
use http::{Response, StatusCode};
use parking_lot::Mutex;
use tokio::time::timeout;
use tonic::Status;

use super::inbox::Inbox;
use super::outbox::{Chunk, Outbox};
use crate::limits::{CALL_BYTES, Call, Client};
use crate::service::status;

/// How long a client has, once its call has ended, to read the status and close its side.
const LINGER: Duration = Duration::from_secs(1);

/// A client that sends more than this meanwhile is reset at once, to stop a refused upload.
const MAX_DISCARDED_BYTES: usize = 32 << 10;

/// Whether a stream is closed in both directions once its status has been sent.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Closing {
    Done,
    Pending,
}

/// A handle to both directions of a stream.
#[derive(Clone)]
pub(crate) struct Stream(Arc<Mutex<(Inbox, Outbox)>>);

impl Stream {
    pub(super) fn new(frames: RecvStream, headers: SendResponse<Chunk>) -> Self {
        Self(Arc::new(Mutex::new((
            Inbox::new(frames),
            Outbox::new(headers),
        ))))
    }

    /// Runs `work` unless the client cancels, and takes in input whatever `work` is waiting for.
    pub(crate) async fn drive(
        &self,
        call: &Call,
        mut work: Pin<&mut impl Future<Output = Result<(), Status>>>,
    ) -> Result<(), Status> {
        poll_fn(|cx| {
            self.0.lock().0.fill(cx, call).map_err(cancelled)?;
            let poll = work.as_mut().poll(cx);
            // While the client's side is open, a cancel shows as an error in its input.
            let (inbox, outbox) = &mut *self.0.lock();
            if poll.is_pending() && inbox.has_ended() && outbox.poll_reset(cx).is_ready() {
                return Poll::Ready(Err(cancelled(h2::Reason::CANCEL.into())));
            }
            poll
        })
        .await
    }

    /// Appends up to `most` bytes of input to `buffer`, and returns how many. At the end, that is 0.
    pub(crate) fn poll_read(
        &self,
        cx: &mut Context<'_>,
        buffer: &mut Vec<u8>,
        most: usize,
    ) -> Poll<Result<usize, Status>> {
        self.0.lock().0.poll_read(cx, buffer, most)
    }

    /// Sets the HTTP status that a refusal is sent with, in place of gRPC's usual 200.
    pub(crate) fn set_http_status(&self, status: StatusCode) {
        self.0.lock().1.http_status = status;
    }

    pub(crate) fn send_headers(&self, head: Response<()>) -> Result<(), Status> {
        self.0.lock().1.send_headers(head).map_err(cancelled)
    }

    /// Sends whole messages. If the client is behind, it waits for it, up to the idle timeout.
    pub(crate) async fn send(&self, bytes: Bytes, call: &Arc<Call>) -> Result<(), Status> {
        {
            let outbox = &mut self.0.lock().1;
            outbox.send(bytes, call).map_err(cancelled)?;
            if !outbox.has_backlog() {
                return Ok(());
            }
        }
        let limit = call.limits().idle_timeout;
        let sent = Box::pin(timeout(
            limit,
            poll_fn(|cx| self.0.lock().1.poll_backlog(cx)),
        ));
        sent.await.map_err(|_| status::not_reading(limit))
    }

    /// Sends the call's status.
    pub(super) fn finish(&self, result: Result<(), Status>) -> Closing {
        let (inbox, outbox) = &mut *self.0.lock();
        match outbox.finish(result) {
            Ok(()) if !inbox.has_ended() || outbox.has_backlog() => Closing::Pending,
            _ => Closing::Done,
        }
    }

    /// Gives the client a moment to read the status and close its side.
    ///
    /// Dropping a stream that is still open resets it right behind the status. HTTP/2 allows that,
    /// but HAProxy passes the reset on as a cancel, which gRPC's C core then reports instead.
    pub(super) async fn linger(self, payer: &Arc<Client>) {
        if let Ok(_memory) = payer.reserve(CALL_BYTES) {
            let mut allowance = MAX_DISCARDED_BYTES;
            let closed = poll_fn(|cx| {
                let (inbox, outbox) = &mut *self.0.lock();
                let is_quiet = inbox.poll_discard(cx, &mut allowance).is_ready();
                if is_quiet {
                    outbox.poll_backlog(cx)
                } else {
                    Poll::Pending
                }
            });
            Box::pin(timeout(LINGER, closed)).await.ok();
        }
        let outbox = &mut self.0.lock().1;
        if outbox.has_backlog() {
            outbox.reset();
        }
    }
}

fn cancelled(error: h2::Error) -> Status {
    Status::cancelled(error.to_string())
}
