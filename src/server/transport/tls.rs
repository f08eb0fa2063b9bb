//! The server's side of TLS.

use std::error::Error;
use std::fmt::{self, Display};
use std::future::poll_fn;
use std::io;
use std::ops::Range;
use std::pin::Pin;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::crypto::{CryptoProvider, ring};
use tokio_rustls::rustls::pki_types::PrivateKeyDer;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::server::danger::ClientCertVerifier;
use tokio_rustls::rustls::server::{NoServerSessionStorage, WebPkiClientVerifier};
use tokio_rustls::rustls::{RootCertStore, ServerConfig};
use tokio_rustls::server::TlsStream;

use super::buffered_socket::poll_until_closed;
use super::certificates::{ClientCa, certificates, describe, validities};
use super::request::Peer;
use crate::net::diagnosis::{diagnose_key, explain};
use crate::server::limits::TLS_BYTES;
use crate::server::warnings;

/// How long before a certificate expires the warnings begin.
const EXPIRY_NOTICE: Duration = Duration::from_hours(14 * 24);

/// A server's certificate and key, and the CA for client certificates if it requires them.
#[derive(Clone)]
pub struct Tls {
    acceptor: TlsAcceptor,
    client_ca: Option<Arc<ClientCa>>,
    /// When each certificate of the chain is valid, if that can be read from it.
    validities: Arc<[Option<Range<SystemTime>>]>,
}

/// The certificate that a client has presented.
pub(super) struct ClientCertificate {
    pub(super) der: Vec<u8>,
    pub(super) valid_for: Duration,
}

/// Why some PEM text does not make a [`Tls`].
#[derive(Debug, thiserror::Error)]
#[error("cannot use the TLS {part}: {problem}")]
pub struct TlsError {
    part: &'static str,
    problem: String,
}

impl Tls {
    /// Reads a certificate chain and its key. With `client_ca`, every client must present a
    /// certificate that it signed. A CA that has expired is left out.
    ///
    /// # Errors
    ///
    /// It fails if a text cannot be read, or if the key is not the certificate's. It also fails if
    /// `client_ca` holds a revocation list, a CA whose dates cannot be read, or only expired CAs.
    pub fn from_pem(chain: &str, key: &str, client_ca: Option<&str>) -> Result<Self, TlsError> {
        let validities = validities(chain).into();
        let chain = certificates(chain).map_err(error_in("certificate"))?;
        let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
            .map_err(|error| diagnose_key(key).unwrap_or_else(|| describe(error)))
            .map_err(error_in("key"))?;
        let (client_ca, verifier) = match client_ca.map(verifier).transpose() {
            Ok(Some((ca, verifier))) => (Some(Arc::new(ca)), verifier),
            Ok(None) => (None, WebPkiClientVerifier::no_client_auth()),
            Err(error) => return Err(error_in("client CA")(explain(&*error))),
        };
        let mut config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .and_then(|config| {
                config
                    .with_client_cert_verifier(verifier)
                    .with_single_cert(chain, key)
            })
            .map_err(|error| explain(&error))
            .map_err(error_in("certificate with this key"))?;
        config.alpn_protocols = vec![b"h2".into()];
        if client_ca.is_some() {
            // A resumed session would skip the check of a certificate that has since expired.
            config.session_storage = Arc::new(NoServerSessionStorage {});
            config.send_tls13_tickets = 0;
        }
        Ok(Self {
            acceptor: Arc::new(config).into(),
            client_ca,
            validities,
        })
    }

    /// The PEM text of the CAs that sign clients' certificates, if clients need one.
    pub(super) fn client_ca(&self) -> Option<&str> {
        self.client_ca.as_ref().map(|ca| ca.pem.as_str())
    }

