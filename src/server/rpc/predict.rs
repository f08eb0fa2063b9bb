//! The Predict RPC.

use std::sync::Arc;

use prost::Message;
use tonic::Status;

use super::decode::decode;
use crate::analysis::predict;
use crate::game::{Position, Row};
use crate::proto::{self, BadField, pb};
use crate::server::codec::{Encoded, RequestCounts};
use crate::server::limits::{Call, Cost};

pub(super) async fn serve(
    call: Arc<Call>,
    request: Encoded<pb::PredictRequest>,
) -> Result<Encoded<pb::PredictResponse>, Status> {
    let (request, counts) = decode(&call, request).await?;
    answer(&call, request, counts, |response| response).await
}

/// Predicts, and encodes the message that `wrap` makes of the response.
pub(super) async fn answer<T: Default + Message + 'static>(
    call: &Arc<Call>,
    request: pb::PredictRequest,
    counts: RequestCounts,
    wrap: impl FnOnce(pb::PredictResponse) -> T + Send + 'static,
) -> Result<Encoded<T>, Status> {
    // Check the options first, so that one over its limit is not reported as a lack of memory.
    let options = proto::read_options(&request)?;
    let remaining = counts.numbers.saturating_sub(counts.moves);
    options.check(remaining).map_err(BadField::from)?;
    let cost = Cost::of_request(counts) + Cost::of_predict(remaining, options);
    let solve = move || -> Result<Encoded<T>, BadField> {
        let row = Row::new(request.nums)?;
        let position = Position::after(row, &proto::read_moves(&request.moves)?)?;
        let response = proto::prediction(&position, predict(&position, options)?);
        Ok(Encoded::new(&wrap(response)))
    };
    Ok(call.run(cost, solve).await??)
}
