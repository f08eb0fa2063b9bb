//! The generated protobuf types, and conversions between them and the core.

mod read_request;
mod write_request;
mod write_response;

pub(crate) use read_request::{
    BadField, read_deal, read_move, read_moves, read_options, read_position, read_start,
    read_strategy,
};
pub(crate) use write_response::{advice, predict, review};

/// The messages of `proto/game.proto`, with their standard JSON mapping, and a tonic client.
///
/// Messages may gain fields, so build one from its `Default` and set the fields you need.
#[allow(missing_docs, clippy::all, reason = "generated code")]
pub mod pb {
    tonic::include_proto!("game.v1");
    tonic::include_proto!("game.v1.serde");
}
