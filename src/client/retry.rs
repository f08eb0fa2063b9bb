//! Trying again after a call is lost, or is refused for load.

use std::time::Duration;

use tokio::time::{sleep, timeout};
use tonic::Status;

use super::backoff::jittered;
use super::connect::Client;
use super::error::Error;
use crate::game::Row;

/// The pause before the first retry. It doubles with each try, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// How long an answer may take, and how much longer for each number, in case the link is slow.
const ANSWER_TIMEOUT: Duration = Duration::from_mins(1);
const TIME_PER_NUMBER: Duration = Duration::from_millis(1);

/// Waits for the answer about `row`. A proxy whose server is stuck answers pings, and nothing else.
pub(super) async fn in_time<T>(row: &Row, answer: impl Future<Output = T>) -> Result<T, Error> {
    let limit = ANSWER_TIMEOUT + TIME_PER_NUMBER.mul_f64(row.numbers().len() as f64);
    let is_late =
        |_| Status::deadline_exceeded("the server took the call and did not answer").into();
    timeout(limit, answer).await.map_err(is_late)
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_a_long_row_may_take_more_than_a_minute() {
        for (length, is_answered) in [(2, false), (100_000, true)] {
            let row = Row::new(vec![1; length]).unwrap();
            let answer = in_time(&row, sleep(Duration::from_secs(61))).await;
            assert_eq!(answer.is_ok(), is_answered);
        }
    }
}
