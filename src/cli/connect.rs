//! Reaching a server, or starting one in this process.

use std::future;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic::{Request, Status};

use super::{args, text};
use crate::server::{Server, Settings};
use crate::wire::pb::game_service_client::GameServiceClient;
use crate::wire::{CONNECTION_WINDOW, STREAM_WINDOW};

/// How long to wait for a connection, or for the answer to a ping.
const PATIENCE: Duration = Duration::from_secs(10);

pub(super) type Client = GameServiceClient<InterceptedService<Channel, Authorization>>;

/// Which server to use, if any, and the credentials for it.
#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub(super) struct Connection {
    /// Use the server at this address, such as http://127.0.0.1:50051, or https://… for TLS
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Trust this PEM authority instead of the system's
    #[arg(long, value_name = "FILE", requires = "server")]
    tls_ca: Option<PathBuf>,
    /// Present this PEM client certificate
    #[arg(long, value_name = "FILE", requires_all = ["server", "tls_key"])]
    tls_cert: Option<PathBuf>,
    /// The client certificate's PEM private key
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Send the bearer token in this file; COINROW_TOKEN can hold the token itself
    #[arg(long, value_name = "FILE", requires = "server")]
    token_file: Option<PathBuf>,
}

impl Connection {
    /// A client of the server that was named, if one was.
    pub(super) async fn remote(&self) -> Result<Option<Client>> {
        let Some(server) = &self.server else {
            return Ok(None);
        };
        let token = args::token(self.token_file.as_deref())?;
        let mut header: Option<AsciiMetadataValue> =
            token.map(|token| token.header().parse()).transpose()?;
        header
            .iter_mut()
            .for_each(|header| header.set_sensitive(true));
        let client = async { open(self.endpoint(server)?, Authorization(header)).await };
        client
            .await
            .with_context(|| format!("cannot connect to {server}"))
            .map(Some)
    }

    /// A client of the server that was named, or else of one started in this process.
    pub(super) async fn remote_or_embedded(&self) -> Result<Client> {
        if let Some(client) = self.remote().await? {
            return Ok(client);
        }
        let mut settings = Settings::default();
        settings.listen.set_port(0);
        let server = Server::bind(settings).await?;
        let endpoint = Endpoint::from_shared(format!("http://{}", server.address()))?;
        tokio::spawn(server.run(future::pending()));
        open(endpoint, Authorization(None)).await
    }

    fn endpoint(&self, server: &str) -> Result<Endpoint> {
        let has_tls_flags = self.tls_ca.is_some() || self.tls_cert.is_some();
        let implied = if has_tls_flags { "https" } else { "http" };
        let (scheme, address) = server.split_once("://").unwrap_or((implied, server));
        let endpoint = Endpoint::from_shared(format!("{scheme}://{address}"))?;
        match scheme {
            "http" if has_tls_flags => bail!("the --tls flags need an https:// address"),
            "http" => Ok(endpoint),
            "https" => Ok(endpoint.tls_config(self.tls()?)?),
            _ => bail!("the address must start with http:// or https://"),
        }
    }

    fn tls(&self) -> Result<ClientTlsConfig> {
        let mut tls = ClientTlsConfig::new().timeout(PATIENCE);
        if let Some((cert, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) {
            tls = tls.identity(Identity::from_pem(
                text::read_file(cert)?,
                text::read_file(key)?,
            ));
        }
        Ok(match &self.tls_ca {
            Some(path) => tls.ca_certificate(Certificate::from_pem(text::read_file(path)?)),
            None => tls.with_native_roots(),
        })
    }
}

async fn open(endpoint: Endpoint, authorization: Authorization) -> Result<Client> {
    let endpoint = endpoint
        .initial_connection_window_size(CONNECTION_WINDOW)
        .initial_stream_window_size(STREAM_WINDOW)
        .connect_timeout(PATIENCE)
        .http2_keep_alive_interval(PATIENCE)
        .keep_alive_timeout(PATIENCE);
    let client = GameServiceClient::with_interceptor(endpoint.connect().await?, authorization);
    // A server with a raised row limit can send a longer line than tonic accepts by default.
    Ok(client.max_decoding_message_size(usize::MAX))
}

/// Adds the bearer token to each call.
#[derive(Clone)]
pub(super) struct Authorization(Option<AsciiMetadataValue>);

impl Interceptor for Authorization {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        if let Some(header) = &self.0 {
            request
                .metadata_mut()
                .insert("authorization", header.clone());
        }
        Ok(request)
    }
}

/// A failed call in words: what the server said, or else what happened to the connection.
pub(super) fn explain(status: Status) -> anyhow::Error {
    match std::error::Error::source(&status) {
        Some(cause) => anyhow!("the connection failed: {}", text::causes(cause)),
        None if status.message().is_empty() => anyhow!("{}", status.code()),
        None => anyhow!("{}", status.message()),
    }
}
