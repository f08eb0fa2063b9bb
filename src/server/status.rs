//! Every status that the server ends a call with, and its `google.rpc` details.

use std::collections::HashMap;
use std::fmt::Display;
use std::time::Duration;

use bytesize::ByteSize;
use tonic::metadata::MetadataValue;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::limits::OverBudget;
use crate::net::NEVER_FITS;
use crate::proto::BadField;

const HOW_TO_RESUME: &str =
    "to resume a match, send the same start with its seed and the moves so far";

impl From<BadField> for Status {
    fn from(error: BadField) -> Self {
        let details = ErrorDetails::with_bad_request_violation(&error.field, &error.problem);
        Self::with_error_details(Code::InvalidArgument, error.to_string(), details)
    }
}

impl From<OverBudget> for Status {
    fn from(over: OverBudget) -> Self {
        exhausted("this call needs", over)
    }
}

/// There is no memory to buffer a call's unread requests. On a full budget, one request is enough.
pub(crate) fn unread_input(over: OverBudget) -> Status {
    let cause = "this call's unread requests, which grow while a client is sending ahead, need";
    exhausted(cause, over)
}

fn exhausted(cause: &str, over: OverBudget) -> Status {
    let [wanted, held, used, total] =
        [over.wanted, over.held, over.used, over.total].map(|bytes| ByteSize(bytes as u64));
    let (reason, outlook) = match over.never_fits {
        true => (NEVER_FITS, "the call would not fit even on an idle server"),
        false => ("SERVER_BUSY", "it may fit later"),
    };
    let message = format!(
        "memory: {cause} {wanted} more; this client holds {held} of the {used} in use, and the \
         server's memory budget is {total}, part of which is kept for clients that hold little; \
         {outlook}"
    );
    let mut details = ErrorDetails::with_quota_failure_violation("memory", &message);
    details.set_error_info(reason, "coinrow", HashMap::new());
    Status::with_error_details(Code::ResourceExhausted, message, details)
}

pub(super) fn not_started() -> Status {
    let message = "the first request of a match must be start";
    let details = ErrorDetails::with_precondition_failure_violation("ORDER", "start", message);
    Status::with_error_details(Code::FailedPrecondition, message, details)
}

pub(crate) fn oversize(size: impl Display, limit: usize) -> Status {
    let message = format!(
        "message: {size} bytes are too many; the limit is {limit}, which follows the server's row limit"
    );
    with_reason(Code::OutOfRange, "MESSAGE_TOO_LARGE", message)
}

pub(crate) fn idle(timeout: Duration) -> Status {
    let timeout = humantime::format_duration(timeout);
    let message = format!(
        "no request was accepted for {timeout}, the server's idle timeout; {HOW_TO_RESUME}"
    );
    with_reason(Code::DeadlineExceeded, "IDLE_TIMEOUT", message)
}

pub(crate) fn upload_stalled(timeout: Duration) -> Status {
    let timeout = humantime::format_duration(timeout);
    let message = format!("message: it stopped arriving part-way, and no more came for {timeout}");
    with_reason(Code::DeadlineExceeded, "UPLOAD_STALLED", message)
}

pub(crate) fn not_reading(timeout: Duration) -> Status {
    let timeout = humantime::format_duration(timeout);
    let message =
        format!("a response went unread for {timeout}, the server's idle timeout; {HOW_TO_RESUME}");
    with_reason(Code::DeadlineExceeded, "RESPONSE_UNREAD", message)
}

pub(crate) fn deadline_passed() -> Status {
    let message = "the deadline that the client set (grpc-timeout) has passed";
    with_reason(Code::DeadlineExceeded, "DEADLINE_PASSED", message.into())
}

/// A header or a message's framing breaks the gRPC protocol.
pub(crate) fn malformed(problem: impl Display) -> Status {
    with_reason(Code::Internal, "MALFORMED_CALL", problem.to_string())
}

pub(crate) fn not_post() -> Status {
    let message = ":method: this is a gRPC server, and it accepts only POST";
    let mut status = with_reason(Code::InvalidArgument, "NOT_GRPC", message.into());
    status
        .metadata_mut()
        .insert("allow", MetadataValue::from_static("POST"));
    status
}

pub(crate) fn not_grpc() -> Status {
    let message = "content-type: this is a gRPC server, and it accepts only application/grpc, with \
                   protobuf messages";
    with_reason(Code::InvalidArgument, "NOT_GRPC", message.into())
}

pub(crate) fn unknown_encoding() -> Status {
    let message = "grpc-encoding: the only compression that this server accepts is gzip";
    with_reason(Code::Unimplemented, "UNKNOWN_ENCODING", message.into())
}

pub(crate) fn panicked() -> Status {
    let message = "the call met a bug in the server; the server's log has the details";
    with_reason(Code::Internal, "PANIC", message.into())
}

pub(crate) fn shutting_down() -> Status {
    let message = format!("the server is shutting down; {HOW_TO_RESUME}, to any server");
    with_reason(Code::Unavailable, "SHUTTING_DOWN", message)
}

pub(crate) fn unauthenticated(has_token: bool) -> Status {
    let message = if has_token {
        "authorization: the bearer token is not one that this server accepts"
    } else {
        "authorization: no bearer token was sent; send the header `authorization: Bearer <token>`"
    };
    with_reason(Code::Unauthenticated, "BAD_TOKEN", message.into())
}

pub(crate) fn revoked() -> Status {
    let message = "authorization: this client has been removed from the server's list";
    with_reason(Code::Unauthenticated, "BAD_TOKEN", message.into())
}

fn with_reason(code: Code, reason: &str, message: String) -> Status {
    let details = ErrorDetails::with_error_info(reason, "coinrow", HashMap::new());
    Status::with_error_details(code, message, details)
}
