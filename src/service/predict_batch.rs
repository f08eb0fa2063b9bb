//! The PredictBatch RPC: Predict, one row at a time, with each failure kept to its row.

use std::sync::Arc;

use futures_util::stream;
use tokio::task::coop;
use tonic::{Status, Streaming};

use super::cost::Cost;
use super::{Call, Responses, predict};
use crate::wire::pb::predict_batch_response::Result as Outcome;
use crate::wire::{self, BadField, Encoded, STREAM_WINDOW, pb};

/// The longest id that is echoed, so that every response fits what clients accept.
pub(super) const MAX_ID_BYTES: usize = 64 << 10;

type Request = Encoded<pb::PredictBatchRequest>;
type Response = Encoded<pb::PredictBatchResponse>;

pub(super) fn serve(
    call: Arc<Call>,
    requests: Streaming<Request>,
) -> Result<Responses<pb::PredictBatchResponse>, Status> {
    // A client that sends ahead keeps the transport's buffers full in both directions.
    call.cover_buffers(2 * STREAM_WINDOW as usize)?;
    let next = async |(call, mut requests): (Arc<Call>, Streaming<Request>)| {
        // Rows that are already buffered never make this task wait, so it gives way by itself.
        coop::consume_budget().await;
        call.mark_progress();
        let Some(request) = requests.message().await? else {
            return Ok(None);
        };
        let response = match answer(&call, request.clone()).await {
            Ok(response) => response,
            Err(status) => failure(&call, request, &status).await?,
        };
        Ok(Some((response, (call, requests))))
    };
    Ok(Box::pin(stream::try_unfold((call, requests), next)))
}

async fn answer(call: &Arc<Call>, request: Request) -> Result<Response, Status> {
    let (pb::PredictBatchRequest { id, request }, census) = call.decode(request).await?;
    BadField::check_length("id", id.len(), "bytes", MAX_ID_BYTES)?;
    let wrap = |prediction| pb::PredictBatchResponse {
        id,
        result: Some(Outcome::Prediction(prediction)),
    };
    predict::answer(call, request.unwrap_or_default(), census, wrap).await
}

async fn failure(call: &Arc<Call>, request: Request, status: &Status) -> Result<Response, Status> {
    let cost = Cost::of_reading(request.size());
    let id = call.run(cost, move || Ok(wire::batch_id(&request))).await?;
    Ok(Encoded::new(&pb::PredictBatchResponse {
        id: if id.len() <= MAX_ID_BYTES {
            id
        } else {
            String::new()
        },
        result: Some(Outcome::Error(pb::BatchError {
            code: status.code().into(),
            message: status.message().into(),
        })),
    }))
}
