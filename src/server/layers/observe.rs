//! Each call's span, metrics and log lines.

use std::sync::Arc;

use tokio::time::Instant;
use tonic::{Code, Status};
use tower::service_fn;
use tracing::{Instrument, debug, debug_span, info_span, warn};

use crate::server::endpoint::Endpoint;
use crate::server::metrics::Metrics;
use crate::server::transport::{Handler, Reply, Request};
use crate::server::warnings;

/// Runs each call in a span that names its client, and records how it ends.
pub(crate) fn observe(metrics: Arc<Metrics>, mut inner: impl Handler) -> impl Handler {
    service_fn(move |request: Request| -> Reply {
        let endpoint = Endpoint::of(request.head.uri.path());
        let method = endpoint.label();
        let client = Arc::clone(&request.client);
        let peer = request.peer.address;
        // Recording a span takes a fifth of a short call's time. Only a match logs at the info
        // level, so the spans of other calls are at the debug level.
        let span = match endpoint {
            Endpoint::PlayMatch => info_span!("call", method, client = client.name, %peer),
            _ => debug_span!("call", method, client = client.name, %peer),
        };
        metrics.call_started(&client);
        let metrics = Arc::clone(&metrics);
        let start = Instant::now();
        let reply = inner.call(request);
        let observed = async move {
            let result = reply.await;
            let status = result.as_ref().map_or_else(Status::code, |()| Code::Ok);
            let duration = start.elapsed();
            metrics.call_ended(endpoint, status, duration);
            debug!(
                method,
                client = client.name,
                ?status,
                ?duration,
                "call ended"
            );
            if let (
                Code::Unauthenticated | Code::ResourceExhausted | Code::OutOfRange,
                Err(refusal),
            ) = (status, &result)
            {
                let client = &client.name;
                let reason = refusal.message();
                warnings::warn(
                    |suppressed| warn!(parent: None, method, client, %peer, ?status, reason, suppressed, "call refused"),
                );
            }
            result
        };
        Box::pin(observed.instrument(span))
    })
}
