//! What `predict` and `review` do when the server of a long job does not answer.

use std::sync::Once;
use std::time::Duration;

use anyhow::Result;
use tokio::time::timeout;
use tonic::Status;

use super::connect::ServerFlags;
use super::text;
use crate::client::{Client, Error, Settings};
use crate::game::Row;

/// How long an answer may take, and how much longer for each number, in case the link is slow.
const ANSWER_TIMEOUT: Duration = Duration::from_mins(1);
const TIME_PER_NUMBER: Duration = Duration::from_millis(1);

/// A client of the server that was named, if one was. It says so once if it has to wait.
pub(super) async fn connect(flags: &ServerFlags) -> Result<Option<Client>> {
    let once = Once::new();
    let note = move |cause: &Error| {
        once.call_once(|| text::report_note(format!("waiting for the server: {cause}")));
    };
    let client = flags.open(Settings::default()).await?;
    Ok(client.map(|client| client.on_resume(note)))
}

/// Waits for the answer about `row`. A server that is stuck may give no error for the client to retry.
pub(super) async fn in_time<T>(
    row: &Row,
    answer: impl Future<Output = Result<T, Error>>,
) -> Result<T, Error> {
    let limit = ANSWER_TIMEOUT + TIME_PER_NUMBER.mul_f64(row.numbers().len() as f64);
    let is_late =
        |_| Err(Status::deadline_exceeded("the server is down, stuck or too busy").into());
    timeout(limit, answer).await.unwrap_or_else(is_late)
}

/// Adds how far a job got to the error that ends it, at the row on `line` after `done` others.
pub(super) fn ended_at(error: Error, line: u64, done: u64) -> anyhow::Error {
    let how = match error.may_pass() {
        true => "gave up after a minute without an answer",
        false if done > 0 => "stopped",
        false => return error.into(),
    };
    anyhow::Error::new(error).context(format!(
        "{how} at line {line}, with {done} of the rows done"
    ))
}

#[cfg(test)]
mod tests {
    use tokio::time::sleep;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_a_long_row_may_take_more_than_a_minute() {
        for (length, is_answered) in [(2, false), (100_000, true)] {
            let row = Row::new(vec![1; length]).unwrap();
            let answer = in_time(&row, async {
                sleep(Duration::from_secs(61)).await;
                Ok(())
            })
            .await;
            assert_eq!(answer.is_ok(), is_answered);
        }
    }
}
