//! Building, running and shutting down the server, whatever the source of its sockets.

use std::error::Error;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::Stream;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::clients::Clients;
use super::limits::{Budget, Limits, Pool, Resources};
use super::metrics::Metrics;
use super::routes::Router;
use super::settings::Settings;
use super::transport::{Routes, Socket, Transport};

/// How long clients get to receive GOAWAY.
const GOAWAY_TIMEOUT: Duration = Duration::from_millis(300);

/// After the grace period, clients get up to this long to receive their last statuses.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(3);

/// That wait ends sooner if no connection reads or writes for this long.
const STALL_TIMEOUT: Duration = Duration::from_millis(500);

/// Everything that it takes to serve sockets, wherever they come from.
pub(super) struct Core {
    pub(super) transport: Arc<Transport>,
    pub(super) routes: Routes,
    router: Arc<Router>,
    shutdown_grace: Duration,
}

impl Core {
    /// It fails if the reflection or metrics registry cannot be built.
    pub(super) fn new(
        settings: Settings,
        pool: Pool,
    ) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let limits = Limits {
            max_row_length: settings.max_row_length,
            idle_timeout: settings.idle_timeout,
        };
        let budget = Budget::new(settings.memory_budget);
        let resources = Arc::new(Resources {
            limits,
            budget,
            pool,
        });
        let clients = Clients::new(resources);
        clients.set_tokens(settings.token, settings.clients);
        let transport = Arc::new(Transport::new(settings.tls, clients, Metrics::new()?));
        let router = Arc::new(Router::new(&transport)?);
        Ok(Self {
            transport,
            router: Arc::clone(&router),
            routes: Arc::new(move |request| Arc::clone(&router).call(request)),
            shutdown_grace: settings.shutdown_grace,
        })
    }

    /// Serves `sockets` until `shutdown` completes, and then shuts down.
    pub(super) async fn serve<S: Socket>(
        &self,
        sockets: impl Stream<Item = (S, SocketAddr)>,
        shutdown: impl Future<Output = ()>,
    ) {
        let mut connections = JoinSet::new();
        // `sockets` is dropped here, which closes the port. So a client that is sent GOAWAY below
        // cannot come back.
        tokio::select! {
            biased;
            () = shutdown => {}
            () = self.transport.accept_all(sockets, &self.routes, &mut connections) => {}
        }
        let grace = humantime::format_duration(self.shutdown_grace);
        tracing::info!(%grace, "shutting down");
        self.transport.draining.cancel();
        timeout(self.shutdown_grace, self.drain(&mut connections))
            .await
            .ok();
        self.transport.stopped.cancel();
        let moved = || self.transport.closing_activity.notified();
        let stalled = async { while timeout(STALL_TIMEOUT, moved()).await.is_ok() {} };
        tokio::select! {
            () = all_closed(&mut connections) => {}
            _ = timeout(FLUSH_TIMEOUT, stalled) => {}
        }
        // Each match that is dropped here logs its end.
        connections.shutdown().await;
    }

    /// Waits until the game's calls have ended and their answers have arrived.
    async fn drain(&self, connections: &mut JoinSet<()>) {
        // Calls that were sent before their client saw the GOAWAY are still served.
        timeout(GOAWAY_TIMEOUT, all_closed(connections)).await.ok();
        self.router.game_calls.close();
        self.router.game_calls.wait().await;
        self.router.calls_drained.cancel();
        // A client closes its connection once it has read all its answers.
        all_closed(connections).await;
    }
}

async fn all_closed(connections: &mut JoinSet<()>) {
    while connections.join_next().await.is_some() {}
}
