//! The Review RPC.

use std::sync::Arc;

use tonic::Status;

use super::Responses;
use super::decode::decode;
use crate::server::limits::{Call, Cost};
use crate::wire::{self, Encoded, pb};

pub(super) async fn serve(
    call: Arc<Call>,
    request: Encoded<pb::ReviewRequest>,
) -> Result<Responses<pb::ReviewResponse>, Status> {
    let (request, counts) = decode(&call, request).await?;
    call.reserve_grouped_replies()?;
    let cost = Cost::of_request(counts) + Cost::of_review(counts);
    let items = call.run(cost, || wire::review(request)).await??;
    // This stream gives way to other tasks as it goes.
    Ok(Box::pin(tokio_stream::iter(
        items.map(|item| Ok(Encoded::new(&item))),
    )))
}
