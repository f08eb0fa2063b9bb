//! The clients that have names: those of tokens, and those of certificates.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use x509_cert::Certificate;
use x509_cert::der::Decode;

use super::named_tokens::NamedTokens;
use crate::limits::{Class, Client, Resources};
use crate::wire::Token;

/// The server's register of named clients.
#[derive(Debug)]
pub(super) struct Clients {
    pub(super) resources: Arc<Resources>,
    /// Every token that is accepted. The shared token has no client of its own.
    tokens: Vec<(Token, Option<Arc<Client>>)>,
    by_name: HashMap<String, Arc<Client>>,
    /// The certificates of the connections that are open.
    by_certificate: Mutex<HashMap<Vec<u8>, Weak<Client>>>,
}

/// A call's token is missing or wrong.
pub(super) struct UnknownToken;

impl Clients {
    pub(super) fn new(
        resources: Arc<Resources>,
        shared: Option<Token>,
        named: NamedTokens,
    ) -> Self {
        let mut tokens = Vec::new();
        let mut by_name = HashMap::new();
        for (name, token) in named.0 {
            let new = || Client::new(&resources, name.clone(), Class::Game);
            let client = by_name.entry(name.clone()).or_insert_with(new);
            tokens.push((token, Some(Arc::clone(client))));
        }
        tokens.extend(shared.map(|token| (token, None)));
        Self {
            resources,
            tokens,
            by_name,
            by_certificate: Mutex::default(),
        }
    }

    /// Checks a call's token, and returns the client that it names, if it names one.
    pub(super) fn of_token(
        &self,
        token: Option<&str>,
    ) -> Result<Option<&Arc<Client>>, UnknownToken> {
        if self.tokens.is_empty() {
            return Ok(None);
        }
        let token = token.ok_or(UnknownToken)?;
        let known = self.tokens.iter().find(|(known, _)| known.matches(token));
        Ok(known.ok_or(UnknownToken)?.1.as_ref())
    }

    /// The client of a certificate that TLS has verified. It is named after the subject.
    pub(super) fn of_certificate(&self, der: &[u8]) -> Arc<Client> {
        let mut clients = self.by_certificate.lock();
        if let Some(client) = clients.get(der).and_then(Weak::upgrade) {
            return client;
        }
        let subject =
            Certificate::from_der(der).map(|it| it.tbs_certificate().subject().to_string());
        let name = subject.ok().filter(|subject| !subject.is_empty());
        let name = name.unwrap_or_else(|| "certificate without a subject".into());
        let client = Client::new(&self.resources, name, Class::Game);
        if clients.len() == clients.capacity() {
            clients.retain(|_, client| client.strong_count() > 0);
        }
        clients.insert(der.to_vec(), Arc::downgrade(&client));
        client
    }

    /// The clients of all named tokens, and of the certificates that are connected.
    pub(super) fn named(&self) -> Vec<Arc<Client>> {
        let certificates = self.by_certificate.lock();
        let connected = certificates.values().filter_map(Weak::upgrade);
        self.by_name.values().cloned().chain(connected).collect()
    }
}
