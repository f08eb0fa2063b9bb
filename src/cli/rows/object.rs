//! A row as a JSON object: a PredictRequest, with any keys of the user's own left alone.

use std::io::Read;

use serde::Deserialize;
use serde_json::Value;

use super::cell;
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
            Value::String(text) => cell::number(&text),
            // Past 2^53, a number with a point may already have lost digits.
            Value::Number(number)
                if number.is_f64() && number.as_f64().map(f64::abs) >= Some(2_f64.powi(53)) =>
            {
                Err(format!("{number} is too large to be exact"))
            }
            _ => value
                .as_i64()
                .map_or_else(|| cell::number(&value.to_string()), Ok),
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
