//! A client's token and certificate, which can change or expire during a long job.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use http::HeaderValue;
use parking_lot::Mutex;

use super::connect::Settings;
use super::error::Error;
use crate::net::Token;

/// The file that a token came from, and how to read it again.
#[derive(Clone, Debug)]
pub(crate) struct TokenFile {
    pub(crate) path: PathBuf,
    pub(crate) read: fn(&Path) -> Option<Token>,
}

pub(super) struct Credentials {
    header: Mutex<Option<HeaderValue>>,
    token_file: Option<TokenFile>,
    /// When our certificate expires, and the error for that. A server that has accepted one that had
    /// expired already does not look at it.
    expiry: Option<(SystemTime, String)>,
}

impl Credentials {
    pub(super) fn new(settings: &Settings) -> Self {
        let expiry = settings.tls_expiry.clone();
        Self {
            header: Mutex::new(settings.token.as_ref().map(header)),
            token_file: settings.token_file.clone(),
            expiry: expiry.filter(|(end, _)| !has_passed(*end)),
        }
    }

    /// The value of `authorization`, if there is a token.
    pub(super) fn header(&self) -> Option<HeaderValue> {
        self.header.lock().clone()
    }

    /// Reads the token's file again, and returns whether the token is now not the one that was `refused`.
    pub(super) fn has_other_token(&self, refused: Option<&HeaderValue>) -> bool {
        let Some(token) = self.token_file.as_ref().and_then(|it| (it.read)(&it.path)) else {
            return false;
        };
        let header = header(&token);
        let is_other = refused != Some(&header);
        *self.header.lock() = Some(header);
        is_other
    }

    /// Puts a failed connection down to our certificate, if that has expired. The server's TLS alert
    /// would say so, but the connection may close before that is read.
    pub(super) fn explain(&self, error: Error) -> Error {
        match (&error, &self.expiry) {
            (Error::Connect(_) | Error::Lost(_), Some((end, message))) if has_passed(*end) => {
                Error::Connect(message.clone())
            }
            _ => error,
        }
    }
}

/// A certificate is valid through the second that it names.
fn has_passed(end: SystemTime) -> bool {
    end + Duration::from_secs(1) <= SystemTime::now()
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
                tls_expiry: Some((at_start, "expired".into())),
                ..Settings::default()
            });
            credentials.expiry.iter_mut().for_each(|it| it.0 = at_loss);
            let error = credentials.explain(Status::unavailable("closed").into());
            assert_eq!(
                (!error.may_pass(), error.to_string() == "expired"),
                (is_final, is_final)
            );
        }
    }
}
