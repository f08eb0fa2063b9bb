//! The generated protobuf types, and conversions between them and the engine's.
//!
//! A server reads requests and writes responses, and a client does the opposite.

mod bad_field;
#[cfg(feature = "cli")]
pub(crate) mod read_json;
#[cfg(feature = "server")]
mod read_request;
#[cfg(feature = "client")]
mod read_response;
mod values;
#[cfg(feature = "cli")]
pub(crate) mod write_json;
mod write_request;
#[cfg(feature = "server")]
mod write_response;

pub(crate) use bad_field::BadField;
#[cfg(feature = "server")]
pub(crate) use read_request::{read_options, read_start};
#[cfg(feature = "client")]
pub(crate) use read_response::{read_played, read_prediction, read_summary};
pub(crate) use values::{read_move, read_moves};
#[cfg(feature = "client")]
pub(crate) use write_request::{predict_request, review_request, sides};
#[cfg(feature = "server")]
pub(crate) use {
    write_request::strategy,
    write_response::{prediction, review},
};

/// The messages of `proto/game.proto`, with their standard JSON mapping, and a tonic client.
///
/// Messages may gain fields, so build one from its `Default` and set the fields you need.
#[allow(
    missing_docs,
    clippy::all,
    clippy::missing_errors_doc,
    reason = "generated code"
)]
pub mod pb {
    tonic::include_proto!("game.v1");
    tonic::include_proto!("game.v1.serde");
}
