//! Errors in the flags that clap cannot find by itself.

use crate::play::DealError;
use crate::server::StartError;

/// The exit status for a bad flag, which is clap's too.
pub(super) const BAD_USAGE: u8 = 2;

/// A flag has an impossible value, or is in conflict with another.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Usage(pub(super) String);

/// Like `anyhow::ensure`, but the error is a [`Usage`].
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        anyhow::ensure!($condition, $crate::cli::usage::Usage(format!($($message)+)))
    };
}
pub(super) use require;

/// Whether the flags are to blame for `error`.
pub(super) fn is_to_blame(error: &anyhow::Error) -> bool {
    error.is::<Usage>()
        || error.is::<DealError>()
        || matches!(error.downcast_ref(), Some(StartError::Setting(_)))
}
