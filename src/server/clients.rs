//! Named clients, which are identified by a token or by a certificate.

use std::collections::HashMap;
use std::mem;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};
use x509_cert::der::Decode;

use super::limits::{Class, ClientAccount, Named, Resources};
use super::named_tokens::NamedTokens;
use super::transport::Certificate;
use crate::net::{Token, TokenDigest};

/// How many new names may be counted before the counts of clients that have gone are dropped.
const NEW_NAMES: usize = 1000;

/// The registry of named clients.
#[derive(Debug)]
pub(super) struct Clients {
    pub(super) resources: Arc<Resources>,
    tokens: RwLock<Tokens>,
    /// The clients of the open connections, by DER certificate.
    by_certificate: Mutex<HashMap<Vec<u8>, Weak<ClientAccount>>>,
    call_counts: Mutex<CallCounts>,
}

/// Each name's count of calls, which outlasts a certificate's connections.
#[derive(Debug, Default)]
struct CallCounts {
    by_name: HashMap<String, Arc<AtomicU64>>,
    /// When there are this many, those of clients that have gone are dropped.
    limit: usize,
}

#[derive(Debug, Default)]
struct Tokens {
    is_required: bool,
    /// Every token that is accepted. The shared token has no client of its own.
    accepted: HashMap<TokenDigest, Option<Arc<ClientAccount>>>,
    by_name: HashMap<String, Arc<ClientAccount>>,
}

/// A call's token is missing or wrong.
pub(super) struct UnknownToken;

impl Clients {
    /// Creates a registry with no tokens, which accepts every call.
    pub(super) fn new(resources: Arc<Resources>) -> Self {
        Self {
            resources,
            tokens: RwLock::default(),
            by_certificate: Mutex::default(),
            call_counts: Mutex::default(),
        }
    }

    fn new_client(&self, name: String) -> Arc<ClientAccount> {
        let CallCounts { by_name, limit } = &mut *self.call_counts.lock();
        if by_name.len() >= *limit {
            by_name.retain(|_, count| Arc::strong_count(count) > 1);
            *limit = by_name.len() + NEW_NAMES;
        }
        let calls = Arc::clone(by_name.entry(name.clone()).or_default());
        let revoked = Default::default();
        ClientAccount::new(
            &self.resources,
            name,
            Class::Game,
            Some(Named { revoked, calls }),
        )
    }

    /// How many calls each name has made.
    pub(super) fn call_counts(&self) -> Vec<(String, u64)> {
        let counts = &self.call_counts.lock().by_name;
        counts
            .iter()
            .map(|(name, count)| (name.clone(), count.load(Relaxed)))
            .collect()
    }

    /// Replaces all the tokens. A name that is still listed keeps its account and its open calls.
    /// The calls of any other name end.
    pub(super) fn set_tokens(&self, shared: Option<Token>, named: NamedTokens) {
        let mut tokens = self.tokens.write();
        let mut old = mem::take(&mut *tokens).by_name;
        tokens.is_required = shared.is_some() || named.0.is_some();
        for (name, token) in named.0.into_iter().flatten() {
            let client = tokens.by_name.entry(name).or_insert_with_key(|name| {
                old.remove(name)
                    .unwrap_or_else(|| self.new_client(name.clone()))
            });
            let client = Arc::clone(client);
            tokens.accepted.insert(token.digest(), Some(client));
        }
        for (name, removed) in old {
            self.call_counts.lock().by_name.remove(&name);
            removed.named.iter().for_each(|it| it.revoked.cancel());
        }
        if let Some(token) = shared {
            tokens.accepted.entry(token.digest()).or_default();
        }
        if tokens.is_required && tokens.accepted.is_empty() {
            tracing::warn!("the list of clients is empty, so every call is refused");
        }
    }

    /// Checks a call's token, and returns the client that it names, if it names one.
    pub(super) fn of_token(
        &self,
        token: Option<&str>,
    ) -> Result<Option<Arc<ClientAccount>>, UnknownToken> {
        let tokens = self.tokens.read();
        if !tokens.is_required {
            return Ok(None);
        }
        let digest = TokenDigest::of(token.ok_or(UnknownToken)?);
        tokens.accepted.get(&digest).cloned().ok_or(UnknownToken)
    }

    /// The client of a certificate that TLS has verified. It is named after the subject.
    pub(super) fn of_certificate(&self, der: &[u8]) -> Arc<ClientAccount> {
        let mut clients = self.by_certificate.lock();
        if let Some(client) = clients.get(der).and_then(Weak::upgrade) {
            return client;
        }
        let subject =
            Certificate::from_der(der).map(|it| it.tbs_certificate().subject().to_string());
        let name = subject.ok().filter(|subject| !subject.is_empty());
        let name = name.unwrap_or_else(|| "certificate without a subject".into());
        let client = self.new_client(name);
        if clients.len() == clients.capacity() {
            clients.retain(|_, client| client.strong_count() > 0);
        }
        clients.insert(der.to_vec(), Arc::downgrade(&client));
        client
    }

    /// The clients of all named tokens, and of the certificates that are connected.
    pub(super) fn named(&self) -> Vec<Arc<ClientAccount>> {
        let certificates = self.by_certificate.lock();
        let connected = certificates.values().filter_map(Weak::upgrade);
        let tokens = self.tokens.read();
        tokens.by_name.values().cloned().chain(connected).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::{Core, Pool, Settings};

    #[test]
    fn the_counts_of_clients_that_have_gone_are_bounded() {
        let core = Core::new(Settings::usual(), Pool::new(2, None)).unwrap();
        let clients = &core.transport.clients;
        let _connected = clients.new_client("stays".into());
        for number in 0..5000 {
            clients.new_client(number.to_string());
            let counts = &clients.call_counts.lock().by_name;
            assert!(counts.contains_key("stays") && counts.len() <= 1 + NEW_NAMES);
        }
    }
}
