//! Replacing a running server's certificate and tokens.

use std::fmt;
use std::sync::Arc;

use super::named_tokens::{BadNamedTokens, NamedTokens};
use super::transport::{Tls, Transport};
use crate::net::Token;

/// Replaces the certificate and the tokens of a [`Server`](super::Server) while it runs.
#[derive(Clone)]
pub struct Credentials(Arc<Transport>);

impl Credentials {
    pub(super) fn of(transport: &Arc<Transport>) -> Self {
        Self(Arc::clone(transport))
    }

    /// Uses `tls` for every new connection.
    ///
    /// If the CA for client certificates has changed, the open connections are sent GOAWAY.
    /// Ten seconds later they can make no new call, so their clients have to pass the new check.
    pub fn set_tls(&self, tls: Tls) {
        tls.warn_of_dates();
        self.0.set_tls(tls);
    }

    /// Accepts only these tokens from now on, as in [`Settings`](super::Settings). With neither a shared token nor a
    /// list, the server needs no token. The open calls of a name that is no longer listed end with
    /// UNAUTHENTICATED, and all others go on.
    ///
    /// # Errors
    ///
    /// It fails, and changes nothing, if the shared token is also a named one.
    pub fn set_tokens(
        &self,
        shared: Option<Token>,
        clients: NamedTokens,
    ) -> Result<(), BadNamedTokens> {
        clients.check_against(shared.as_ref())?;
        self.0.clients.set_tokens(shared, clients);
        Ok(())
    }
}

impl fmt::Debug for Credentials {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Credentials").finish_non_exhaustive()
    }
}
