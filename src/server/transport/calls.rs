//! The calls of one connection, which are all polled in the connection's own task.
//!
//! This avoids two handoffs between threads for every move of a match.

use std::pin::pin;
use std::task::{Context, Poll};

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::task::coop;

/// How many calls may end before the task yields. Thousands can time out at the same moment.
const MAX_ENDS_PER_POLL: usize = 128;

#[derive(Default)]
pub(super) struct Calls(FuturesUnordered<BoxFuture<'static, ()>>);

impl Calls {
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn push(&mut self, call: impl Future<Output = ()> + Send + 'static) {
        self.0.push(call.boxed());
    }

    /// Polls each call that has been woken.
    ///
    /// tokio's cooperative budget is lifted, because the calls would all share it. Once it was
    /// spent, each of the rest would be polled for nothing. A call limits its own work instead.
    pub(super) fn poll(&mut self, cx: &mut Context<'_>) {
        for _ in 0..MAX_ENDS_PER_POLL {
            let next = pin!(coop::unconstrained(self.0.next()));
            if next.poll(cx) != Poll::Ready(Some(())) {
                return;
            }
        }
        cx.waker().wake_by_ref();
    }

    /// Runs the calls to their ends, so that each is logged and counted.
    pub(super) async fn drain(mut self) {
        while self.0.next().await.is_some() {
            coop::consume_budget().await;
        }
    }
}
