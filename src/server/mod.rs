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
//!
//! # It needs its own port
//!
//! The server runs on its own listener, and cannot be mounted as a service in another tonic server.
//! Its memory budget counts each call's unread input, so it must decide when a client may send more.
//! Neither tonic's server nor hyper allows that, so it drives each HTTP/2 connection itself. To serve
//! other services on the same port, put a proxy in front of both.
//!
//! # It affects the whole process's heap
//!
//! With glibc, a running server calls `malloc_trim` every two seconds. That gives the free memory of
//! the whole process back to the system, including what the rest of your program has freed.
//!
//! The library changes no setting of the allocator. On a budget under 256 MiB for each core, start
//! your program with `MALLOC_MMAP_THRESHOLD_=2097152`, so that freed rows go back at once. The command
//! `coinrow serve` sets that threshold itself. It also allows one arena for each worker thread and one
//! more, which overrides `MALLOC_ARENA_MAX`.

mod bridge;
mod clients;
mod codec;
mod credentials;
mod endpoint;
mod exporter;
mod headers;
mod lifecycle;
mod limits;
mod metrics;
mod named_tokens;
mod reflection;
mod routes;
mod rpc;
mod settings;
#[doc(hidden)]
pub mod simulated;
mod status;
mod timer;
mod transport;
mod warnings;

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;
use std::{fmt, io, thread};

use tokio::time::sleep;

pub use crate::net::{BadToken, Token};
pub use credentials::Credentials;
#[cfg(feature = "cli")]
pub(crate) use metrics::DROPPED_LOG_LINES;
pub use named_tokens::{BadNamedTokens, NamedTokens};
pub use settings::Settings;
#[cfg(feature = "cli")]
pub(crate) use transport::validities;
pub use transport::{Tls, TlsError};

use lifecycle::Core;
use limits::{CALL_BYTES, Call, Pool, log_budget, return_freed_memory};
use transport::{Listener, Request, Transport};

/// A server that is listening but not yet answering.
pub struct Server {
    listener: Listener,
    exporter: Option<Listener>,
    core: Core,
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
    ///
    /// # Errors
    ///
    /// It fails if a setting is out of its range, if the shared token is also a named one, or if a
    /// port cannot be opened.
    pub async fn bind(settings: Settings) -> Result<Self, StartError> {
        settings
            .check()
            .map_err(|problem| StartError::Setting(problem.into()))?;
        let tokens = settings.clients.check_against(settings.token.as_ref());
        tokens.map_err(|problem| StartError::Setting(problem.to_string()))?;
        let bind =
            |address| Listener::bind(address).map_err(|error| StartError::Listen(address, error));
        let listener = bind(settings.listen)?;
        let exporter = settings.metrics_listen.map(bind).transpose()?;
        log_budget(settings.memory_budget);
        let address = listener.address();
        if !address.ip().to_canonical().is_loopback() && settings.tls.is_none() {
            let problem = match settings.requires_token() {
                true => "without TLS, so tokens cross the network in the clear",
                false => "with neither TLS nor a token",
            };
            tracing::warn!(%address, "listening beyond loopback {problem}");
        }
        if let Some(tls) = &settings.tls {
            tls.warn_of_dates();
        }
        let cores = thread::available_parallelism().map_or(1, usize::from);
        Ok(Self {
            listener,
            exporter,
            core: Core::new(settings, Pool::new(cores, None)).map_err(StartError::Registry)?,
        })
    }

    /// Replaces the router and the game with another service. The benchmarks use this to measure
    /// the transport alone, and it is not part of the library's API.
    #[doc(hidden)]
    pub fn with_only(mut self, service: impl bridge::TonicService) -> Self {
        let bridge = bridge::Bridge::new(service);
        self.core.routes = Arc::new(move |request: Request| {
            let in_use = request.peer.admitted.token();
            let call = Call::new(&request.peer.client, CALL_BYTES).map_err(Into::into);
            let exchange = call.and_then(|call| bridge.start(request, call));
            Box::pin(async move {
                let _in_use = in_use;
                exchange?.run(&tracing::Span::none()).await
            })
        });
        self
    }

    /// A handle for replacing the certificate and the tokens while the server runs.
    pub fn credentials(&self) -> Credentials {
        Credentials::of(&self.core.transport)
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
        let transport = &self.core.transport;
        let sockets = self.listener.into_sockets(|| transport.idle.close_all());
        tokio::select! {
            () = self.core.serve(sockets, shutdown) => {}
            () = return_freed_memory() => {}
            () = watch_expiry(transport) => {}
            () = exporter::serve(self.exporter, transport) => {}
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

/// Checks the certificate's expiry once a day. It never returns.
async fn watch_expiry(transport: &Transport) {
    loop {
        sleep(Duration::from_hours(24)).await;
        if let Some(tls) = transport.tls() {
            tls.warn_of_dates();
        }
    }
}
