//! Enforcing the deadline that a client sets on its call.

use std::time::Duration;

use futures_util::{FutureExt, future};
use http::HeaderName;
use tokio::time::{Instant, sleep};
use tonic::Code;
use tower::service_fn;

use crate::server::status;
use crate::server::transport::{Handler, Request};

static TIMEOUT: HeaderName = HeaderName::from_static("grpc-timeout");

/// Most clients cancel at their deadline, and their timers start before ours. So a cancel within
/// this time of the deadline, plus 1% of the timeout for rounding, counts as DEADLINE_EXCEEDED.
const CANCEL_SLACK: Duration = Duration::from_millis(20);

/// Ends each call when its `grpc-timeout` is over, which also drops any job that it has queued.
pub(crate) fn deadline(mut inner: impl Handler) -> impl Handler {
    service_fn(move |request: Request| {
        let Some(header) = request.head.headers.get(&TIMEOUT) else {
            return inner.call(request);
        };
        let Some(timeout) = header.to_str().ok().and_then(parse_timeout) else {
            let problem = "grpc-timeout: expected up to 8 digits and one of H, M, S, m, u and n";
            return future::err(status::malformed(problem)).boxed();
        };
        let start = Instant::now();
        let expiry = sleep(timeout);
        let reply = inner.call(request);
        Box::pin(async move {
            let result = tokio::select! {
                biased;
                () = expiry => return Err(status::deadline_passed()),
                result = reply, if !timeout.is_zero() => result,
            };
            let is_late = start.elapsed() + CANCEL_SLACK + timeout / 100 >= timeout;
            match result {
                Err(status) if status.code() == Code::Cancelled && is_late => {
                    Err(status::deadline_passed())
                }
                result => result,
            }
        })
    })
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
