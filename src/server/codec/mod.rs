//! Counting and decoding requests within the limits.

mod counts;
mod encoded;
mod fields;
mod packed;
mod partial;

pub(crate) use counts::{CarriesRow, RequestCounts};
pub(crate) use encoded::{Encoded, PassThrough, REPLY_GROUP_BYTES};
pub(crate) use partial::{batch_id, read_turn};

/// The generated server, whose handlers take and return [`Encoded`] messages.
#[allow(dead_code, clippy::all, reason = "generated code")]
pub(crate) mod stubs {
    tonic::include_proto!("server/game.v1");
}

/// The encoded file descriptor set of `game.proto`, with its comments, for reflection.
pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
