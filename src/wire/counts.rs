//! Counting a request's numbers and moves without decoding them.

use prost::encoding::{self, DecodeContext, WireType};
use prost::{DecodeError, Message};

use super::{BadField, Encoded, pb};

/// A request with a row and moves, each at a path of field numbers.
pub(crate) trait CarriesRow: Default + Message + 'static {
    const NUMS: &[u32];
    const MOVES: &[u32];
}

impl CarriesRow for pb::PredictRequest {
    const NUMS: &[u32] = &[1];
    const MOVES: &[u32] = &[2];
}

impl CarriesRow for pb::ReviewRequest {
    const NUMS: &[u32] = &[1];
    const MOVES: &[u32] = &[2];
}

impl CarriesRow for pb::PredictBatchRequest {
    const NUMS: &[u32] = &[2, 1];
    const MOVES: &[u32] = &[2, 2];
}

impl CarriesRow for pb::PlayMatchRequest {
    const NUMS: &[u32] = &[1, 1];
    const MOVES: &[u32] = &[1, 7];
}

/// How much a request holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Census {
    pub(crate) numbers: usize,
    pub(crate) moves: usize,
}

impl Census {
    /// Counts a request's numbers and moves, and refuses more of either than `limit`.
    pub(crate) fn take<T: CarriesRow>(
        request: &Encoded<T>,
        limit: usize,
    ) -> Result<Self, BadField> {
        let within_limit = |field: &str, path: &[u32], unit: &str| {
            let count = count(&request.bytes, path)?;
            BadField::check_length(field, count, unit, limit).map(|()| count)
        };
        Ok(Self {
            numbers: within_limit("nums", T::NUMS, "numbers")?,
            moves: within_limit("moves", T::MOVES, "moves")?,
        })
    }
}

/// How many varints, packed or not, the repeated field at `path` has.
fn count(mut message: &[u8], path: &[u32]) -> Result<usize, DecodeError> {
    let Some((&wanted, inner)) = path.split_first() else {
        // Each packed varint ends at its one byte below 0x80. Short runs sum in vectors of bytes.
        let ends = |run: &[u8]| run.iter().map(|byte| u8::from(*byte < 0x80)).sum::<u8>();
        return Ok(message.chunks(128).map(|run| usize::from(ends(run))).sum());
    };
    let mut total = 0;
    while !message.is_empty() {
        let (number, wire_type) = encoding::decode_key(&mut message)?;
        let field = message;
        encoding::skip_field(wire_type, number, &mut message, DecodeContext::default())?;
        if number == wanted && wire_type == WireType::LengthDelimited {
            let mut contents = &field[..field.len() - message.len()];
            encoding::decode_varint(&mut contents)?;
            total += count(contents, inner)?;
        } else if number == wanted {
            total += 1;
        }
    }
    Ok(total)
}
