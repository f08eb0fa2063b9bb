//! The flags that name a server and the credentials for it.

use std::path::PathBuf;

use anyhow::Result;
use tonic::transport::{Certificate, Identity};

use super::{args, text};
use crate::client::{Client, Settings};

/// Which server to use, if any, and the credentials for it.
#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub(super) struct Connection {
    /// Use the server at this address, such as http://127.0.0.1:50051, or https://… for TLS
    #[arg(long, value_name = "URL")]
    pub(super) server: Option<String>,
    /// Trust the authority in this PEM file instead of the system's
    #[arg(long, value_name = "FILE", requires = "server")]
    tls_ca: Option<PathBuf>,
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

impl Connection {
    /// Each flag, with its value if it was given.
    pub(super) fn flags(&self) -> [(&'static str, Option<String>); 5] {
        let text = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        [
            ("--server", self.server.clone()),
            ("--tls-ca", text(&self.tls_ca)),
            ("--tls-cert", text(&self.tls_cert)),
            ("--tls-key", text(&self.tls_key)),
            ("--token-file", text(&self.token_file)),
        ]
    }

    /// A client of the server that was named, if one was. The flags are added to `settings`.
    pub(super) async fn open(&self, mut settings: Settings) -> Result<Option<Client>> {
        let Some(server) = &self.server else {
            return Ok(None);
        };
        let identity =
            text::read_pem(self.tls_cert.as_deref())?.zip(text::read_pem(self.tls_key.as_deref())?);
        settings.tls_identity = identity.map(|(chain, key)| Identity::from_pem(chain, key));
        settings.tls_ca = text::read_pem(self.tls_ca.as_deref())?.map(Certificate::from_pem);
        settings.token = args::token(self.token_file.as_deref())?;
        Ok(Some(Client::connect_with(server, settings).await?))
    }
}
