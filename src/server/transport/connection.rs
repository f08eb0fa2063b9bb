//! One HTTP/2 connection: its settings, its calls and its end.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker, ready};
use std::time::Duration;

use h2::RecvStream;
use h2::server::SendResponse;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Notify;
use tokio::time::Instant;

use super::buffered_socket::BufferedSocket;
use super::calls::{self, Calls};
use super::idle::{MIN_IDLE_TIME, Slot};
use super::reads::Reads;
use super::recv_buffer::RecvBuffer;
use super::request::{Peer, Request, Routes};
use super::send_buffer::Chunk;
use super::send_credits::{CREDIT_BYTES, SendCredits};
use super::stream::Stream;
use crate::net::STREAM_WINDOW;
use crate::server::limits::{Holdings, connection_growth};
use crate::server::timer::Timer;

/// How long an unused connection gets to close after GOAWAY, or to finish a handshake at shutdown.
pub(super) const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// How long after GOAWAY new calls are still taken. h2 takes them until the client answers a ping,
/// so without this a client whose certificate is no longer trusted could stay for ever.
const GOAWAY_ALLOWANCE: Duration = Duration::from_secs(10);

/// How often a connection that has stopped reading looks at the budget again.
const BUDGET_CHECK_INTERVAL: Duration = Duration::from_secs(1);

/// The most that a call's headers may take, as HTTP/2 counts them.
const MAX_METADATA_BYTES: u32 = 16 << 10;

/// How many calls a connection starts in one turn ([`Connection::poll_turn`]) before it yields.
const CALLS_PER_TURN: usize = 16;

/// The same while the budget is low, when hundreds of connections may be taking turns.
const CALLS_PER_TURN_ON_LOW_BUDGET: usize = 4;

/// How much a connection reads before it lets its calls and other connections run.
const BYTES_PER_TURN: usize = 16 << 10;

/// The same for a connection with many calls. Its client then works on the first replies while the
/// next moves are answered, which makes a turn among 1,000 matches about a seventh faster.
const BYTES_PER_TURN_WITH_MANY_CALLS: usize = 4 << 10;
const MANY_CALLS: usize = 200;

/// The same when memory is low. For new streams, h2 allocates up to fifty times what it reads.
const BYTES_PER_TURN_ON_LOW_BUDGET: usize = 1 << 10;

/// The smallest client preface: 24 fixed bytes, and the header of a SETTINGS frame.
const PREFACE_BYTES: usize = 24 + 9;

/// Send credits keep the output buffer within this size for response messages. Only frames that
/// need no credit, such as statuses, can grow it further.
const USUAL_OUTPUT_BYTES: usize = 4 * CREDIT_BYTES;

pub(super) struct Connection<S> {
    http2: h2::server::Connection<BufferedSocket<S>, Chunk>,
    reads: Arc<Reads>,
    send_credits: Arc<SendCredits>,
    slot: Slot,
    /// The bytes that it was charged when it opened.
    base_bytes: usize,
    routes: Routes,
    peer: Arc<Peer>,
    /// Calls that have been read and not yet started.
    arrivals: VecDeque<(http::Request<RecvStream>, SendResponse<Chunk>)>,
    calls: Calls,
    peak_calls: usize,
    peak_frames: usize,
    /// When it last had a call of any kind, or else when it opened or sent GOAWAY.
    last_used: Instant,
    /// When it last had an admitted game or reflection call.
    last_busy: Instant,
    /// When GOAWAY was sent, if it has been.
    closing_since: Option<Instant>,
}

