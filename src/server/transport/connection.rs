//! One HTTP/2 connection: its settings, its calls and its end.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use futures_util::future::poll_immediate;
use h2::RecvStream;
use h2::server::SendResponse;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;
use tower::Service;

use super::calls::Calls;
use super::outbox::Chunk;
use super::pacing::{Pace, Paced};
use super::request::{Peer, Request, Routes};
use super::spool::Spool;
use super::stream::Stream;
use super::tables::{REMEMBERED_RESETS, Tables};
use super::uplink::Uplink;
use crate::net::STREAM_WINDOW;

/// How long a connection that has never had a call has to close once it is told to.
pub(super) const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// How long a connection must have gone without a call to be closed when there are too many.
pub(super) const SHED_AFTER: Duration = Duration::from_millis(500);

/// How long a connection may go unused once h2's tables have grown large. Closing it frees them.
const OVERSIZED_TIMEOUT: Duration = Duration::from_secs(10);

/// How long after GOAWAY new calls are still taken. h2 takes them until the client answers a ping,
/// so without this a client whose certificate is no longer trusted could stay for ever.
const GOAWAY_ALLOWANCE: Duration = Duration::from_secs(10);

/// The most that a call's headers may take, as HTTP/2 counts them.
const MAX_METADATA_BYTES: u32 = 16 << 10;

/// How many calls a connection starts before it lets other connections run.
const CALLS_PER_TURN: usize = 16;

