//! The generated protobuf types, and conversions between them and the core.

mod counts;
mod encoded;
mod fields;
mod packed;
mod partial;
mod request;
mod response;
mod token;

pub(crate) use counts::{CarriesRow, RequestCounts};
pub(crate) use encoded::{Encoded, PassThrough, REPLY_GROUP_BYTES};
pub(crate) use partial::{batch_id, read_turn};
pub(crate) use request::{BadField, read_move, read_options, read_row, read_start, read_strategy};
pub(crate) use response::{predict, review};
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
#[allow(dead_code, clippy::all, reason = "generated code")]
pub(crate) mod stubs {
    tonic::include_proto!("server/game.v1");
}

/// The contract with its comments, for reflection.
pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// The HTTP/2 window of a client's connection.
///
/// h2 ends a connection whose unread small frames outweigh half of this, at up to 256 bytes each.
/// The default allows about 2,000 such frames, and a busy connection has one for every match.
pub(crate) const CONNECTION_WINDOW: u32 = 32 << 20;

/// The HTTP/2 window of a stream: the most that a peer can send ahead of what has been read.
pub(crate) const STREAM_WINDOW: u32 = 256 << 10;
