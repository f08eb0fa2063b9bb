//! What happens to open calls at shutdown.

use std::sync::Arc;

use futures_util::FutureExt;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;
use tower::service_fn;

use crate::server::status;
use crate::server::transport::{Handler, Reply, Request};

/// Counts each call in `calls`, which a shutdown waits for during its grace period.
pub(crate) fn await_at_shutdown(calls: TaskTracker, mut inner: impl Handler) -> impl Handler {
    service_fn(move |request: Request| calls.track_future(inner.call(request)).boxed())
}

/// Ends each call with UNAVAILABLE once the grace period is over.
pub(crate) fn end_at_shutdown(mut inner: impl Handler) -> impl Handler {
    service_fn(move |request: Request| -> Reply {
        let peer = Arc::clone(&request.peer);
        let reply = inner.call(request);
        Box::pin(async move { unless_cancelled(&peer.stopped, reply).await })
    })
}

/// Ends each call with UNAVAILABLE once `calls_drained` is cancelled. It is for the streams of
/// health and reflection, which a shutdown does not wait for.
pub(crate) fn end_after_drain(
    calls_drained: CancellationToken,
    mut inner: impl Handler,
) -> impl Handler {
    service_fn(move |request: Request| -> Reply {
        let calls_drained = calls_drained.clone();
        let reply = inner.call(request);
        Box::pin(async move { unless_cancelled(&calls_drained, reply).await })
    })
}

async fn unless_cancelled(token: &CancellationToken, reply: Reply) -> Result<(), Status> {
    tokio::select! {
        biased;
        result = reply => result,
        () = token.cancelled() => Err(status::shutting_down()),
    }
}
