//! The generated protobuf types, and conversions between them and the core.

#[cfg(feature = "server")]
mod counts;
pub(crate) mod diagnosis;
#[cfg(feature = "server")]
mod encoded;
#[cfg(feature = "server")]
mod fields;
#[cfg(feature = "server")]
mod packed;
#[cfg(feature = "server")]
mod partial;
mod request;
mod response;
mod start;
mod token;

#[cfg(feature = "server")]
pub(crate) use counts::{CarriesRow, RequestCounts};
#[cfg(feature = "server")]
pub(crate) use encoded::{Encoded, PassThrough, REPLY_GROUP_BYTES};
#[cfg(feature = "server")]
pub(crate) use partial::{batch_id, read_turn};
pub(crate) use request::{
    BadField, read_deal, read_move, read_moves, read_options, read_position, read_start,
    read_strategy,
};
pub(crate) use response::{advice, predict, review};
pub use token::{BadToken, Token};

/// The messages of `proto/game.proto`, with their standard JSON mapping, and a tonic client.
///
/// Messages may gain fields, so build one from its `Default` and set the fields you need.
#[allow(missing_docs, clippy::all, reason = "generated code")]
pub mod pb {
    tonic::include_proto!("game.v1");
    tonic::include_proto!("game.v1.serde");
}

/// The generated server, whose handlers take and return [`Encoded`] messages.
#[cfg(feature = "server")]
#[allow(dead_code, clippy::all, reason = "generated code")]
pub(crate) mod stubs {
    tonic::include_proto!("server/game.v1");
}

/// The contract with its comments, for reflection.
pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// The HTTP/2 window of a stream: the most that a peer can send ahead of what has been read.
pub(crate) const STREAM_WINDOW: u32 = 256 << 10;
