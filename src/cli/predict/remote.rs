//! Solving rows on a server, in batches of whatever has been read.

use std::sync::Arc;
use std::thread;

use anyhow::Result;
use tokio::runtime::Handle;
use tokio::sync::{Semaphore, mpsc};
use tonic::{Code, Status, Streaming};

use super::output::{Job, Output};
use crate::client::{self, Client};
use crate::proto::pb;
use crate::proto::pb::predict_batch_response::Result as Outcome;

/// How many numbers may be read ahead of their answers. A row counts for at least `ROW_WEIGHT`.
const READ_AHEAD: usize = 1 << 20;
const ROW_WEIGHT: usize = 256;

pub(super) async fn solve(
    client: &Client,
    jobs: impl Iterator<Item = Result<Job>> + Send + 'static,
    output: &mut Output,
) -> Result<()> {
    let (sender, mut queue) = mpsc::unbounded_channel();
    let (room, runtime) = (Arc::new(Semaphore::new(READ_AHEAD)), Handle::current());
    thread::spawn(move || {
        for job in jobs {
            let request = job.as_ref().ok().and_then(|job| job.request.as_ref().ok());
            let weight = request
                .map_or(0, |request| request.nums.len())
                .clamp(ROW_WEIGHT, READ_AHEAD);
            let held = runtime.block_on(Arc::clone(&room).acquire_many_owned(weight as u32));
            if sender.send((job, held)).is_err() {
                break;
            }
        }
    });

    let mut ready = Vec::new();
    while queue
        .recv_many(&mut ready, READ_AHEAD / ROW_WEIGHT / 2)
        .await
        > 0
    {
        let mut batch = None;
        for (index, (job, _)) in ready.iter().enumerate() {
            let job = job.as_ref().map_err(|error| anyhow::anyhow!("{error:#}"))?;
            let answer = match &job.request {
                Ok(_) => {
                    let rest = ready[index..]
                        .iter()
                        .filter_map(|(job, _)| job.as_ref().ok());
                    next_answer(client, &mut batch, rest)
                        .await
                        .map_err(client::Error::from)?
                }
                Err(problem) => Err(problem.clone()),
            };
            output.write(&job.echo, answer)?;
        }
        // Leaving before the final status would cancel the call.
        if let Some(mut batch) = batch {
            batch.message().await.ok();
        }
        ready.clear();
    }
    Ok(())
}

/// The batch's next answer. If no batch is open, it first sends one with the `rest` of the rows.
async fn next_answer(
    client: &Client,
    batch: &mut Option<Streaming<pb::PredictBatchResponse>>,
    rest: impl Iterator<Item = &Job>,
) -> Result<Result<pb::PredictResponse, String>, Status> {
    let answers = match batch {
        Some(answers) => answers,
        None => {
            let requests = rest
                .filter_map(|job| job.request.clone().ok())
                .map(|request| pb::PredictBatchRequest {
                    id: String::new(),
                    request: Some(request),
                });
            let requests = tokio_stream::iter(requests.collect::<Vec<_>>());
            batch.insert(client.rpcs().predict_batch(requests).await?.into_inner())
        }
    };
    match answers.message().await.map(|response| response?.result) {
        Ok(Some(Outcome::Prediction(prediction))) => Ok(Ok(prediction)),
        Ok(Some(Outcome::Error(error))) => Ok(Err(error.message)),
        Ok(None) => Err(Status::unknown("the server left a row unanswered")),
        // A row too large to be received ends its batch, but the rows after it are sound.
        Err(status) if matches!(status.code(), Code::OutOfRange | Code::ResourceExhausted) => {
            *batch = None;
            Ok(Err(status.message().into()))
        }
        Err(status) => Err(status),
    }
}
