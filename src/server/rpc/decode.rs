//! Decoding a request within the limits.

use std::sync::Arc;

use tonic::Status;

use crate::server::codec::{CarriesRow, Encoded, RequestCounts};
use crate::server::limits::{Call, Cost};

/// Decodes a request, once its row is known to fit the row limit and the memory budget.
///
/// The counts are those of what was decoded, so later charges follow the work that is really done.
pub(super) async fn decode<T: CarriesRow>(
    call: &Arc<Call>,
    request: Encoded<T>,
) -> Result<(T, RequestCounts), Status> {
    let owner = Arc::clone(call);
    let cost = Cost::of_reading(request.size());
    let job = move || {
        let at_most = RequestCounts::of(&request, owner.limits().max_row_length)?;
        owner.reserve_work(Cost::of_request(at_most))?;
        let decoded = request.decode(at_most)?;
        let counts = decoded.counts(at_most);
        Ok((decoded, counts))
    };
    call.run(cost, job).await?
}
