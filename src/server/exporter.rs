//! The Prometheus endpoint.

use std::future;
use std::sync::Arc;

use http::header::{CONTENT_TYPE, HeaderValue};
use http::{Response, StatusCode};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::Listener;
use super::connection::HANDSHAKE_TIMEOUT;
use crate::service::{Metrics, Resources};

/// Answers scrapes, if there is a listener. Never returns.
pub(super) async fn serve(listener: Option<Listener>, resources: &Arc<Resources>) {
    let Some(listener) = listener else {
        return future::pending().await;
    };
    listener
        .serve(&mut JoinSet::new(), |socket| {
            scrape(socket, Arc::clone(resources))
        })
        .await;
}

async fn scrape(socket: TcpStream, resources: Arc<Resources>) {
    let pages = service_fn(|request| future::ready(page(request.uri().path(), &resources.metrics)));
    let connection = http1::Builder::new()
        .keep_alive(false)
        .serve_connection(TokioIo::new(socket), pages);
    if let Ok(Err(error)) = timeout(HANDSHAKE_TIMEOUT, connection).await {
        tracing::debug!(%error, "scrape failed");
    }
}

fn page(path: &str, metrics: &Metrics) -> prometheus::Result<Response<String>> {
    let (status, text) = match path {
        "/metrics" => (StatusCode::OK, metrics.render()?),
        _ => (StatusCode::NOT_FOUND, "metrics are at /metrics\n".into()),
    };
    let mut response = Response::new(text);
    *response.status_mut() = status;
    response.headers_mut().insert(
        CONTENT_TYPE,
        HeaderValue::from_static(prometheus::TEXT_FORMAT),
    );
    Ok(response)
}
