//! The client's errors.

use std::error::Error as _;
use std::fmt::Display;

use tonic::{Code, Status};

use super::proxy;
use crate::net::diagnosis::{Diagnosis, causes, diagnose};
use crate::net::{NEVER_FITS, reason_of};

/// Why a connection or a call failed. Its message gives the cause and, if it is known, the fix.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No connection could be made, or the client's settings do not suit the server.
    #[error("{0}")]
    Connect(String),
    /// The connection or the stream was lost, and did not come back in time.
    #[error("{}", describe(.0))]
    Lost(Status),
    /// The server or a proxy refused the call. Unless it was short of memory, it would do so again.
    #[error("{}", describe(.0))]
    Refused(Status),
    /// The server's answer does not follow the rules of the game.
    #[error("{0}")]
    Protocol(String),
}

impl Error {
    /// Whether the server refused the token, or the lack of one.
    pub(crate) fn is_about_token(&self) -> bool {
        self.is_refusal(&[Code::Unauthenticated])
    }

    /// Whether the same call may succeed later.
    pub(crate) fn may_pass(&self) -> bool {
        match self {
            Self::Lost(_) => true,
            Self::Refused(status) => {
                status.code() == Code::ResourceExhausted && reason_of(status) != NEVER_FITS
            }
            Self::Connect(_) | Self::Protocol(_) => false,
        }
    }

    /// Whether only the row or the game that was sent is to blame, so that others may be answered.
    #[cfg(feature = "cli")]
    pub(crate) fn is_about_row(&self) -> bool {
        use Code::{InvalidArgument, OutOfRange, ResourceExhausted};
        self.is_refusal(&[InvalidArgument, OutOfRange, ResourceExhausted]) && !self.may_pass()
    }

    /// Whether the server refused the call with one of these codes.
    pub(crate) fn is_refusal(&self, codes: &[Code]) -> bool {
        matches!(self, Self::Refused(status) if codes.contains(&status.code()))
    }

    pub(super) fn bad_response(problem: impl Display) -> Self {
        Self::Protocol(format!("the server answered wrongly: {problem}"))
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        match proxy::may_pass(&status) {
            Some(true) => return Self::Lost(status),
            Some(false) => return Self::Refused(status),
            None => {}
        }
        // A proxy that loses its server resets the stream, which reads as CANCELLED or INTERNAL.
        use Code::{Cancelled, DeadlineExceeded, Internal, Unavailable, Unknown};
        match (status.source().map(diagnose), status.code()) {
            // The first connection has worked, so this may be a proxy that is restarting.
            (Some(Some(Diagnosis::NotHttp2 | Diagnosis::NotTls)), _) => Self::Lost(status),
            (Some(Some(diagnosis)), _) => Self::Connect(diagnosis.to_string()),
            (Some(None), _)
            | (_, Cancelled | DeadlineExceeded | Internal | Unavailable | Unknown) => {
                Self::Lost(status)
            }
            _ => Self::Refused(status),
        }
    }
}

/// What the server said, or else what happened to the connection.
fn describe(status: &Status) -> String {
    match status.source() {
        Some(cause) => format!("the connection failed: {}", causes(cause)),
        None if status.message().is_empty() => status.code().to_string(),
        None => status.message().into(),
    }
}
