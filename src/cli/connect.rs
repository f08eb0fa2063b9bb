//! The flags that name a server and the credentials for it.

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use tonic::transport::{Certificate, Identity};

use super::usage::{Usage, require};
use super::{text, token};
use crate::client::{Client, Expiry, Health, Settings, TokenFile, exposes_token, uri};
use crate::net::BoxError;
use crate::net::diagnosis::{Diagnosis, diagnose, diagnose_key, explain};
use crate::server::validities;

/// Which server to use, if any, and the credentials for it.
#[derive(clap::Args)]
#[command(next_help_heading = "Server", mut_group("TlsFlags", |it| it.requires("server")))]
pub(super) struct ServerFlags {
    /// Use the server at this address, such as http://127.0.0.1:50051, or https://… for TLS
    #[arg(long, value_name = "URL")]
    pub(super) server: Option<String>,
    #[command(flatten)]
    tls: TlsFlags,
    /// Send the bearer token in this file; COINROW_TOKEN can hold the token itself
    #[arg(long, value_name = "FILE", requires = "server")]
    token_file: Option<PathBuf>,
    /// Send the token without TLS even to a host beyond loopback
    #[arg(long, requires = "server")]
    pub(super) trust_network: bool,
}

// How a client sets up TLS.
#[derive(clap::Args)]
pub(super) struct TlsFlags {
    /// Trust the CA in this PEM file instead of the system's
    #[arg(long, value_name = "FILE")]
    tls_ca: Option<PathBuf>,
    /// Expect this name in the server's certificate, instead of the host in its address
    #[arg(long, value_name = "NAME")]
    tls_server_name: Option<String>,
    /// Present the client certificate in this PEM file
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The PEM file with the client certificate's private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
}

impl ServerFlags {
    /// Each flag that takes a value, with that value if it was given.
    pub(super) fn flags(&self) -> [(&'static str, Option<String>); 6] {
        let text = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        [
            ("--server", self.server.clone()),
            ("--tls-ca", text(&self.tls.tls_ca)),
            ("--tls-server-name", self.tls.tls_server_name.clone()),
            ("--tls-cert", text(&self.tls.tls_cert)),
            ("--tls-key", text(&self.tls.tls_key)),
            ("--token-file", text(&self.token_file)),
        ]
    }

    /// A client of the server that was named, if one was. The flags are added to `settings`.
    pub(super) async fn open(&self, mut settings: Settings) -> Result<Option<Client>> {
        let Some(server) = &self.server else {
            return Ok(None);
        };
        settings.token = token::read(self.token_file.as_deref())?;
        // A pipe can be read only once.
        let path = self.token_file.clone().filter(|it| it.is_file());
        let read = |path: &Path| token::read(Some(path)).ok().flatten();
        settings.token_file = path.map(|path| TokenFile { path, read });
        settings.trust_network = self.trust_network;
        Ok(Some(self.tls.connect(server, settings).await?.0))
    }
}

impl TlsFlags {
    /// A client of `server`, and that server's health.
    pub(super) async fn connect(
        &self,
        server: &str,
        mut settings: Settings,
    ) -> Result<(Client, Health)> {
        let key = text::read_pem(self.tls_key.as_deref())?;
        if let Some(problem) = key.as_deref().and_then(diagnose_key) {
            bail!("cannot use the TLS key: {problem}");
        }
        let chain = text::read_pem(self.tls_cert.as_deref())?;
        let expiry = chain.as_deref().and_then(expiry);
        settings.tls_expiry.clone_from(&expiry);
        settings.tls_identity = chain
            .zip(key)
            .map(|(chain, key)| Identity::from_pem(chain, key));
        settings.tls_ca = text::read_pem(self.tls_ca.as_deref())?.map(Certificate::from_pem);
        settings.tls_server_name = self.tls_server_name.clone();
        let uri = uri(server, &settings)
            .map_err(|why| Usage(format!("cannot connect to {server}: {why}")))?;
        require!(
            !exposes_token(&uri, &settings),
            "the token would cross the network to {server} in the clear; use https://, or pass --trust-network if nobody else can read that network, or unset COINROW_TOKEN if that server needs none"
        );
        let connected = Client::connect_and_check(server, settings).await;
        connected.map_err(|error| anyhow!("cannot connect to {server}: {}", advise(error, expiry)))
    }
}

fn expiry(chain: &str) -> Option<Expiry> {
    let not_after = validities(chain).into_iter().next()??.end;
    let date = humantime::format_rfc3339_seconds(not_after);
    let message = format!(
        "our certificate (--tls-cert) expired at {date}; renew it, and run the command again"
    );
    Some(Expiry { not_after, message })
}

/// Why a connection failed, with the flag that would help. `expiry` is that of our certificate.
fn advise(error: BoxError, expiry: Option<Expiry>) -> String {
    let has_expired = expiry.filter(Expiry::has_passed);
    let advice = match (diagnose(&*error), has_expired) {
        // The server's TLS alert says why, but the connection may close before it is read.
        (Some(Diagnosis::OursExpired | Diagnosis::OursRejected), Some(expiry)) => {
            return expiry.message;
        }
        (Some(Diagnosis::UnknownIssuer | Diagnosis::NoSystemCas), _) => {
            "; name its CA's certificate with --tls-ca"
        }
        (Some(Diagnosis::WrongName), _) => "; --tls-server-name sets the name to ask for",
        (Some(Diagnosis::CertificateRequired | Diagnosis::CertificateMayBeRequired), _) => {
            "; pass --tls-cert and --tls-key"
        }
        _ => "",
    };
    explain(&*error) + advice
}
