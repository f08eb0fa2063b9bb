//! The Review RPC.

use std::sync::Arc;

use tonic::Status;

use super::cost::Cost;
use super::{Call, Responses};
use crate::wire::{self, Encoded, pb};

pub(super) async fn serve(
    call: Arc<Call>,
    request: Encoded<pb::ReviewRequest>,
) -> Result<Responses<pb::ReviewResponse>, Status> {
    let (request, census) = call.decode(request).await?;
    let cost = Cost::of_request(census) + Cost::of_review(census);
    let items = call.run(cost, || Ok(wire::review(request)?)).await?;
    // This stream gives way to other tasks as it goes.
    Ok(Box::pin(tokio_stream::iter(
        items.map(|item| Ok(Encoded::new(&item))),
    )))
}
