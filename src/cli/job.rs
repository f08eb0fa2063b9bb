//! What `predict` and `review` do when the server of a long job does not answer.

use std::pin::pin;
use std::sync::Once;

use anyhow::Result;
use tokio::time::timeout;

use super::connect::ServerFlags;
use super::{stdout, text};
use crate::client::{Client, Error, Settings};

/// A client of the server that was named, if one was. It says so once if it has to wait.
pub(super) async fn connect(flags: &ServerFlags) -> Result<Option<Client>> {
    let once = Once::new();
    let note = move |cause: &Error| {
        once.call_once(|| text::report_note(format!("waiting for the server: {cause}")));
    };
    let client = flags.open(Settings::default()).await?;
    Ok(client.map(|client| client.on_resume(note)))
}

/// Waits for an answer. If it is slow to come, the answers before it are printed meanwhile.
pub(super) async fn printing_meanwhile<T>(answer: impl Future<Output = T>) -> T {
    let mut answer = pin!(answer);
    if let Ok(answer) = timeout(stdout::MAX_DELAY, &mut answer).await {
        return answer;
    }
    // An error here is ignored, because writing the next answer will fail too.
    stdout::flush().ok();
    answer.await
}

/// Adds how far a job got to the error that ends it, at the row on `line` after `done` others.
pub(super) fn ended_at(error: Error, line: u64, done: u64) -> anyhow::Error {
    let how = match error.may_pass() {
        true => "gave up after a minute without progress",
        false if done > 0 => "stopped",
        false => return error.into(),
    };
    anyhow::Error::new(error).context(format!(
        "{how} at line {line}, with {done} of the rows done"
    ))
}
