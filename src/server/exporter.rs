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

use super::transport::{HANDSHAKE_TIMEOUT, Listener, Transport};

/// How many scrapes are served at once, and how long each one's request may be. Together they keep
/// this port's memory small and fixed.
const MAX_SCRAPES: usize = 64;
const MAX_REQUEST_BYTES: usize = 16 << 10;

/// Answers scrapes, if there is a listener. It never returns.
pub(super) async fn serve(listener: Option<Listener>, transport: &Arc<Transport>) {
    let Some(listener) = listener else {
        return future::pending().await;
    };
    let mut scrapes = JoinSet::new();
    loop {
        let (socket, _) = listener.accept(|| {}).await;
        scrapes.spawn(scrape(socket, Arc::clone(transport)));
        if scrapes.len() == MAX_SCRAPES {
            scrapes.join_next().await;
        }
    }
}

async fn scrape(socket: TcpStream, transport: Arc<Transport>) {
    let pages = service_fn(|request| future::ready(page(request.uri().path(), &transport)));
    let connection = http1::Builder::new()
        .keep_alive(false)
        .max_buf_size(MAX_REQUEST_BYTES)
        .serve_connection(TokioIo::new(socket), pages);
    if let Ok(Err(error)) = timeout(HANDSHAKE_TIMEOUT, connection).await {
        tracing::debug!(%error, "scrape failed");
    }
}

fn page(path: &str, transport: &Transport) -> prometheus::Result<Response<String>> {
    let (status, text) = match path {
        "/metrics" => (
            StatusCode::OK,
            transport.metrics.render(&transport.clients)?,
        ),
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
