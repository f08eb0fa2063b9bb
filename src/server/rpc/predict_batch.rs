//! The PredictBatch RPC: Predict, one row at a time. A row that fails does not end the stream.

use std::sync::Arc;

use futures_util::stream;
use tonic::{Status, Streaming};

use super::decode::decode;
use super::{Responses, predict};
use crate::net::{STREAM_WINDOW, reason_of};
use crate::proto::pb::predict_batch_response::Result as Outcome;
use crate::proto::{BadField, pb};
use crate::server::codec::{self, Encoded};
use crate::server::limits::{Call, Cost, MAX_ID_BYTES};

type BatchRequest = Encoded<pb::PredictBatchRequest>;
type BatchResponse = Encoded<pb::PredictBatchResponse>;

/// A batch keeps this much between rows, so that one of short rows is not refused part-way.
const KEPT_WORK_BYTES: usize = 128 << 10;

pub(super) fn serve(
    call: Arc<Call>,
    requests: Streaming<BatchRequest>,
) -> Result<Responses<pb::PredictBatchResponse>, Status> {
    // A client that pipelines keeps the buffers full in both directions. Reserving them now means
    // that it is later slowed by flow control instead of being refused.
    call.reserve_input(STREAM_WINDOW as usize)?;
    call.reserve_message(STREAM_WINDOW as usize / 4)?;
    call.reserve_grouped_replies(usize::MAX)?;
    let next =
        async |(call, mut requests, largest): (Arc<Call>, Streaming<BatchRequest>, usize)| {
            // The last answer is now in tonic's buffer, which may have doubled, and never shrinks.
            call.shrink_work(KEPT_WORK_BYTES.max(2 * largest));
            call.mark_progress();
            let Some(request) = requests.message().await? else {
                return Ok(None);
            };
            let response = match answer(&call, request.clone()).await {
                Ok(response) => response,
                Err(status) => failure(&call, request, &status).await?,
            };
            let largest = largest.max(response.size());
            Ok(Some((response, (call, requests, largest))))
        };
    Ok(Box::pin(stream::try_unfold((call, requests, 0), next)))
}

async fn answer(call: &Arc<Call>, request: BatchRequest) -> Result<BatchResponse, Status> {
    let (pb::PredictBatchRequest { id, request }, counts) = decode(call, request).await?;
    BadField::check_length("id", id.len(), "bytes", MAX_ID_BYTES)?;
    let wrap = |prediction| pb::PredictBatchResponse {
        id,
        result: Some(Outcome::Prediction(prediction)),
    };
    predict::answer(call, request.unwrap_or_default(), counts, wrap).await
}

async fn failure(
    call: &Arc<Call>,
    request: BatchRequest,
    status: &Status,
) -> Result<BatchResponse, Status> {
    let cost = Cost::of_reading(request.size());
    let id = call.run(cost, move || codec::batch_id(&request)).await?;
    Ok(Encoded::new(&pb::PredictBatchResponse {
        id: if id.len() <= MAX_ID_BYTES {
            id
        } else {
            String::new()
        },
        result: Some(Outcome::Error(pb::BatchError {
            code: status.code().into(),
            message: status.message().into(),
            reason: reason_of(status),
        })),
    }))
}
