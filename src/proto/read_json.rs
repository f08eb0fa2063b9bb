//! The fields of a `PredictRequest` that a file may have, in protobuf's JSON mapping.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{pb, read_request, values};
use crate::analysis::Method;
use crate::game::Side;

/// Reads the `method` of a `PredictRequest`, unless it is null or unspecified.
pub(crate) fn method<'de, D: Deserializer<'de>>(json: D) -> Result<Option<Method>, D::Error> {
    Ok(Option::<pb::Method>::deserialize(json)?.and_then(read_request::read_method))
}

/// Reads the `moves` of a `PredictRequest`.
pub(crate) fn moves(list: Value) -> serde_json::Result<Vec<Side>> {
    let sides: Vec<pb::Side> = serde_json::from_value(list)?;
    let codes: Vec<i32> = sides.into_iter().map(Into::into).collect();
    values::read_moves(&codes).map_err(serde_json::Error::custom)
}
