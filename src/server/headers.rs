//! What a call's headers say.

use std::time::Duration;

use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use tonic::Status;

use super::status;
use super::transport::Request;

static TIMEOUT: HeaderName = HeaderName::from_static("grpc-timeout");

/// Refuses a non-gRPC request with an HTTP error, since an HTTP client would take 200 for success.
pub(super) fn require_grpc(request: &Request) -> Result<(), Status> {
    let head = &request.head;
    let (http_status, refusal) = if head.method != Method::POST {
        (StatusCode::METHOD_NOT_ALLOWED, status::not_post())
    } else if !head.headers.get(CONTENT_TYPE).is_some_and(is_protobuf) {
        (StatusCode::UNSUPPORTED_MEDIA_TYPE, status::not_grpc())
    } else {
        return Ok(());
    };
    request.stream.set_http_status(http_status);
    Err(refusal)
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

pub(super) fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

/// The time that the client allows for its call, if it has set a deadline.
pub(super) fn timeout(headers: &HeaderMap) -> Result<Option<Duration>, Status> {
    let Some(header) = headers.get(&TIMEOUT) else {
        return Ok(None);
    };
    match header.to_str().ok().and_then(parse_timeout) {
        Some(Duration::ZERO) => Err(status::deadline_passed()),
        Some(timeout) => Ok(Some(timeout)),
        None => Err(status::malformed(
            "grpc-timeout: expected up to 8 digits and one of H, M, S, m, u and n",
        )),
    }
}

fn parse_timeout(text: &str) -> Option<Duration> {
    let (digits, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
    // The protocol allows 8 digits, but some clients have sent 9.
    let count = u64::from(digits.parse::<u32>().ok()?);
    Some(match unit {
        "H" => Duration::from_hours(count),
        "M" => Duration::from_mins(count),
        "S" => Duration::from_secs(count),
        "m" => Duration::from_millis(count),
        "u" => Duration::from_micros(count),
        "n" => Duration::from_nanos(count),
        _ => return None,
    })
}