pub(super) struct Connection<S> {
    http2: h2::server::Connection<Paced<Spool<S>>, Chunk>,
    pace: Arc<Pace>,
    uplink: Arc<Uplink>,
    tables: Tables,
    routes: Routes,
    peer: Arc<Peer>,
    /// Calls that have been read and not yet started.
    arrivals: VecDeque<(http::Request<RecvStream>, SendResponse<Chunk>)>,
    calls: Calls,
    last_used: Instant,
    has_had_call: bool,
    /// When GOAWAY was sent, if it has been.
    closing_since: Option<Instant>,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Connection<S> {
    /// Exchanges HTTP/2's prefaces.
    pub(super) async fn open(socket: S, peer: Peer, routes: Routes) -> Result<Self, h2::Error> {
        let pace = Arc::new(Pace::default());
        let uplink = Arc::new(Uplink::new());
        let socket = Spool::new(
            socket,
            Arc::clone(&uplink),
            peer.overhead.empty_reservation(),
        );
        let mut connection = Self {
            http2: settings()
                .handshake(Paced::new(socket, Arc::clone(&pace)))
                .await?,
            pace,
            uplink,
            tables: Tables::default(),
            routes,
            peer: Arc::new(peer),
            arrivals: VecDeque::new(),
            calls: Calls::default(),
            last_used: Instant::now(),
            has_had_call: false,
            closing_since: None,
        };
        // h2's own handshake does not wait for the settings that end the client's preface.
        let preface = poll_fn(|cx| match connection.poll_calls(cx) {
            Poll::Pending if connection.pace.has_preface() => Poll::Ready(Ok(())),
            poll => poll,
        });
        preface.await.map(|()| connection)
    }

    /// Closes the socket, and lets the calls that were open see that.
    pub(super) fn close(self) -> impl Future<Output = ()> {
        self.calls.drain()
    }

    /// Serves until it is retired or unused, then sends GOAWAY and lets open calls finish.
    pub(super) async fn serve(
        &mut self,
        retired: &CancellationToken,
        crowded: &Notify,
    ) -> Result<(), h2::Error> {
        let serving = self.serve_until_unused(crowded);
        if let Some(Some(closed)) = retired.run_until_cancelled(serving).await {
            return closed;
        }
        self.http2.graceful_shutdown();
        self.last_used = Instant::now();
        self.closing_since = Some(self.last_used);
        self.serve_until_unused(crowded).await.unwrap_or(Ok(()))
    }

    /// Serves until the connection closes, or returns `None` once it has been unused for too long.
    async fn serve_until_unused(&mut self, crowded: &Notify) -> Option<Result<(), h2::Error>> {
        while !self.calls.is_empty() || self.last_used.elapsed() < self.unused_limit() {
            let until_next_look = self.unused_limit().min(OVERSIZED_TIMEOUT * 2) / 8;
            tokio::select! {
                biased;
                result = poll_fn(|cx| self.poll_calls(cx)) => return Some(result),
                // Looking now and then saves being woken at the end of every call.
                () = sleep(until_next_look) => {
                    if self.is_unread() {
                        return Some(Ok(()));
                    }
                    self.note_use();
                }
                () = crowded.notified() => {
                    if self.can_be_shed() {
                        self.http2.abrupt_shutdown(h2::Reason::NO_ERROR);
                        let goodbye = poll_immediate(poll_fn(|cx| self.poll_calls(cx)));
                        return goodbye.await.or(Some(Ok(())));
                    }
                }
            }
        }
        None
    }

    /// How long the connection may go without a call.
    fn unused_limit(&self) -> Duration {
        let is_closing = self.closing_since.is_some();
        if !is_closing && self.tables.are_oversized() {
            self.idle_timeout().min(OVERSIZED_TIMEOUT)
        } else if !is_closing {
            self.idle_timeout()
        } else if self.has_had_call {
            // Only the client knows when its last answer has arrived, and it then closes its side.
            self.idle_timeout().max(CLOSE_TIMEOUT)
        } else {
            CLOSE_TIMEOUT
        }
    }

    fn idle_timeout(&self) -> Duration {
        self.peer.client.resources.limits.idle_timeout
    }

    /// Notes that the connection is in use, if it has a call or has been sending a backlog.
    fn note_use(&mut self) {
        if !self.calls.is_empty() {
            self.last_used = Instant::now();
        } else if let Some(last_moved) = self.uplink.backlog().last_moved {
            self.last_used = self.last_used.max(last_moved);
        }
    }

    /// Whether output has been waiting for the idle timeout, and the client has read none of it.
    fn is_unread(&self) -> bool {
        let backlog = self.uplink.backlog();
        backlog.is_present
            && backlog
                .last_moved
                .is_some_and(|at| at.elapsed() >= self.idle_timeout())
    }

    /// Whether it has no call but health's, and has been quiet for a moment.
    fn can_be_shed(&self) -> bool {
        let last_active = self.uplink.backlog().last_moved.max(Some(self.last_used));
        self.peer.admitted.is_empty() && last_active.is_some_and(|at| at.elapsed() >= SHED_AFTER)
    }

    /// Reads and writes the socket, and starts each new call. It is ready when the socket closes.
    fn poll_calls(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), h2::Error>> {
        let budget = &self.peer.client.resources.budget;
        if self.arrivals.is_empty() {
            self.pace.start_turn(budget.is_short());
        }
        let quiet = &mut Context::from_waker(Waker::noop());
        self.calls.poll(quiet);
        if let Poll::Ready(closed) = self.poll_socket(quiet) {
            return Poll::Ready(closed);
        }
        for _ in 0..CALLS_PER_TURN {
            if let Some((request, headers)) = self.arrivals.pop_front() {
                self.start_call(request, headers);
            }
        }
        self.calls.poll(quiet);
        self.calls.poll(cx);
        let poll = self.poll_socket(cx);
        self.uplink.refund();
        if !self.arrivals.is_empty() {
            cx.waker().wake_by_ref();
        }
        poll
    }

    fn poll_socket(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), h2::Error>> {
        while let Poll::Ready(next) = self.http2.poll_accept(cx) {
            match next.transpose()? {
                Some(arrival) => self.arrivals.push_back(arrival),
                None => return Poll::Ready(Ok(())),
            }
        }
        self.tables.note(
            self.calls.len() + self.arrivals.len(),
            self.pace.frames_this_turn(),
            self.pace.has_had_large_frame(),
        );
        // h2 has already taken this memory. Counting it leaves less room for the next call.
        self.peer.tables.force_to(self.tables.extra_bytes());
        if self
            .closing_since
            .is_some_and(|at| at.elapsed() > GOAWAY_ALLOWANCE)
        {
            for (_, mut headers) in self.arrivals.drain(..) {
                headers.send_reset(h2::Reason::REFUSED_STREAM);
            }
        }
        if !self.arrivals.is_empty() {
            self.last_used = Instant::now();
            self.has_had_call = true;
        }
        Poll::Pending
    }

    fn start_call(&mut self, request: http::Request<RecvStream>, headers: SendResponse<Chunk>) {
        let (head, frames) = request.into_parts();
        let stream = Stream::new(frames, headers, Arc::clone(&self.uplink));
        let reply = self.routes.call(Request {
            head,
            stream: stream.clone(),
            peer: Arc::clone(&self.peer),
            client: Arc::clone(&self.peer.client),
            is_authenticated: false,
        });
        let peer = Arc::clone(&self.peer);
        self.calls.push(async move {
            let result = reply.await;
            stream.close(result, &peer.background).await;
        });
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
        .max_header_list_size(MAX_METADATA_BYTES)
        // By default, a client loses its connection and every match on it if it cancels 20 calls
        // before they are seen, or sends 1,024 frames to calls that were refused in mid-upload.
        // Neither can pile up here, since each turn reads little and every reset is written at once.
        .max_pending_accept_reset_streams(usize::MAX)
        .max_local_error_reset_streams(None)
        .max_concurrent_reset_streams(REMEMBERED_RESETS);
    // There is no cap on open streams, past which calls would wait in silence. The budget refuses.
    settings
}
