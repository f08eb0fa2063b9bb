//! Running a server.
//!
//! ```
//! use coinrow::server::{Server, Settings};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let mut settings = Settings::default();
//! settings.listen.set_port(0);
//! let server = Server::bind(settings).await?;
//! println!("listening on {}", server.address());
//! // Serves until the future completes, such as on a signal; this one does so at once.
//! server.run(async {}).await;
//! # Ok(()) }
//! ```

mod connection;
mod exporter;
mod gate;
mod inbound;
mod linger;
mod listener;
mod outbound;
mod relay;
mod settings;
mod streams;
mod tls;
mod token;

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::timeout;

pub use settings::Settings;
pub use tls::{Tls, TlsError};
pub use token::{BadToken, Token};

use gate::Gate;
use listener::Listener;

/// How long connections get to send their last statuses before they are dropped.
const FAREWELL: Duration = Duration::from_millis(300);

/// A server that is listening but not yet answering.
#[derive(Debug)]
pub struct Server {
    listener: Listener,
    exporter: Option<Listener>,
    gate: Arc<Gate>,
    tls: Option<Tls>,
    shutdown_grace: Duration,
}

/// Why a server could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// An address could not be listened on.
    #[error("cannot listen on {0}")]
    Listen(SocketAddr, #[source] io::Error),
    /// A setting is out of its range.
    #[error("{0}")]
    Setting(String),
    /// The reflection or metrics registry could not be built.
    #[error("cannot set up the server")]
    Registry(#[source] Box<dyn Error + Send + Sync>),
}

impl Server {
    /// Checks the settings and opens the ports.
    pub async fn bind(settings: Settings) -> Result<Self, StartError> {
        settings.check()?;
        let server = Self {
            listener: Listener::bind(settings.listen)?,
            exporter: settings.metrics_listen.map(Listener::bind).transpose()?,
            gate: Arc::new(Gate::new(&settings).await.map_err(StartError::Registry)?),
            tls: settings.tls,
            shutdown_grace: settings.shutdown_grace,
        };
        let is_loopback = server.address().ip().to_canonical().is_loopback();
        if !is_loopback && server.tls.is_none() && settings.token.is_none() {
            let address = server.address();
            tracing::warn!(%address, "listening beyond loopback with neither TLS nor a token");
        }
        Ok(server)
    }

    /// Where gRPC is served, with the port that was chosen if the settings said 0.
    pub fn address(&self) -> SocketAddr {
        self.listener.address()
    }

    /// Where metrics are served, if they are.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.exporter.as_ref().map(Listener::address)
    }

    /// Serves until `shutdown` completes. Then health turns NOT_SERVING and new calls are refused.
    /// Open calls get the grace period, and any still open after it end with UNAVAILABLE.
    pub async fn run(self, shutdown: impl Future<Output = ()>) {
        let mut connections = JoinSet::new();
        let serving = self.listener.serve(&mut connections, |socket| {
            connection::serve(socket, self.tls.clone(), Arc::clone(&self.gate))
        });
        let draining = async {
            shutdown.await;
            let grace = humantime::format_duration(self.shutdown_grace);
            tracing::info!(%grace, "shutting down");
            self.gate.drain(self.shutdown_grace).await;
        };
        // The ports stay open through the grace period, for health checks and scrapes.
        tokio::select! {
            () = draining => {}
            () = serving => {}
            () = exporter::serve(self.exporter, &self.gate.resources) => {}
        }
        drop(self.listener);
        self.gate.resources.stopped.cancel();
        // Whatever outlasts this is aborted with the set.
        timeout(FAREWELL, connections.join_all()).await.ok();
    }
}
