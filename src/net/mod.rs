//! What the client and the server share: tokens, windows, and the diagnosis of TLS errors.

pub(crate) mod diagnosis;
mod token;

#[cfg(feature = "server")]
pub(crate) use token::TokenDigest;
pub use token::{BadToken, Token};

/// The HTTP/2 window of a stream: the most that a peer can send ahead of what has been read.
pub(crate) const STREAM_WINDOW: u32 = 256 << 10;

pub(crate) type BoxError = Box<dyn std::error::Error + Send + Sync>;
