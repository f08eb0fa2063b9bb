//! The server on a test's own sockets and clock, for `tests/simulation`. It is not part of the
//! library's API.

use std::error::Error;
use std::net::SocketAddr;

use futures_util::Stream;

use super::lifecycle::Core;
use super::limits::Pool;
use super::settings::Settings;
use super::transport::Socket;

/// A whole server that has no port and starts no thread.
pub struct Simulated(Core);

/// A snapshot of the server's resource use.
#[derive(Debug, Default, Eq, PartialEq)]
pub struct Gauges {
    /// The part of the budget in use.
    pub charged_bytes: usize,
    /// Jobs that are running on the pool, short or long.
    pub running_jobs: usize,
    /// Connections that are open.
    pub open_connections: usize,
    /// Matches under way.
    pub live_matches: i64,
}

impl Simulated {
    /// Simulates a pool of `cores`. Each job on it sleeps on tokio's clock for `slowdown` times its
    /// estimated duration.
    pub fn new(
        settings: Settings,
        cores: usize,
        slowdown: u32,
    ) -> Result<Self, Box<dyn Error + Send + Sync>> {
        Core::new(settings, Pool::new(cores, Some(slowdown))).map(Self)
    }

    /// Serves `sockets` until `shutdown` completes, and then shuts down.
    pub async fn serve<S: Socket>(
        &self,
        sockets: impl Stream<Item = (S, SocketAddr)>,
        shutdown: impl Future<Output = ()>,
    ) {
        self.0.serve(sockets, shutdown).await;
    }

    /// The part of the budget in use.
    pub fn charged_bytes(&self) -> usize {
        self.0.transport.clients.resources.budget.used()
    }

    /// The part of the budget that named clients hold, which leaves out their connections.
    pub fn named_bytes(&self) -> usize {
        let clients = self.0.transport.clients.named();
        clients.iter().map(|client| client.held()).sum()
    }

    /// The current resource use.
    pub fn gauges(&self) -> Gauges {
        let transport = &self.0.transport;
        Gauges {
            charged_bytes: self.charged_bytes(),
            running_jobs: transport.clients.resources.pool.running_jobs(),
            open_connections: transport.metrics.open_connections.len(),
            live_matches: transport.metrics.live_matches.get(),
        }
    }
}
