//! The Review RPC.

use std::sync::Arc;

use futures_util::stream;
use tonic::Status;

use super::Responses;
use super::decode::decode;
use crate::analysis::{Review, review};
use crate::game::Row;
use crate::proto::{self, BadField, pb};
use crate::server::codec::Encoded;
use crate::server::limits::{Call, Cost};

/// The most that one graded move takes on the wire.
const MAX_REPLY_BYTES: usize = 64;

pub(super) async fn serve(
    call: Arc<Call>,
    request: Encoded<pb::ReviewRequest>,
) -> Result<Responses<pb::ReviewResponse>, Status> {
    let (request, counts) = decode(&call, request).await?;
    // The summary takes as much as two moves.
    call.reserve_grouped_replies((counts.moves + 2) * MAX_REPLY_BYTES)?;
    let cost = Cost::of_request(counts) + Cost::of_review(counts);
    let grade = move || -> Result<Review, BadField> {
        let row = Row::new(request.nums)?;
        Ok(review(row, &proto::read_moves(&request.moves)?)?)
    };
    let items = proto::review(call.run(cost, grade).await??);
    Ok(Box::pin(stream::iter(
        items.map(|item| Ok(Encoded::new(&item))),
    )))
}
