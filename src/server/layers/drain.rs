//! What happens to open calls at shutdown.

use std::sync::Arc;

use futures_util::FutureExt;
use tokio_util::task::TaskTracker;
use tower::service_fn;

use crate::server::transport::{Handler, Reply, Request};
use crate::service::status;

/// Counts each call in `calls`, which a shutdown waits for during its grace period.
pub(crate) fn await_at_shutdown(calls: TaskTracker, mut inner: impl Handler) -> impl Handler {
    service_fn(move |request: Request| calls.track_future(inner.call(request)).boxed())
}

/// Ends each call with UNAVAILABLE once the grace period is over.
pub(crate) fn end_at_shutdown(mut inner: impl Handler) -> impl Handler {
    service_fn(move |request: Request| -> Reply {
        let (peer, reply) = (Arc::clone(&request.peer), inner.call(request));
        Box::pin(async move {
            tokio::select! {
                biased;
                result = reply => result,
                () = peer.stopped.cancelled() => Err(status::shutting_down()),
            }
        })
    })
}
