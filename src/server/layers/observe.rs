//! Each call's span, metrics and log lines.

use std::sync::Arc;

use tokio::time::Instant;
use tonic::{Code, Status};
use tower::service_fn;
use tracing::Instrument;

use crate::server::transport::{Handler, Reply, Request};
use crate::server::warnings;
use crate::service::Metrics;

/// Runs each call in a span that says whose it is, and records how it ends.
pub(crate) fn observe(metrics: Arc<Metrics>, mut inner: impl Handler) -> impl Handler {
    service_fn(move |request: Request| -> Reply {
        let method = method_label(request.head.uri.path());
        let (client, peer) = (request.client.name.as_str(), request.peer.address);
        // At the level of warnings, so that a log of only those still says whom they are about.
        let span = tracing::warn_span!("call", method, client, %peer);
        let (metrics, start, reply) = (Arc::clone(&metrics), Instant::now(), inner.call(request));
        let observed = async move {
            let result = reply.await;
            let code = result.as_ref().map_or_else(Status::code, |()| Code::Ok);
            let duration = start.elapsed();
            metrics.call_ended(method, code, duration);
            tracing::debug!(method, status = ?code, ?duration, "call ended");
            result.inspect_err(warn_of_refusal)
        };
        Box::pin(observed.instrument(span))
    })
}

/// Warns of a call that was refused for its token or for the server's limits.
fn warn_of_refusal(status: &Status) {
    let (code, reason) = (status.code(), status.message());
    if matches!(
        code,
        Code::Unauthenticated | Code::ResourceExhausted | Code::OutOfRange
    ) {
        warnings::warn(
            |suppressed| tracing::warn!(status = ?code, reason, suppressed, "call refused"),
        );
    }
}

/// The method's label. A caller chooses the path, so the path itself is never a label.
fn method_label(path: &str) -> &'static str {
    match path {
        "/game.v1.GameService/Predict" => "Predict",
        "/game.v1.GameService/PlayMatch" => "PlayMatch",
        "/game.v1.GameService/PredictBatch" => "PredictBatch",
        "/game.v1.GameService/Review" => "Review",
        _ if path.starts_with("/grpc.health.v1.Health/") => "Health",
        _ if path.starts_with("/grpc.reflection.") => "Reflection",
        _ => "Other",
    }
}
