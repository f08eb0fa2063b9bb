//! A row as a JSON object: a PredictRequest, with any keys of the user's own left alone.

use std::io::Read;

use serde::Deserialize;
use serde_json::Value;

use super::cells;
use crate::wire::pb;

#[derive(Deserialize)]
struct Object {
    nums: Vec<Number>,
    #[serde(flatten)]
    rest: pb::PredictRequest,
}

/// A number or, as protobuf's JSON has it, a string of one.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
struct Number(i64);

impl TryFrom<Value> for Number {
    type Error = String;

    fn try_from(value: Value) -> Result<Self, String> {
        match value {
            Value::String(text) => cells::number(&text),
            // A double has lost digits by now if it is large, so none is taken.
            _ => value
                .as_i64()
                .ok_or_else(|| format!("{value} in \"nums\" is not a 64-bit whole number")),
        }
        .map(Self)
    }
}

pub(super) fn parse(text: impl Read) -> Result<pb::PredictRequest, String> {
    let object: Object = serde_json::from_reader(text).map_err(|error| {
        // serde_json counts lines from the object's start, which is not the file's.
        let place = format!(" at line {} column {}", error.line(), error.column());
        format!(
            "bad JSON object: {}",
            error.to_string().trim_end_matches(&place)
        )
    })?;
    Ok(pb::PredictRequest {
        nums: object.nums.into_iter().map(|number| number.0).collect(),
        ..object.rest
    })
}
