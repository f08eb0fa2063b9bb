//! Replies that are not gRPC, such as a proxy's error page.
//!
//! They get the code that gRPC's `http-grpc-status-mapping.md` gives their HTTP status. tonic does
//! that only if they have no body, and otherwise tries to decode the page.

use http::header::CONTENT_TYPE;
use http::{Response, StatusCode};
use tonic::body::Body;
use tonic::{Code, Status};

use super::error::Error;

const SIZE_LIMIT: &str = "limits the size of a request, which in nginx is client_max_body_size";

/// The metadata of a status that was made here, whose value is the HTTP status.
const HTTP_STATUS: &str = "coinrow-http-status";

/// Turns a reply that is not gRPC into one that has only a status.
pub(super) fn translate(reply: Response<Body>) -> Response<Body> {
    let content_type = reply.headers().get(CONTENT_TYPE);
    let is_grpc = content_type.is_some_and(|it| it.as_bytes().starts_with(b"application/grpc"));
    if is_grpc && reply.status() == StatusCode::OK
        || reply.headers().contains_key(Status::GRPC_STATUS)
    {
        return reply;
    }
    let mut status = Status::new(code(reply.status()), message(reply.status()));
    status
        .metadata_mut()
        .insert(HTTP_STATUS, reply.status().as_u16().into());
    status.into_http()
}

/// Whether the same call may succeed later, if `status` stands for a reply that was not gRPC.
pub(super) fn may_pass(status: &Status) -> Option<bool> {
    let http_status: u16 = status
        .metadata()
        .get(HTTP_STATUS)?
        .to_str()
        .ok()?
        .parse()
        .ok()?;
    // Traefik answers 500 when a server drops a call as it stops.
    Some(matches!(http_status, 408 | 429 | 500 | 502..=504))
}

/// Whether the call's stream was reset with INTERNAL_ERROR. nginx does that in place of 413 once it
/// has passed on the server's headers. h2's error reaches us as text.
pub(super) fn is_reset(error: &Error) -> bool {
    let words = "stream error received: unexpected internal error";
    matches!(error, Error::Lost(_)) && error.to_string().contains(words)
}

pub(super) fn keeps_resetting() -> Error {
    Error::Refused(Status::unknown(format!(
        "something other than coinrow keeps resetting the call; it is probably a proxy that {SIZE_LIMIT}"
    )))
}

fn code(http_status: StatusCode) -> Code {
    match http_status.as_u16() {
        400 => Code::Internal,
        401 => Code::Unauthenticated,
        403 => Code::PermissionDenied,
        404 => Code::Unimplemented,
        429 | 502..=504 => Code::Unavailable,
        _ => Code::Unknown,
    }
}

fn message(http_status: StatusCode) -> String {
    let cause = match http_status.as_u16() {
        401 | 403 => "the proxy does not let this client through",
        404 => "the proxy has no route to the server, or the address is wrong",
        413 => &format!("the proxy {SIZE_LIMIT}"),
        429 => "the proxy limits the rate of requests",
        // The server's own HTTP/2 layer sends this one too.
        431 => return format!("the answer was HTTP {http_status}; the token may be too long"),
        502..=504 => "the proxy cannot reach the server",
        _ => "check the address, and any proxy on the way",
    };
    let reason = http_status
        .canonical_reason()
        .unwrap_or("with no known meaning");
    let number = http_status.as_u16();
    format!("something other than coinrow answered with HTTP {number} {reason}; {cause}")
}