/// What a connection is doing, which decides what happens to it if it stays so.
#[derive(Clone, Copy)]
enum State {
    /// It has calls, which keep their own timeouts.
    Working,
    /// Its client has not taken all its output. It is closed if none moves for the idle timeout.
    Backlogged,
    /// The same, and it has stopped reading until the budget has room, which it checks now and then.
    Paused,
    /// Its last admitted call has ended. It soon counts as idle.
    Resting,
    /// It has no call. It is sent GOAWAY after the idle timeout.
    Idle,
    /// It has no call and has sent GOAWAY. It is closed if its client does not close it.
    Closing,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Connection<S> {
    /// Exchanges HTTP/2's prefaces.
    pub(super) async fn open(
        socket: S,
        slot: Slot,
        peer: Peer,
        routes: Routes,
    ) -> Result<Self, h2::Error> {
        let reads = Arc::new(Reads::default());
        reads.limit.store(PREFACE_BYTES, Relaxed);
        let send_credits = Arc::new(SendCredits::new());
        let socket = BufferedSocket::new(socket, Arc::clone(&send_credits), Arc::clone(&reads));
        let mut http2 = settings().handshake(socket).await?;
        // h2's own handshake does not wait for the client's settings.
        poll_fn(|cx| match http2.poll_closed(cx) {
            Poll::Pending if reads.limit.load(Relaxed) == 0 => Poll::Ready(Ok(())),
            poll => poll,
        })
        .await?;
        let now = Instant::now();
        Ok(Self {
            http2,
            reads,
            send_credits,
            base_bytes: slot.bytes(),
            slot,
            routes,
            peer: Arc::new(peer),
            arrivals: VecDeque::new(),
            calls: Calls::default(),
            peak_calls: 0,
            peak_frames: 0,
            last_used: now,
            last_busy: now,
            closing_since: None,
        })
    }

    /// Closes the socket, and runs the open calls until they have ended.
    pub(super) fn close(self) -> impl Future<Output = ()> {
        let Self { calls, slot, .. } = self;
        async move {
            calls::drain(calls).await;
            // The calls have kept h2's tables alive until now.
            drop(slot);
        }
    }

    /// Serves until the client closes the connection, or it is time to close it from this side.
    pub(super) async fn serve(&mut self, closing_activity: &Notify) -> Result<(), h2::Error> {
        let signals = self.slot.signals.clone();
        let mut graceful = pin!(signals.graceful.cancelled());
        let mut abrupt = pin!(signals.abrupt.cancelled());
        let mut timer = Timer::default();
        poll_fn(|cx| {
            loop {
                if self.closing_since.is_some() {
                    closing_activity.notify_one();
                } else if graceful.as_mut().poll(cx).is_ready() {
                    self.send_go_away();
                }
                if let Poll::Ready(closed) = self.poll_turn(cx) {
                    return Poll::Ready(closed);
                }
                if !self.slot.is_busy() && abrupt.as_mut().poll(cx).is_ready() {
                    self.http2.abrupt_shutdown(h2::Reason::NO_ERROR);
                    // One poll writes the GOAWAY, if the socket has room for it.
                    let _: Poll<_> = self.http2.poll_closed(cx);
                    return Poll::Ready(Ok(()));
                }
                let state = self.state();
                let Some(deadline) = self.deadline(state) else {
                    return Poll::Pending;
                };
                ready!(timer.poll_until(cx, deadline));
                match state {
                    State::Working | State::Paused => {}
                    State::Resting => self.slot.set_idle(),
                    State::Idle => self.send_go_away(),
                    State::Backlogged | State::Closing => return Poll::Ready(Ok(())),
                }
            }
        })
        .await
    }

    /// If the client still opens a call after the last GOAWAY, and sends a WINDOW_UPDATE for it, h2 ends
    /// the whole connection.
    fn send_go_away(&mut self) {
        self.http2.graceful_shutdown();
        self.last_used = Instant::now();
        self.closing_since = Some(self.last_used);
    }

    fn state(&self) -> State {
        if self.send_credits.backlog().is_present {
            let has_time = self.deadline(State::Paused) < self.deadline(State::Backlogged);
            match has_time && self.is_backed_up() {
                true => State::Paused,
                false => State::Backlogged,
            }
        } else if self.slot.is_busy() && self.peer.admitted.is_empty() {
            State::Resting
        } else if self.slot.is_busy() || !self.calls.is_empty() {
            State::Working
        } else if self.closing_since.is_some() {
            State::Closing
        } else {
            State::Idle
        }
    }

    /// When the connection will have been in `state` for long enough.
    fn deadline(&self, state: State) -> Option<Instant> {
        let idle_timeout = self.peer.client.resources.limits.idle_timeout;
        let (since, wait) = match state {
            State::Working => return None,
            State::Backlogged => (None, idle_timeout),
            State::Paused => (Some(Instant::now()), BUDGET_CHECK_INTERVAL),
            // A short delay avoids joining and leaving the idle queue between calls. There is none
            // after a refusal, or many refused clients would fill the budget's reserve.
            State::Resting if self.peer.was_refused.load(Relaxed) => {
                (Some(self.last_busy), Duration::ZERO)
            }
            State::Resting => (Some(self.last_busy), MIN_IDLE_TIME),
            State::Idle => (Some(self.last_used), idle_timeout),
            State::Closing if self.peak_calls == 0 => (Some(self.last_used), CLOSE_TIMEOUT),
            // Only the client knows when its last answer has arrived, and it then closes its side.
            State::Closing => (Some(self.last_used), idle_timeout.max(CLOSE_TIMEOUT)),
        };
        Some(since.max(self.send_credits.backlog().last_moved)? + wait)
    }

    /// Takes one turn: it reads, runs the calls, and writes. It is ready when the socket closes.
    ///
    /// h2 wakes a call when it has input, and wakes the connection when a call has output. Both are
    /// this task. So the early polls use a waker that does nothing, and only the last poll of each
    /// uses the task's, which saves the task from being scheduled again for work that it has done.
    fn poll_turn(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), h2::Error>> {
        let no_wake = &mut Context::from_waker(Waker::noop());
        let mut is_busy = !self.peer.admitted.is_empty();
        let had_calls = !self.calls.is_empty();
        self.reads.limit.store(self.bytes_to_read(), Relaxed);
        calls::poll(&mut self.calls, no_wake);
        if let Poll::Ready(closed) = self.poll_socket(no_wake) {
            return Poll::Ready(closed);
        }
        let has_new_calls = !self.arrivals.is_empty();
        let is_low = self.peer.client.resources.budget.is_low();
        let most = if is_low {
            CALLS_PER_TURN_ON_LOW_BUDGET
        } else {
            CALLS_PER_TURN
        };
        for _ in 0..most {
            if let Some((request, headers)) = self.arrivals.pop_front() {
                self.start_call(request, headers);
            }
        }
        is_busy |= !self.peer.admitted.is_empty();
        calls::poll(&mut self.calls, no_wake);
        calls::poll(&mut self.calls, cx);
        let poll = self.poll_socket(cx);
        self.send_credits.refund();

        if had_calls || has_new_calls {
            self.last_used = Instant::now();
        }
        if is_busy {
            self.last_busy = self.last_used;
            self.slot.set_busy();
        } else if has_new_calls && !self.slot.is_busy() {
            self.slot.set_idle();
        }
        self.update_charge();
        let may_have_unread = self.reads.limit.load(Relaxed) == 0 && self.bytes_to_read() > 0;
        if may_have_unread || !self.arrivals.is_empty() {
            cx.waker().wake_by_ref();
        }
        poll
    }

    fn update_charge(&mut self) {
        if self.arrivals.is_empty() {
            self.arrivals.shrink_to(CALLS_PER_TURN);
        }
        self.peak_frames = self
            .peak_frames
            .max(self.reads.extra_frames.swap(0, Relaxed));
        let growth = connection_growth(self.peak_calls, self.peak_frames);
        self.slot.resize(Holdings {
            tables: self.base_bytes + growth,
            unused_tables: growth.saturating_sub(connection_growth(self.calls.len(), 0)),
            output: self.send_credits.backlog().buffer_bytes,
        });
    }

    /// Whether the budget has no room for the client's unread output to grow.
    fn is_backed_up(&self) -> bool {
        let budget = &self.peer.client.resources.budget;
        match self.send_credits.backlog().buffer_bytes {
            0 => false,
            1..=USUAL_OUTPUT_BYTES => budget.is_far_exceeded(),
            _ => budget.is_far_exceeded() || !budget.has_room_for_output(),
        }
    }

    /// How much the next turn may read.
    fn bytes_to_read(&self) -> usize {
        let budget = &self.peer.client.resources.budget;
        if self.is_backed_up() || !self.arrivals.is_empty() {
            0
        } else if budget.is_low() {
            BYTES_PER_TURN_ON_LOW_BUDGET
        } else if self.calls.len() >= MANY_CALLS {
            BYTES_PER_TURN_WITH_MANY_CALLS
        } else {
            BYTES_PER_TURN
        }
    }

    fn poll_socket(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), h2::Error>> {
        while let Poll::Ready(next) = self.http2.poll_accept(cx) {
            match next.transpose()? {
                Some(arrival) => self.arrivals.push_back(arrival),
                None => return Poll::Ready(Ok(())),
            }
        }
        self.peak_calls = self.peak_calls.max(self.calls.len() + self.arrivals.len());
        if self
            .closing_since
            .is_some_and(|at| at.elapsed() > GOAWAY_ALLOWANCE)
        {
            for (_, mut headers) in self.arrivals.drain(..) {
                headers.send_reset(h2::Reason::REFUSED_STREAM);
            }
        }
        Poll::Pending
    }

    fn start_call(&mut self, request: http::Request<RecvStream>, headers: SendResponse<Chunk>) {
        let (head, frames) = request.into_parts();
        let stream = Stream::new(
            RecvBuffer::new(frames, Arc::clone(&self.reads)),
            headers,
            Arc::clone(&self.send_credits),
        );
        let reply = (self.routes)(Request {
            head,
            stream: stream.clone(),
            peer: Arc::clone(&self.peer),
        });
        let peer = Arc::clone(&self.peer);
        self.calls.push(Box::pin(async move {
            let result = reply.await;
            stream.close(result, &peer.background).await;
        }));
    }
}

fn settings() -> h2::server::Builder {
    const MAX_LATE_FRAMES: usize = 100_000_000;
    let mut settings = h2::server::Builder::new();
    settings
        .initial_window_size(STREAM_WINDOW)
        // The budget counts each stream's unread input, so no stream need wait for another's.
        .initial_connection_window_size(1 << 30)
        .max_header_list_size(MAX_METADATA_BYTES)
        // Past each of the next three limits, h2 ends the connection and every match on it. A
        // client that is only careless could reach their defaults, so they are raised. The first
        // counts calls cancelled before they are accepted. One turn cannot read so many.
        .max_pending_accept_reset_streams(4096)
        // These two count, over the connection's life, the frames that are sent to calls that have
        // ended. h2 charges a small one up to 256 bytes.
        .max_local_error_reset_streams(Some(MAX_LATE_FRAMES))
        .data_frame_budget(MAX_LATE_FRAMES.saturating_mul(256))
        // h2 ignores late frames for this many of the streams that we have reset.
        .max_concurrent_reset_streams(64);
    // Open streams have no cap, since calls over it would wait silently. The budget limits them.
    settings
}
