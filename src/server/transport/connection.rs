//! One HTTP/2 connection: its settings, its calls and its end.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::future::poll_immediate;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::Service;

use super::outbox::Chunk;
use super::pacing::{FrameCount, Paced};
use super::request::{Peer, Request, Routes};
use super::stream::Stream;
use crate::wire::STREAM_WINDOW;

/// How long a connection with no calls has to close once it is told to.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// How long a connection must have gone without a call to be closed when there are too many.
pub(super) const SHED_AFTER: Duration = Duration::from_millis(500);

/// The most that a call's headers may take, as HTTP/2 counts them.
const MAX_METADATA_BYTES: u32 = 16 << 10;

pub(super) struct Connection<S> {
    http2: h2::server::Connection<Paced<S>, Chunk>,
    frames: Arc<FrameCount>,
    routes: Routes,
    peer: Arc<Peer>,
    calls: TaskTracker,
    last_used: Instant,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Connection<S> {
    /// Exchanges HTTP/2's prefaces.
    pub(super) async fn open(socket: S, peer: Peer, routes: Routes) -> Result<Self, h2::Error> {
        let frames = Arc::new(FrameCount::default());
        let mut connection = Self {
            http2: settings()
                .handshake(Paced::new(socket, Arc::clone(&frames)))
                .await?,
            frames,
            routes,
            peer: Arc::new(peer),
            calls: TaskTracker::new(),
            last_used: Instant::now(),
        };
        // h2's own handshake does not wait for the settings that end the client's preface.
        let preface = poll_fn(|cx| match connection.poll_calls(cx) {
            Poll::Pending if connection.frames.has_preface() => Poll::Ready(Ok(())),
            poll => poll,
        });
        preface.await.map(|()| connection)
    }

    /// Serves until shutdown or the idle timeout, then sends GOAWAY and lets open calls finish.
    pub(super) async fn serve(
        &mut self,
        idle_timeout: Duration,
        draining: &CancellationToken,
        crowded: &Notify,
    ) -> Result<(), h2::Error> {
        let serving = self.serve_until_unused(idle_timeout, crowded);
        if let Some(Some(closed)) = draining.run_until_cancelled(serving).await {
            return closed;
        }
        self.http2.graceful_shutdown();
        self.last_used = Instant::now();
        self.serve_until_unused(CLOSE_TIMEOUT, crowded)
            .await
            .unwrap_or(Ok(()))
    }

    /// Serves until the connection closes, or returns `None` once it has had no call for `limit`.
    async fn serve_until_unused(
        &mut self,
        limit: Duration,
        crowded: &Notify,
    ) -> Option<Result<(), h2::Error>> {
        while !self.calls.is_empty() || self.last_used.elapsed() < limit {
            tokio::select! {
                biased;
                result = poll_fn(|cx| self.poll_calls(cx)) => return Some(result),
                // Looking now and then saves being woken at the end of every call.
                () = sleep(limit / 8) => {
                    if !self.calls.is_empty() {
                        self.last_used = Instant::now();
                    }
                }
                () = crowded.notified() => {
                    if self.peer.admitted.is_empty() && self.last_used.elapsed() >= SHED_AFTER {
                        self.http2.abrupt_shutdown(h2::Reason::NO_ERROR);
                        let goodbye = poll_immediate(poll_fn(|cx| self.poll_calls(cx)));
                        return goodbye.await.or(Some(Ok(())));
                    }
                }
            }
        }
        None
    }

    /// Reads and writes the socket, and gives each new call a task. Ready when the socket closes.
    fn poll_calls(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), h2::Error>> {
        self.frames.start_turn();
        while let Some((request, headers)) = ready!(self.http2.poll_accept(cx)).transpose()? {
            let (head, frames) = request.into_parts();
            let (stream, peer) = (Stream::new(frames, headers), Arc::clone(&self.peer));
            let reply = self.routes.call(Request {
                head,
                stream: stream.clone(),
                client: Arc::clone(&peer.client),
                peer: Arc::clone(&peer),
                is_authenticated: false,
            });
            self.calls
                .spawn(async move { stream.finish(reply.await, &peer.background).await });
            self.last_used = Instant::now();
        }
        Poll::Ready(Ok(()))
    }
}

fn settings() -> h2::server::Builder {
    let mut settings = h2::server::Builder::new();
    settings
        .initial_window_size(STREAM_WINDOW)
        // The budget counts each stream's unread input, so no stream need wait for another's.
        .initial_connection_window_size(1 << 30)
        // Streams take their frames as they come, so h2 need not end a connection for small ones.
        .data_frame_budget(usize::MAX)
        // Past this, a stream waits for its replies to be written before it makes more.
        .max_send_buffer_size(1 << 10)
        .max_header_list_size(MAX_METADATA_BYTES)
        // By default, a client loses its connection and every match on it if it cancels 20 calls
        // before they are seen, or sends 1,024 frames to calls that were refused in mid-upload.
        .max_pending_accept_reset_streams(16 << 10)
        .max_local_error_reset_streams(Some(64 << 10));
    // There is no cap on open streams, past which calls would wait in silence. The budget refuses.
    settings
}
