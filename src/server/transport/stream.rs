//! One HTTP/2 stream, which carries one call.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::Arc;
use std::task::Poll;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::{poll_immediate, try_join};
use h2::server::SendResponse;
use http::{Response, StatusCode};
use parking_lot::{Mutex, MutexGuard};
use tokio::time::{Instant, timeout};
use tonic::Status;

use super::recv_buffer::RecvBuffer;
use super::send_buffer::{Chunk, SendBuffer};
use super::send_credits::SendCredits;
use crate::server::limits::{CALL_BYTES, Call, ClientAccount};
use crate::server::status;

/// How long a client has, once its call has ended, to read the status and close its side.
const LINGER: Duration = Duration::from_secs(1);

/// A client that sends more than this during [`LINGER`] is reset at once, to stop a refused upload.
const MAX_DISCARDED_BYTES: usize = 32 << 10;

/// A handle to both directions of a stream.
#[derive(Clone)]
pub(crate) struct Stream(Arc<Shared>);

struct Shared {
    halves: Mutex<Halves>,
    send_credits: Arc<SendCredits>,
}

struct Halves {
    recv_buffer: RecvBuffer,
    send_buffer: SendBuffer,
}

impl Stream {
    pub(super) fn new(
        recv_buffer: RecvBuffer,
        headers: SendResponse<Chunk>,
        send_credits: Arc<SendCredits>,
    ) -> Self {
        let halves = Mutex::new(Halves {
            recv_buffer,
            send_buffer: SendBuffer::new(headers),
        });
        Self(Arc::new(Shared {
            halves,
            send_credits,
        }))
    }

    fn lock(&self) -> MutexGuard<'_, Halves> {
        self.0.halves.lock()
    }

    /// Runs `work` unless the client cancels. It buffers input even while `work` is not reading.
    pub(crate) async fn drive(
        &self,
        call: &Call,
        mut work: Pin<&mut impl Future<Output = Result<(), Status>>>,
    ) -> Result<(), Status> {
        poll_fn(|cx| {
            self.lock().recv_buffer.fill(cx, call).map_err(cancelled)?;
            let poll = work.as_mut().poll(cx);
            // While the client's side is open, a cancel shows as an error in its input.
            let Halves {
                recv_buffer,
                send_buffer,
            } = &mut *self.lock();
            if poll.is_pending() && recv_buffer.has_ended() && send_buffer.poll_reset(cx).is_ready()
            {
                return Poll::Ready(Err(cancelled(h2::Reason::CANCEL.into())));
            }
            poll
        })
        .await
    }

    /// Appends up to `most` bytes of input to `buffer`, and returns how many, or 0 at the end. It
    /// may be called only from within [`Self::drive`], which wakes the task when more arrives.
    pub(crate) fn poll_read(
        &self,
        buffer: &mut Vec<u8>,
        most: usize,
    ) -> Poll<Result<usize, Status>> {
        self.lock().recv_buffer.poll_read(buffer, most)
    }

    /// When the connection's output backlog last began or shrank, if it ever had one. Window
    /// updates are queued behind that output.
    pub(crate) fn last_congested(&self) -> Option<Instant> {
        self.0.send_credits.backlog().last_moved
    }

    /// Sets the HTTP status that a refusal is sent with, in place of gRPC's usual 200.
    pub(crate) fn set_http_status(&self, status: StatusCode) {
        self.lock().send_buffer.http_status = status;
    }

    pub(crate) fn send_headers(&self, head: Response<()>) -> Result<(), Status> {
        self.lock()
            .send_buffer
            .send_headers(head)
            .map_err(cancelled)
    }

    /// Sends whole messages, and waits for the client for as long as it keeps reading them.
    pub(crate) async fn send(&self, bytes: Bytes, call: &Arc<Call>) -> Result<(), Status> {
        {
            let send_buffer = &mut self.lock().send_buffer;
            send_buffer
                .put(bytes, call, &self.0.send_credits)
                .map_err(cancelled)?;
            if !send_buffer.has_unsent() {
                return Ok(());
            }
        }
        let start = Instant::now();
        // The box keeps this future small for calls that never wait.
        Box::pin(self.send_rest(call.limits().idle_timeout)).await?;
        call.extend_idle_deadline(start);
        Ok(())
    }

    /// Sends what is unsent, a piece at a time. It fails if the window stays closed for `limit`.
    async fn send_rest(&self, limit: Duration) -> Result<(), Status> {
        while self.lock().send_buffer.has_unsent() {
            let window =
                timeout(limit, poll_fn(|cx| self.lock().send_buffer.poll_window(cx))).await;
            let size = window.map_err(|_| status::not_reading(limit))?;
            let size = size.map_err(cancelled)?;
            // The connection ends itself if its socket stops taking output.
            if let Some(credit) = self.0.send_credits.credit(size).await {
                self.lock()
                    .send_buffer
                    .send_piece(credit)
                    .map_err(cancelled)?;
            }
        }
        Ok(())
    }

    /// Ends the stream with its call's status. Every call ends here, whatever the cause.
    pub(super) async fn close(self, result: Result<(), Status>, payer: &Arc<ClientAccount>) {
        {
            let Halves {
                recv_buffer,
                send_buffer,
            } = &mut *self.lock();
            if recv_buffer.has_ended() && !send_buffer.has_unsent() {
                // This fails only if the client has gone.
                send_buffer.send_status(result).ok();
                return;
            }
        }
        Box::pin(self.linger(result, payer)).await;
    }

    /// Gives the client a moment to read to the status and close its side. h2 resets a stream that
    /// is dropped before then.
    ///
    /// HTTP/2 allows a reset right behind the status, but HAProxy passes it on as a cancel, which
    /// gRPC's C core then reports instead.
    async fn linger(&self, result: Result<(), Status>, payer: &Arc<ClientAccount>) {
        let output = async {
            // A status may only follow a whole message.
            self.send_rest(LINGER).await.map_err(drop)?;
            self.lock().send_buffer.send_status(result).map_err(drop)
        };
        let mut allowance = MAX_DISCARDED_BYTES;
        let input = poll_fn(|cx| self.lock().recv_buffer.poll_discard(cx, &mut allowance));
        let mut both = pin!(try_join(output, input));
        if poll_immediate(&mut both).await.is_none()
            && let Ok(_memory) = Call::new(payer, CALL_BYTES)
        {
            timeout(LINGER, both).await.ok();
        }
    }
}

fn cancelled(error: h2::Error) -> Status {
    Status::cancelled(error.to_string())
}
