//! The flags that name a server and the credentials for it.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Result, bail};
use tonic::transport::{Certificate, Identity};

use super::usage::Usage;
use super::{args, text};
use crate::client::{Client, Error, Health, Settings, uri};
use crate::net::diagnosis::diagnose_key;
use crate::server::expiry_of;

/// Which server to use, if any, and the credentials for it.
#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub(super) struct ServerFlags {
    /// Use the server at this address, such as http://127.0.0.1:50051, or https://… for TLS
    #[arg(long, value_name = "URL")]
    pub(super) server: Option<String>,
    /// Trust the CA in this PEM file instead of the system's
    #[arg(long, value_name = "FILE", requires = "server")]
    tls_ca: Option<PathBuf>,
    /// Expect this name in the server's certificate, instead of the host in its address
    #[arg(long, value_name = "NAME", requires = "server")]
    tls_server_name: Option<String>,
    /// Present the client certificate in this PEM file
    #[arg(long, value_name = "FILE", requires_all = ["server", "tls_key"])]
    tls_cert: Option<PathBuf>,
    /// The PEM file with the client certificate's private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Send the bearer token in this file; COINROW_TOKEN can hold the token itself
    #[arg(long, value_name = "FILE", requires = "server")]
    token_file: Option<PathBuf>,
}

impl ServerFlags {
    /// Each flag, with its value if it was given.
    pub(super) fn flags(&self) -> [(&'static str, Option<String>); 6] {
        let text = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        [
            ("--server", self.server.clone()),
            ("--tls-ca", text(&self.tls_ca)),
            ("--tls-server-name", self.tls_server_name.clone()),
            ("--tls-cert", text(&self.tls_cert)),
            ("--tls-key", text(&self.tls_key)),
            ("--token-file", text(&self.token_file)),
        ]
    }

    /// A client of the server that was named, if one was. The flags are added to `settings`.
    pub(super) async fn open(&self, settings: Settings) -> Result<Option<Client>> {
        match &self.server {
            Some(server) => Ok(Some(self.connect(server, settings).await?.0)),
            None => Ok(None),
        }
    }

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
        let expiry = chain.as_deref().and_then(expiry_of);
        settings.tls_identity = chain
            .zip(key)
            .map(|(chain, key)| Identity::from_pem(chain, key));
        settings.tls_ca = text::read_pem(self.tls_ca.as_deref())?.map(Certificate::from_pem);
        settings.tls_server_name = self.tls_server_name.clone();
        settings.token = args::token(self.token_file.as_deref())?;
        uri(server, &settings)
            .map_err(|why| Usage(format!("cannot connect to {server}: {why}")))?;
        match (Client::connect_and_check(server, settings).await, expiry) {
            // The server's TLS alert says why, but the connection may close before it is read.
            (Err(error), Some(expiry))
                if expiry < SystemTime::now() && is_about_our_certificate(&error) =>
            {
                let date = humantime::format_rfc3339_seconds(expiry);
                bail!(
                    "cannot connect to {server}: our certificate (--tls-cert) expired at {date}; renew it"
                )
            }
            (connected, _) => Ok(connected?),
        }
    }
}

fn is_about_our_certificate(error: &Error) -> bool {
    error.to_string().contains("rejected our certificate")
}
