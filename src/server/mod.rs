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

mod bridge;
mod clients;
mod exporter;
mod layers;
mod named_tokens;
mod routes;
mod settings;
mod transport;
mod warnings;

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io};

use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use crate::wire::{BadToken, Token};
pub use named_tokens::{BadNamedTokens, NamedTokens};
pub use settings::Settings;
pub use transport::{Tls, TlsError};

use crate::limits::{CALL_BYTES, Limits, Resources};
use crate::service::Metrics;
use clients::Clients;
use transport::{Listener, Routes, Transport};

/// How long connections get to take in a GOAWAY, and later to send their last statuses.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(300);

/// A server that is listening but not yet answering.
pub struct Server {
    listener: Listener,
    exporter: Option<Listener>,
    transport: Arc<Transport>,
    routes: Routes,
    game_calls: TaskTracker,
    /// Cancelled during a shutdown, once the game's calls have ended.
    game_over: CancellationToken,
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
        settings
            .check()
            .map_err(|problem| StartError::Setting(problem.into()))?;
        let bind =
            |address| Listener::bind(address).map_err(|error| StartError::Listen(address, error));
        let listener = bind(settings.listen)?;
        let address = listener.address();
        if !address.ip().to_canonical().is_loopback()
            && settings.tls.is_none()
            && !settings.requires_token()
        {
            tracing::warn!(%address, "listening beyond loopback with neither TLS nor a token");
        }

        let limits = Limits {
            max_row_length: settings.max_row_length,
            idle_timeout: settings.idle_timeout,
        };
        let resources = Resources::new(limits, settings.memory_budget);
        let transport = Arc::new(Transport {
            tls: settings.tls,
            clients: Arc::new(Clients::new(resources, settings.token, settings.clients)),
            metrics: Arc::new(Metrics::new().map_err(|error| StartError::Registry(error.into()))?),
            draining: CancellationToken::new(),
            stopped: CancellationToken::new(),
            crowded: Notify::new(),
        });
        let game_calls = TaskTracker::new();
        let game_over = CancellationToken::new();
        let routes = routes::routes(&transport, &game_calls, &game_over);
        Ok(Self {
            listener,
            exporter: settings.metrics_listen.map(bind).transpose()?,
            routes: Routes::new(routes.map_err(|error| StartError::Registry(error.into()))?),
            transport,
            game_calls,
            game_over,
            shutdown_grace: settings.shutdown_grace,
        })
    }

    /// Replaces the game and its layers with another service. The benchmarks use this to measure the
    /// transport alone, and it is not part of the library's API.
    #[doc(hidden)]
    pub fn with_only(self, service: impl bridge::TonicService) -> Self {
        let routes = Routes::new(layers::admit(CALL_BYTES, bridge::bridge(service)));
        Self { routes, ..self }
    }

    /// Where gRPC is served, with the port that was chosen if the settings said 0.
    pub fn address(&self) -> SocketAddr {
        self.listener.address()
    }

    /// Where metrics are served, if they are.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.exporter.as_ref().map(Listener::address)
    }

    /// Serves until `shutdown` completes. Then the port closes, health turns NOT_SERVING, and every
    /// connection is sent GOAWAY. Open calls get the grace period, and any that are still open
    /// after it end with UNAVAILABLE. Metrics are served until then.
    pub async fn run(self, shutdown: impl Future<Output = ()>) {
        let serving = async {
            // Whatever is still in this set at the end is aborted with it.
            let mut connections = JoinSet::new();
            tokio::select! {
                () = shutdown => {}
                () = self.transport.accept_all(&self.listener, &self.routes, &mut connections) => {}
            }
            // The port closes first, so that a client that is sent away cannot come back here.
            drop(self.listener);
            let grace = humantime::format_duration(self.shutdown_grace);
            tracing::info!(%grace, "shutting down");
            self.transport.draining.cancel();
            let drained = async {
                // Calls that were sent before their client saw the GOAWAY are still served.
                wait_for_close(&mut connections).await;
                self.game_calls.close();
                self.game_calls.wait().await;
                self.game_over.cancel();
                // A client closes its connection once its answers have arrived.
                while connections.join_next().await.is_some() {}
            };
            timeout(self.shutdown_grace, drained).await.ok();
            self.transport.stopped.cancel();
            wait_for_close(&mut connections).await;
        };
        tokio::select! {
            () = serving => {}
            () = exporter::serve(self.exporter, &self.transport.metrics, &self.transport.clients) => {}
        }
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Server")
            .field("address", &self.address())
            .finish_non_exhaustive()
    }
}

async fn wait_for_close(connections: &mut JoinSet<()>) {
    let closed = async { while connections.join_next().await.is_some() {} };
    timeout(FLUSH_TIMEOUT, closed).await.ok();
}
