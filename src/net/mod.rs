//! What the client and the server share: tokens, windows, reasons, and the diagnosis of TLS errors.

pub(crate) mod diagnosis;
mod token;

#[cfg(feature = "server")]
pub(crate) use token::TokenDigest;
pub use token::{BadToken, Token};

/// The HTTP/2 window of a stream: the most that a peer can send ahead of what has been read.
pub(crate) const STREAM_WINDOW: u32 = 256 << 10;

/// The reason of a RESOURCE_EXHAUSTED that no wait can cure.
pub(crate) const NEVER_FITS: &str = "NEVER_FITS";

/// The reason in a status's `google.rpc.ErrorInfo`, or nothing if it has none.
pub(crate) fn reason_of(status: &tonic::Status) -> String {
    let info = tonic_types::StatusExt::get_details_error_info(status);
    info.map(|info| info.reason).unwrap_or_default()
}

pub(crate) type BoxError = Box<dyn std::error::Error + Send + Sync>;
