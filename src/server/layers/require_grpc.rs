//! Rejecting requests that are not gRPC.

use futures_util::{FutureExt, future};
use http::header::CONTENT_TYPE;
use http::{HeaderValue, Method, StatusCode};
use tower::service_fn;

use crate::server::status;
use crate::server::transport::{Handler, Request};

/// Answers a non-gRPC request with an HTTP error, since an HTTP client would take 200 for success.
pub(crate) fn require_grpc(mut inner: impl Handler) -> impl Handler {
    service_fn(move |request: Request| {
        let (http_status, refusal) = if request.head.method != Method::POST {
            (StatusCode::METHOD_NOT_ALLOWED, status::not_post())
        } else if !request
            .head
            .headers
            .get(CONTENT_TYPE)
            .is_some_and(is_protobuf)
        {
            (StatusCode::UNSUPPORTED_MEDIA_TYPE, status::not_grpc())
        } else {
            return inner.call(request);
        };
        request.stream.set_http_status(http_status);
        future::err(refusal).boxed()
    })
}

/// Whether a content type is gRPC's, and not its JSON form. Other suffixes pass, because grpc-go
/// puts the name of any custom codec there, even if it writes protobuf.
fn is_protobuf(content_type: &HeaderValue) -> bool {
    let media_type = content_type.as_bytes().split(|&byte| byte == b';').next();
    match media_type.and_then(|it| it.trim_ascii().strip_prefix(b"application/grpc")) {
        Some([]) => true,
        Some([b'+', format @ ..]) => !format.eq_ignore_ascii_case(b"json"),
        _ => false,
    }
}
