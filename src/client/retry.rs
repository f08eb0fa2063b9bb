//! Trying again after a call is lost, or is refused for load.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::backoff::jittered;
use super::connect::Client;
use super::error::Error;

/// The pause before the first retry. It doubles with each try, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

impl Client {
    /// Returns `first` unless it is an error that may pass. Then it retries `again` for up to
    /// `resume_for`.
    pub(super) async fn retry<T, F>(
        &self,
        first: Result<T, Error>,
        again: impl Fn() -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let mut last = match first {
            Err(error) if error.may_pass() => error,
            other => return other,
        };
        (self.on_resume)(&last);
        let tries = async {
            let mut pause = FIRST_PAUSE;
            loop {
                sleep(jittered(pause)).await;
                pause = LONGEST_PAUSE.min(2 * pause);
                last = match again().await {
                    Err(error) if error.may_pass() => error,
                    other => return other,
                };
            }
        };
        // The box keeps this future small for calls that need no retry.
        let result = timeout(self.resume_for, Box::pin(tries)).await;
        result.unwrap_or(Err(last))
    }
}
