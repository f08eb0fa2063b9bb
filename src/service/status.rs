//! Every status that the server ends a call with, and its `google.rpc` details.

use std::collections::HashMap;
use std::time::Duration;

use bytesize::ByteSize;
use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use super::budget::OverBudget;
use crate::wire::BadField;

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
        let [wanted, used, total] =
            [over.wanted, over.used, over.total].map(|n| ByteSize(n as u64));
        let message = format!(
            "memory: this call needs {wanted} more, and {used} is in use; the limit is {total} \
             (--memory-budget)"
        );
        let details = ErrorDetails::with_quota_failure_violation("memory", &message);
        Self::with_error_details(Code::ResourceExhausted, message, details)
    }
}

pub(super) fn not_started() -> Status {
    let message = "the first request of a match must be start";
    let details = ErrorDetails::with_precondition_failure_violation("ORDER", "start", message);
    Status::with_error_details(Code::FailedPrecondition, message, details)
}

pub(super) fn oversize(size: usize, limit: usize) -> Status {
    let message = format!(
        "message: {size} bytes are too many; the limit is {limit}, which follows --max-row-length"
    );
    with_reason(Code::OutOfRange, "MESSAGE_TOO_LARGE", message)
}

pub(super) fn idle(timeout: Duration) -> Status {
    let timeout = humantime::format_duration(timeout);
    let message =
        format!("no request was accepted for {timeout} (--idle-timeout); {HOW_TO_RESUME}");
    with_reason(Code::DeadlineExceeded, "IDLE_TIMEOUT", message)
}

pub(crate) fn shutting_down() -> Status {
    let message = format!("the server is shutting down; {HOW_TO_RESUME}, to any server");
    with_reason(Code::Unavailable, "SHUTTING_DOWN", message)
}

pub(crate) fn unauthenticated() -> Status {
    let message = "authorization: the bearer token is missing or wrong";
    with_reason(Code::Unauthenticated, "BAD_TOKEN", message.into())
}

fn with_reason(code: Code, reason: &str, message: String) -> Status {
    let details = ErrorDetails::with_error_info(reason, "coinrow", HashMap::new());
    Status::with_error_details(code, message, details)
}
