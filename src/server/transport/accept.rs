//! From a listening socket to an HTTP/2 connection: accepting, handshakes and their limits.

use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, StreamExt};
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::connection::{CLOSE_TIMEOUT, Connection};
use super::idle::{CloseSignals, IdleConnections, Slot};
use super::request::{Peer, Routes};
use super::tls::Tls;
use crate::net::BoxError;
use crate::server::clients::Clients;
use crate::server::limits::{CONNECTION_BYTES, Class, ClientAccount, TLS_BYTES};
use crate::server::metrics::Metrics;

/// How long a new socket may take to finish TLS and begin its HTTP/2 settings.
pub(crate) const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// A connection to a client, such as a TCP socket.
pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin + 'static> Socket for S {}

/// What every connection needs.
pub(crate) struct Transport {
    accept_settings: Mutex<AcceptSettings>,
    pub(crate) clients: Arc<Clients>,
    pub(crate) metrics: Arc<Metrics>,
    /// Cancelled when shutdown begins.
    pub(crate) draining: CancellationToken,
    /// Cancelled when the grace period of a shutdown is over.
    pub(crate) stopped: CancellationToken,
    /// Notified whenever a connection that has sent GOAWAY takes a turn.
    pub(crate) closing_activity: Notify,
    pub(crate) idle: Arc<IdleConnections>,
}

/// The settings for new connections.
#[derive(Clone)]
struct AcceptSettings {
    tls: Option<Tls>,
    /// Cancelled to send GOAWAY on the connections that were accepted under this client CA.
    retired: CancellationToken,
}

impl Transport {
    pub(crate) fn new(tls: Option<Tls>, clients: Clients, metrics: Metrics) -> Self {
        let draining = CancellationToken::new();
        let retired = draining.child_token();
        Self {
            accept_settings: Mutex::new(AcceptSettings { tls, retired }),
            idle: IdleConnections::new(Arc::clone(&clients.resources), draining.clone()),
            clients: Arc::new(clients),
            metrics: Arc::new(metrics),
            draining,
            stopped: CancellationToken::new(),
            closing_activity: Notify::new(),
        }
    }

    pub(crate) fn tls(&self) -> Option<Tls> {
        self.accept_settings.lock().tls.clone()
    }

    /// Uses `tls` from now on. If the client CA has changed, the open connections are sent GOAWAY.
    pub(crate) fn set_tls(&self, tls: Tls) {
        let mut accept_settings = self.accept_settings.lock();
        if accept_settings.tls.as_ref().and_then(Tls::client_ca) != tls.client_ca() {
            accept_settings.retired.cancel();
            accept_settings.retired = self.draining.child_token();
        }
        accept_settings.tls = Some(tls);
    }

    /// Gives each new connection a task in `tasks`.
    pub(crate) async fn accept_all<S: Socket>(
        self: &Arc<Self>,
        sockets: impl Stream<Item = (S, SocketAddr)>,
        routes: &Routes,
        tasks: &mut JoinSet<()>,
    ) {
        let mut sockets = pin!(sockets);
        while let Some((socket, address)) = sockets.next().await {
            while tasks.try_join_next().is_some() {}
            let this = Arc::clone(self);
            let routes = routes.clone();
            let peer = self.peer(address);
            let AcceptSettings { tls, retired } = self.accept_settings.lock().clone();
            let signals = CloseSignals {
                graceful: retired.child_token(),
                abrupt: CancellationToken::new(),
            };
            let tls_bytes = tls.as_ref().map_or(0, |_| TLS_BYTES);
            let slot = Slot::new(&self.idle, CONNECTION_BYTES + tls_bytes, signals);
            let counted = self.metrics.open_connections.token();
            // A finished task stays in `tasks` for a time, and the box keeps it small.
            tasks.spawn(Box::pin(async move {
                let _counted = counted;
                if let Err(error) = this.handshake(socket, tls, slot, peer, routes).await {
                    tracing::debug!(client = client_name(address), peer = %address, error, "connection failed");
                }
            }));
            self.idle.make_room().await;
        }
    }

    fn peer(&self, address: SocketAddr) -> Peer {
        let resources = &self.clients.resources;
        let client =
            |class: Class| ClientAccount::new(resources, client_name(address), class, None);
        Peer {
            address,
            client: client(Class::Game),
            essential: client(Class::Essential),
            background: client(Class::Background),
            admitted: TaskTracker::new(),
            was_refused: false.into(),
            stopped: self.stopped.child_token(),
        }
    }

    async fn handshake(
        &self,
        socket: impl Socket,
        tls: Option<Tls>,
        slot: Slot,
        mut peer: Peer,
        routes: Routes,
    ) -> Result<(), BoxError> {
        let limit = HANDSHAKE_TIMEOUT.min(self.clients.resources.limits.idle_timeout);
        let deadline = Instant::now() + limit;
        let Some(tls) = tls else {
            return self.serve_http2(socket, slot, peer, routes, deadline).await;
        };
        // The boxes keep the large TLS futures out of a plaintext connection's task.
        let accepting = Box::pin(tls.accept(socket, &peer));
        let abrupt = &slot.signals.abrupt;
        let (socket, certificate) = self.handshake_step(deadline, abrupt, accepting).await??;
        let mut valid_for = Duration::MAX;
        if let Some(certificate) = certificate {
            peer.client = self.clients.of_certificate(&certificate.der);
            valid_for = certificate.valid_for;
        }
        let graceful = slot.signals.graceful.clone();
        let mut serving = Box::pin(self.serve_http2(socket, slot, peer, routes, deadline));
        if let Ok(served) = Box::pin(timeout(valid_for, &mut serving)).await {
            return served;
        }
        // The certificate has expired, which is met as a change of the CA is.
        graceful.cancel();
        serving.await
    }

    /// Waits for a step of the handshake, unless the connection must close first.
    async fn handshake_step<T>(
        &self,
        deadline: Instant,
        abrupt: &CancellationToken,
        step: impl Future<Output = T>,
    ) -> Result<T, BoxError> {
        let shut_down = async {
            self.draining.cancelled().await;
            sleep(CLOSE_TIMEOUT).await;
        };
        tokio::select! {
            biased;
            output = timeout_at(deadline, step) => Ok(output?),
            () = shut_down => Err("closed in its handshake, at shutdown".into()),
            () = abrupt.cancelled() => Err("closed in its handshake, to make room for others".into()),
        }
    }

    async fn serve_http2(
        &self,
        socket: impl Socket,
        slot: Slot,
        peer: Peer,
        routes: Routes,
        deadline: Instant,
    ) -> Result<(), BoxError> {
        let abrupt = slot.signals.abrupt.clone();
        let opening = Box::pin(Connection::open(socket, slot, peer, routes));
        let mut connection = self.handshake_step(deadline, &abrupt, opening).await??;
        let served = connection.serve(&self.closing_activity).await;
        connection.close().await;
        Ok(served?)
    }
}

/// The name of a connection's client, until a token or a certificate gives it another.
fn client_name(address: SocketAddr) -> String {
    format!("connection {address}")
}
