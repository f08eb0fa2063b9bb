//! The calls of one connection, which are all polled in the connection's own task.
//!
//! This avoids two handoffs between threads for every move of a match.

use std::pin::pin;
use std::task::{Context, Poll};

use futures_util::StreamExt;
use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use tokio::task::coop;

/// How many calls may end before the task yields. Thousands can time out at the same moment.
const MAX_ENDS_PER_POLL: usize = 128;

pub(super) type Calls = FuturesUnordered<BoxFuture<'static, ()>>;

/// Polls each call that has been woken.
///
/// tokio's cooperative budget is lifted, because the calls would all share it. Once it was
/// spent, each of the rest would be polled for nothing. A call limits its own work instead.
pub(super) fn poll(calls: &mut Calls, cx: &mut Context<'_>) {
    for _ in 0..MAX_ENDS_PER_POLL {
        let next = pin!(coop::unconstrained(calls.next()));
        if next.poll(cx) != Poll::Ready(Some(())) {
            return;
        }
    }
    cx.waker().wake_by_ref();
}

/// Runs the calls to their ends, so that each is logged and counted.
pub(super) async fn drain(mut calls: Calls) {
    while calls.next().await.is_some() {
        coop::consume_budget().await;
    }
}
