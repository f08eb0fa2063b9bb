//! The tasks of one connection's streams, and the end of those whose client stops reading.
//!
//! While a client's window is shut, hyper holds a response frame and polls nothing of ours, so no
//! timer in a body can end the stream. Only dropping its task does, which resets it.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use hyper::rt::Executor;
use tokio::time::{Instant, Sleep, sleep, sleep_until};

tokio::task_local! {
    /// Since when hyper has held a frame of this task's response without asking for the next.
    static SENDING_SINCE: Cell<Option<Instant>>;
}

/// Notes that this task's response has just handed hyper a frame, or has none to give.
pub(super) fn note_sending(is_sending: bool) {
    SENDING_SINCE
        .try_with(|since| since.set(is_sending.then(Instant::now)))
        .ok();
}

/// Runs a connection's streams for hyper.
#[derive(Clone)]
pub(super) struct Streams(Arc<Counts>);

struct Counts {
    patience: Duration,
    begun: AtomicUsize,
    ended: AtomicUsize,
}

impl Streams {
    /// Streams that are reset once a frame has waited for `patience`.
    pub(super) fn new(patience: Duration) -> Self {
        Self(Arc::new(Counts {
            patience,
            begun: AtomicUsize::new(0),
            ended: AtomicUsize::new(0),
        }))
    }

    /// Returns once no stream has been open for `period`, or at most twice that.
    pub(super) async fn unused_for(&self, period: Duration) {
        loop {
            let ended = self.0.ended.load(Relaxed);
            sleep(period).await;
            if self.0.begun.load(Relaxed) == ended {
                return;
            }
        }
    }
}

impl<F: Future<Output = ()> + Send + 'static> Executor<F> for Streams {
    fn execute(&self, stream: F) {
        let counts = Arc::clone(&self.0);
        counts.begun.fetch_add(1, Relaxed);
        let mut stream = Box::pin(stream);
        let mut stall: Option<Pin<Box<Sleep>>> = None;
        let watched = poll_fn(move |cx| {
            if stream.poll_unpin(cx).is_pending() {
                let Some(since) = SENDING_SINCE.with(Cell::get) else {
                    return Poll::Pending;
                };
                let deadline = since + counts.patience;
                let stall = stall.get_or_insert_with(|| Box::pin(sleep_until(deadline)));
                stall.as_mut().reset(deadline);
                std::task::ready!(stall.poll_unpin(cx));
            }
            counts.ended.fetch_add(1, Relaxed);
            Poll::Ready(())
        });
        tokio::spawn(SENDING_SINCE.scope(Cell::new(None), watched));
    }
}
