//! The ways in which a match can fail.

use crate::client::Error;

/// Why a match failed, in general.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum FaultKind {
    /// The program exited, or closed its output.
    Crash,
    /// It wrote a line that is not a move.
    NotAMove,
    /// It wrote far more than a move without ending the line.
    EndlessLine,
    /// It wrote when no answer was expected. That invalidates the whole run, not just one match.
    ExtraAnswer,
    /// It did not answer in time.
    Timeout,
    /// The server refused the match.
    Refused,
    /// The server could not be reached, or stopped answering.
    ServerLost,
    /// The server reported a move or a result wrongly.
    ServerWrong,
}

/// Why a match failed.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub(crate) kind: FaultKind,
    pub(crate) message: String,
    /// The last lines of the program's standard error.
    pub(crate) stderr: Vec<String>,
    /// Whether the server refused the token.
    pub(crate) is_about_token: bool,
    /// Whether every later match would fail too.
    pub(super) is_fatal: bool,
}

impl Fault {
    pub(crate) fn new(kind: FaultKind, message: impl ToString) -> Self {
        Self {
            kind,
            message: message.to_string(),
            stderr: Vec::new(),
            is_about_token: false,
            is_fatal: false,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::Connect(_) | Error::Lost(_) => FaultKind::ServerLost,
            Error::Refused(_) => FaultKind::Refused,
            Error::Protocol(_) => FaultKind::ServerWrong,
        };
        use tonic::Code::{
            DeadlineExceeded, Internal, PermissionDenied, Unauthenticated, Unimplemented, Unknown,
        };
        let is_fatal = match &error {
            // The server has not answered for minutes.
            Error::Lost(status) => status.code() == DeadlineExceeded,
            // These are about the client, or come from a proxy.
            _ => error.is_refusal(&[
                Internal,
                PermissionDenied,
                Unauthenticated,
                Unimplemented,
                Unknown,
            ]),
        };
        Self {
            is_fatal,
            is_about_token: error.is_about_token(),
            ..Self::new(kind, error)
        }
    }
}
