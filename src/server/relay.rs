//! Keeping a task's wake-ups of itself away from the scheduler.
//!
//! A connection and its streams wake each other on every request. tokio takes a task that is woken
//! while it runs for one that yields, and rouses another thread to take it over.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::task::{Context, Poll, Wake, Waker};

use futures_util::task::AtomicWaker;

/// Enough to read a request and answer it, and then to write the answer.
const POLLS_IN_A_ROW: usize = 3;

#[derive(Default)]
struct Relay {
    is_woken: AtomicBool,
    /// Empty while the future is being polled.
    task: AtomicWaker,
}

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        self.is_woken.store(true, SeqCst);
        self.task.wake();
    }
}

/// Runs `future`, polling it again at once when it wakes itself.
pub(super) async fn run<F: Future>(future: F) -> F::Output {
    let (mut future, relay) = (pin!(future), Arc::new(Relay::default()));
    let waker = Waker::from(Arc::clone(&relay));
    poll_fn(|cx| {
        for _ in 0..POLLS_IN_A_ROW {
            relay.task.take();
            relay.is_woken.store(false, SeqCst);
            let poll = future.as_mut().poll(&mut Context::from_waker(&waker));
            relay.task.register(cx.waker());
            if poll.is_ready() || !relay.is_woken.load(SeqCst) {
                return poll;
            }
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}
