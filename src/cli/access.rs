//! The flags of `coinrow serve` that name its certificates and tokens, and reading those files.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::{text, token};
use crate::server::{NamedTokens, Settings, Tls};

#[derive(clap::Args)]
#[command(next_help_heading = "Access (SIGHUP reads these files again)")]
pub(super) struct Access {
    /// Serve TLS with this PEM certificate chain
    #[arg(long, env = "COINROW_TLS_CERT", value_name = "FILE")]
    #[arg(requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's PEM private key
    #[arg(long, env = "COINROW_TLS_KEY", value_name = "FILE")]
    #[arg(requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Require client certificates signed by this PEM CA
    #[arg(long, env = "COINROW_TLS_CLIENT_CA", value_name = "FILE")]
    #[arg(requires = "tls_cert")]
    tls_client_ca: Option<PathBuf>,
    /// Require the bearer token in this file; COINROW_TOKEN can hold the token itself
    #[arg(long, env = "COINROW_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// Require a token from this file, which has a client's name and its token on each line
    #[arg(long, env = "COINROW_CLIENTS_FILE", value_name = "FILE")]
    clients_file: Option<PathBuf>,
}

impl Access {
    /// The usual settings, with what the files hold.
    pub(super) fn read(&self) -> Result<Settings> {
        let client_ca = text::read_pem(self.tls_client_ca.as_deref())?;
        let chain = text::read_pem(self.tls_cert.as_deref())?;
        let key = text::read_pem(self.tls_key.as_deref())?;
        let tls = chain
            .zip(key)
            .map(|(chain, key)| Tls::from_pem(&chain, &key, client_ca.as_deref()));
        let clients = self.clients_file.as_deref().map(read_clients);
        let clients = clients.transpose()?.unwrap_or_default();
        let token = token::read(self.token_file.as_deref())?;
        let cure = match self.token_file {
            Some(_) => "change the token in --token-file",
            None => "unset COINROW_TOKEN for the server, or change it",
        };
        clients
            .check_against(token.as_ref())
            .map_err(|problem| anyhow!("{problem}; {cure}"))?;
        Ok(Settings {
            tls: tls.transpose()?,
            token,
            clients,
            ..Settings::usual()
        })
    }

    /// Reads the files again and puts them to use. If any is broken, nothing changes.
    #[cfg(unix)]
    pub(super) fn reload(&self, credentials: &crate::server::Credentials) {
        let replace = |secrets: Settings| {
            credentials.set_tokens(secrets.token, secrets.clients)?;
            if let Some(tls) = secrets.tls {
                credentials.set_tls(tls);
            }
            Ok(())
        };
        match self.read().and_then(replace) {
            Ok(()) => tracing::info!("reloaded the certificates and tokens"),
            Err(error) => tracing::error!(
                error = format!("{error:#}"),
                "cannot reload; the old certificates and tokens are still in use"
            ),
        }
    }
}

fn read_clients(path: &Path) -> Result<NamedTokens> {
    text::read_file(path)?
        .parse()
        .context(path.display().to_string())
}
