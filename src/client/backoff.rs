//! Dialling a server, with the backoff that gRPC's `connection-backoff.md` asks for.
//!
//! tonic dials afresh for every call that finds no connection. Here, a call that comes during a
//! pause fails at once instead, so any number of matches make one series of attempts.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use http::Uri;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio::time::{Instant, sleep_until};
use tower::ServiceExt;

use crate::net::BoxError;
use crate::net::diagnosis::causes;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const MULTIPLIER: f64 = 1.6;
const JITTER: f64 = 0.2;

/// gRPC allows two minutes, but a match tries to resume for only one.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

/// A pause, made up to a fifth longer or shorter, so that clients that failed together drift apart.
pub(super) fn jittered(pause: Duration) -> Duration {
    pause.mul_f64(1.0 + JITTER * (2.0 * fastrand::f64() - 1.0))
}

/// Opens a client's connections, with backoff after a failure. Clones share the backoff.
#[derive(Clone, Default)]
pub(super) struct Dialer(Arc<Mutex<Backoff>>);

impl Dialer {
    /// Resets the backoff, because the server has answered.
    pub(super) fn reset(&self) {
        *self.0.lock() = Backoff::default();
    }

    /// Makes a connection for tonic, unless it is too soon after the last attempt.
    pub(super) async fn dial<S>(
        self,
        connect: impl Future<Output = Result<S, BoxError>>,
    ) -> Result<S, BoxError> {
        self.0.lock().begin_attempt()?;
        connect
            .await
            .inspect_err(|error| self.0.lock().failure = Some(causes(&**error)))
    }

    /// Waits until the next attempt may be made.
    pub(super) async fn wait_until_due(&self) {
        let due = self.0.lock().next_attempt;
        if let Some(due) = due {
            sleep_until(due).await;
        }
    }
}

/// Opens a TCP connection.
pub(super) async fn tcp(address: Uri) -> Result<TokioIo<TcpStream>, BoxError> {
    let mut connector = HttpConnector::new();
    connector.enforce_http(false);
    connector.set_nodelay(true);
    Ok(connector.oneshot(address).await?)
}

/// The attempts since the server was last heard from.
#[derive(Default)]
struct Backoff {
    pause: Duration,
    next_attempt: Option<Instant>,
    /// Why the last attempt failed, if it is known.
    failure: Option<String>,
}

impl Backoff {
    /// Fails, as the last attempt did, if it is too soon for another.
    fn begin_attempt(&mut self) -> io::Result<()> {
        let now = Instant::now();
        if self.next_attempt.is_some_and(|next| now < next) {
            let failure = self
                .failure
                .as_deref()
                .unwrap_or("the server has not answered");
            return Err(io::Error::other(failure));
        }
        self.pause = self
            .pause
            .mul_f64(MULTIPLIER)
            .clamp(FIRST_PAUSE, LONGEST_PAUSE);
        self.next_attempt = Some(now + jittered(self.pause));
        self.failure = None;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn pauses_grow_to_their_limit_and_differ_between_clients() {
        let mut totals = Vec::new();
        for _ in 0..2 {
            let mut backoff = Backoff::default();
            let start = Instant::now();
            backoff.begin_attempt().unwrap();
            for seconds in [1.0, 1.6, 2.56, 4.096, 6.5536, 10.0, 10.0] {
                let last = Instant::now();
                while backoff.begin_attempt().is_err() {
                    tokio::time::advance(Duration::from_millis(1)).await;
                }
                let ratio = last.elapsed().as_secs_f64() / seconds;
                assert!((0.8..1.21).contains(&ratio), "{ratio}");
            }
            totals.push(backoff.next_attempt.unwrap() - start);
        }
        assert_ne!(totals[0], totals[1]);
    }
}
