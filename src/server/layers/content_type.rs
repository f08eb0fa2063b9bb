//! Turning away requests that are not gRPC.

use futures_util::{FutureExt, future};
use http::StatusCode;
use http::header::CONTENT_TYPE;
use tower::service_fn;

use crate::server::transport::{Handler, Request};
use crate::service::status;

/// Answers any other content type with HTTP 415, since an HTTP client would take 200 for success.
pub(crate) fn require_grpc(mut inner: impl Handler) -> impl Handler {
    service_fn(move |request: Request| {
        let content_type = request.head.headers.get(CONTENT_TYPE);
        let rest = content_type.and_then(|it| it.as_bytes().strip_prefix(b"application/grpc"));
        if let Some([] | [b'+' | b';', ..]) = rest {
            return inner.call(request);
        }
        request
            .stream
            .set_http_status(StatusCode::UNSUPPORTED_MEDIA_TYPE);
        future::err(status::not_grpc()).boxed()
    })
}
