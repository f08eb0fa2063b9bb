//! One connection's streams, and the end of those whose client stops reading.
//!
//! The streams run in their connection's task. They all share its lock and its socket anyway, and
//! as tasks of their own they would mostly carry that state back and forth between cores.
//!
//! While a client's window is shut, hyper holds a response frame and polls nothing of ours, so no
//! timer in a body can end the stream. Only dropping its future does, which resets it.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::mpsc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use hyper::rt::Executor;
use tokio::task::coop;
use tokio::time::{Instant, Sleep, sleep};

thread_local! {
    /// Whether the stream being polled has handed hyper a frame, and not yet been asked for more.
    /// `None` until its response body is polled.
    static IS_SENDING: Cell<Option<bool>> = const { Cell::new(None) };
}

/// Notes that a response has just handed hyper a frame, or has none to give.
pub(super) fn note_sending(is_sending: bool) {
    IS_SENDING.set(Some(is_sending));
}

/// Where hyper puts new streams.
#[derive(Clone)]
pub(super) struct Arrivals(mpsc::Sender<BoxFuture<'static, ()>>);

impl<F: Future<Output = ()> + Send + 'static> Executor<F> for Arrivals {
    fn execute(&self, stream: F) {
        self.0.send(stream.boxed()).ok();
    }
}

/// A connection's open streams.
pub(super) struct Streams {
    arrivals: mpsc::Receiver<BoxFuture<'static, ()>>,
    open: FuturesUnordered<Watched>,
    patience: Duration,
}

impl Streams {
    /// Streams that are reset once a frame has waited for `patience`.
    pub(super) fn new(patience: Duration) -> (Self, Arrivals) {
        let (sender, arrivals) = mpsc::channel();
        let open = FuturesUnordered::new();
        (
            Self {
                arrivals,
                open,
                patience,
            },
            Arrivals(sender),
        )
    }

    /// Runs the streams, until none has been open for `period`. Poll it after the connection.
    pub(super) async fn run_until_unused(&mut self, period: Duration) {
        let mut unused = pin!(sleep(period));
        poll_fn(move |cx| {
            self.open
                .extend(self.arrivals.try_iter().map(|stream| Watched {
                    stream,
                    patience: self.patience,
                    stall: None,
                }));
            if !self.open.is_empty() {
                while ready!(self.open.poll_next_unpin(cx)).is_some() {}
                unused.as_mut().reset(Instant::now() + period);
            }
            unused.poll_unpin(cx)
        })
        .await;
    }
}

/// A stream that ends early if a frame of its response waits too long.
struct Watched {
    stream: BoxFuture<'static, ()>,
    patience: Duration,
    stall: Option<Pin<Box<Sleep>>>,
}

impl Future for Watched {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        // However many streams are ready, other connections get their turns. The set stops polling
        // when streams wake themselves, which tokio's own way of giving way does not do.
        if !coop::has_budget_remaining() {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        ready!(coop::poll_proceed(cx)).made_progress();
        let poll = self.stream.poll_unpin(cx);
        match IS_SENDING.take() {
            _ if poll.is_ready() => return poll,
            Some(true) => self.stall = Some(Box::pin(sleep(self.patience))),
            Some(false) => self.stall = None,
            None => {}
        }
        self.stall
            .as_mut()
            .map_or(Poll::Pending, |stall| stall.poll_unpin(cx))
    }
}
