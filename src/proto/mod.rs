//! The generated protobuf types, and conversions between them and the engine's.
//!
//! A server reads requests and writes responses, and a client does the opposite.

mod bad_field;
mod read_request;
#[cfg(feature = "client")]
mod read_response;
mod values;
mod write_request;
mod write_response;

pub(crate) use bad_field::BadField;
pub(crate) use read_request::{read_deal, read_options, read_start, read_strategy};
#[cfg(feature = "client")]
pub(crate) use read_response::{read_played, read_prediction, read_summary};
pub(crate) use values::{read_move, read_moves, read_row};
pub(crate) use write_request::{predict_request, review_request, sides};
pub(crate) use write_response::{advice, predict, review};

/// The messages of `proto/game.proto`, with their standard JSON mapping, and a tonic client.
///
/// Messages may gain fields, so build one from its `Default` and set the fields you need.
#[allow(missing_docs, clippy::all, reason = "generated code")]
pub mod pb {
    tonic::include_proto!("game.v1");
    tonic::include_proto!("game.v1.serde");
}
