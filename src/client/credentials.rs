//! A client's token and certificate, which can change or expire during a long job.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use http::HeaderValue;
use parking_lot::Mutex;
use tonic::Code;

use super::connect::Settings;
use super::error::Error;
use crate::net::Token;

/// The file that a token came from, and how to read it again.
#[derive(Clone, Debug)]
pub(crate) struct TokenFile {
    pub(crate) path: PathBuf,
    pub(crate) read: fn(&Path) -> Option<Token>,
}

/// When a client certificate expires.
#[derive(Clone, Debug)]
pub(crate) struct Expiry {
    pub(crate) not_after: SystemTime,
    /// The error for it.
    pub(crate) message: String,
}

impl Expiry {
    /// A certificate is valid through the second that it names.
    pub(crate) fn has_passed(&self) -> bool {
        self.not_after + Duration::from_secs(1) <= SystemTime::now()
    }
}

pub(super) struct Credentials {
    header: Mutex<Option<HeaderValue>>,
    token_file: Option<TokenFile>,
    expiry: Option<Expiry>,
    /// A server that has accepted a certificate that had already expired does not look at it.
    was_in_date: bool,
}

impl Credentials {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            header: Mutex::new(settings.token.as_ref().map(header)),
            token_file: settings.token_file.clone(),
            expiry: settings.tls_expiry.clone(),
            was_in_date: !settings.tls_expiry.as_ref().is_some_and(Expiry::has_passed),
        }
    }

    /// The value of `authorization`, if there is a token.
    pub(super) fn header(&self) -> Option<HeaderValue> {
        self.header.lock().clone()
    }

    /// Reads the token's file again, and returns whether the token is now not the one that was `refused`.
    pub(super) fn has_other_token(&self, refused: Option<&HeaderValue>) -> bool {
        let Some(file) = &self.token_file else {
            return false;
        };
        if let Some(token) = (file.read)(&file.path) {
            *self.header.lock() = Some(header(&token));
        }
        self.header().as_ref() != refused
    }

    /// Puts a failed connection down to our certificate, if that has expired. The server's TLS alert
    /// would say so, but the connection may close before that is read.
    pub(super) fn explain(&self, error: Error) -> Error {
        let could_be_why = match &error {
            Error::Connect(_) | Error::Lost(_) => self.was_in_date,
            // nginx finishes the handshake, and then answers 400.
            _ => error.is_refusal(&[Code::Internal]),
        };
        match self
            .expiry
            .as_ref()
            .filter(|it| could_be_why && it.has_passed())
        {
            Some(expiry) => Error::Connect(expiry.message.clone()),
            None => error,
        }
    }
}

fn header(token: &Token) -> HeaderValue {
    let mut header = HeaderValue::try_from(token.header()).expect("a token is printable ASCII");
    header.set_sensitive(true);
    header
}

#[cfg(test)]
mod tests {
    use tonic::Status;

    use super::*;

    #[test]
    fn a_lost_connection_is_final_only_if_the_certificate_has_expired_since_the_start() {
        let hour = Duration::from_hours(1);
        let [past, future] = [SystemTime::now() - hour, SystemTime::now() + hour];
        for (at_start, at_loss, is_final) in [
            (future, future, false),
            (future, past, true),
            (past, past, false),
        ] {
            let mut credentials = Credentials::new(&Settings {
                tls_expiry: Some(Expiry {
                    not_after: at_start,
                    message: "expired".into(),
                }),
                ..Settings::default()
            });
            credentials
                .expiry
                .iter_mut()
                .for_each(|it| it.not_after = at_loss);
            let error = credentials.explain(Status::unavailable("closed").into());
            assert_eq!(
                (!error.may_pass(), error.to_string() == "expired"),
                (is_final, is_final)
            );
        }
    }
}