    /// Logs a warning for each certificate of the chain that is out of date or soon will be, and for
    /// each client CA that has expired.
    pub(crate) fn warn_of_dates(&self) {
        let now = SystemTime::now();
        let authorities = self.client_ca.iter().flat_map(|ca| &ca.authorities);
        for &(_, end) in authorities.filter(|it| it.1 < now) {
            let not_after = humantime::format_rfc3339_seconds(end);
            tracing::warn!(%not_after, "a client CA has expired, and is left out");
        }
        for (place, validity) in (1_usize..).zip(self.validities.iter()) {
            let Some(Range { start, end }) = *validity else {
                continue;
            };
            let [not_before, not_after] = [start, end].map(humantime::format_rfc3339_seconds);
            // A client may have no need of a later certificate.
            let (which, verb) = match place {
                1 => ("the TLS certificate".into(), "will"),
                _ => (format!("certificate {place} of the TLS chain"), "may"),
            };
            if end < now {
                tracing::warn!(%not_after, "{which} has expired, so clients {verb} refuse it");
            } else if now < start {
                tracing::warn!(%not_before, "{which} is not valid yet, so clients {verb} refuse it");
            } else if end < now + EXPIRY_NOTICE {
                tracing::warn!(%not_after, "{which} expires soon");
            }
        }
    }

    /// Carries out the handshake, and returns the client's certificate too if it presented one.
    pub(super) async fn accept<S: AsyncRead + AsyncWrite + Unpin>(
        &self,
        socket: S,
        peer: &Peer,
    ) -> io::Result<(TlsStream<S>, Option<ClientCertificate>)> {
        let mut socket = match self.acceptor.accept(socket).into_fallible().await {
            Ok(socket) => socket,
            Err((error, socket)) => return Err(refuse(socket, peer, error).await),
        };
        let session = socket.get_mut().1;
        session.set_buffer_limit(Some(TLS_BYTES / 2));
        let chain = session.peer_certificates().unwrap_or_default();
        let Some(ca) = &self.client_ca else {
            return Ok((socket, None));
        };
        let Some(valid_for) = ca.time_left(chain) else {
            let error = io::Error::new(io::ErrorKind::InvalidData, "the client's CA has expired");
            return Err(refuse(socket, peer, error).await);
        };
        let der = chain.first().map(|der| der.to_vec());
        Ok((socket, der.map(|der| ClientCertificate { der, valid_for })))
    }
}

/// Logs a failed handshake, and lets the alert that says why reach the client.
async fn refuse(
    mut socket: impl AsyncRead + AsyncWrite + Unpin,
    peer: &Peer,
    error: io::Error,
) -> io::Error {
    // A probe that only opens and closes a socket is not worth a warning.
    if error.kind() == io::ErrorKind::InvalidData {
        let client = &peer.client.name;
        let peer = peer.address;
        warnings::warn(|suppressed| {
            let error = explain(&error);
            tracing::warn!(client, %peer, error, suppressed, "TLS handshake refused");
        });
        // Closing a socket that has unread input would reset it, and the alert could be lost.
        poll_fn(|cx| Pin::new(&mut socket).poll_shutdown(cx))
            .await
            .ok();
        poll_fn(|cx| poll_until_closed(&mut socket, cx)).await;
    }
    error
}

impl fmt::Debug for Tls {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Tls").finish_non_exhaustive()
    }
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but builds without cmake"
)]
fn provider() -> Arc<CryptoProvider> {
    ring::default_provider().into()
}

fn verifier(pem: &str) -> Result<(ClientCa, Arc<dyn ClientCertVerifier>), Box<dyn Error>> {
    let ca = ClientCa::read(pem)?;
    let roots = RootCertStore::from_iter(ca.in_date());
    if roots.is_empty() {
        return Err("every certificate in it has expired".into());
    }
    let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), provider());
    Ok((ca, verifier.build()?))
}

fn error_in<E: Display>(part: &'static str) -> impl FnOnce(E) -> TlsError {
    move |problem| TlsError {
        part,
        problem: problem.to_string(),
    }
}
