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
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::connection::{CLOSE_TIMEOUT, Connection, SHED_AFTER};
use super::request::{Peer, Routes};
use super::tls::Tls;
use crate::net::BoxError;
use crate::server::clients::Clients;
use crate::server::limits::{CONNECTION_BYTES, Class, ClientAccount, MAX_OVERDRAFT, TLS_BYTES};
use crate::server::metrics::Metrics;

/// How long a new socket may take to finish TLS and send its whole HTTP/2 preface.
pub(crate) const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// The pause after each new connection while there are too many.
const CROWDED_PAUSE: Duration = Duration::from_millis(10);

/// How many more connections are let in once the budget is overdrawn, so that health can be checked.
const SPARE_CONNECTIONS: i64 = 16;

/// A connection to a client, such as a TCP socket.
pub trait Socket: AsyncRead + AsyncWrite + Send + Unpin + 'static {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin + 'static> Socket for S {}

/// What every connection needs.
pub(crate) struct Transport {
    entrance: Mutex<Entrance>,
    pub(crate) clients: Arc<Clients>,
    pub(crate) metrics: Arc<Metrics>,
    /// Cancelled when shutdown begins.
    pub(crate) draining: CancellationToken,
    /// Cancelled when the grace period of a shutdown is over.
    pub(crate) stopped: CancellationToken,
    /// Notified when there are too many connections, so that the unused ones close.
    pub(crate) crowded: Notify,
}

/// How new connections are let in.
#[derive(Clone)]
struct Entrance {
    tls: Option<Tls>,
    /// Cancelled when the connections that came in this way are to be sent GOAWAY.
    retired: CancellationToken,
}

/// What accepting remembers from one connection to the next.
struct Crowd {
    last_shed: Instant,
    /// How many connections were open before the budget was overdrawn, or the fewest since then.
    before_overdraft: i64,
}

impl Transport {
    pub(crate) fn new(tls: Option<Tls>, clients: Clients, metrics: Metrics) -> Self {
        let draining = CancellationToken::new();
        let retired = draining.child_token();
        Self {
            entrance: Mutex::new(Entrance { tls, retired }),
            clients: Arc::new(clients),
            metrics: Arc::new(metrics),
            draining,
            stopped: CancellationToken::new(),
            crowded: Notify::new(),
        }
    }

    pub(crate) fn tls(&self) -> Option<Tls> {
        self.entrance.lock().tls.clone()
    }

    /// Uses `tls` from now on. Connections that passed another check of their client are sent away.
    pub(crate) fn set_tls(&self, tls: Tls) {
        let mut entrance = self.entrance.lock();
        if entrance.tls.as_ref().and_then(Tls::client_ca) != tls.client_ca() {
            entrance.retired.cancel();
            entrance.retired = self.draining.child_token();
        }
        entrance.tls = Some(tls);
    }

    /// Gives each new connection a task in `tasks`.
    pub(crate) async fn accept_all<S: Socket>(
        self: &Arc<Self>,
        sockets: impl Stream<Item = (S, SocketAddr)>,
        routes: &Routes,
        tasks: &mut JoinSet<()>,
    ) {
        let mut crowd = Crowd {
            last_shed: Instant::now(),
            before_overdraft: 0,
        };
        let mut sockets = pin!(sockets);
        while let Some((socket, address)) = sockets.next().await {
            while tasks.try_join_next().is_some() {}
            let this = Arc::clone(self);
            let routes = routes.clone();
            let peer = self.peer(address);
            let entrance = self.entrance.lock().clone();
            let tls_bytes = entrance.tls.as_ref().map_or(0, |_| TLS_BYTES);
            let memory = peer.essential.reserve(CONNECTION_BYTES + tls_bytes);
            let counted = self.metrics.count_connection();
            // A finished task stays in `tasks` for a time, and the box keeps it small.
            tasks.spawn(Box::pin(async move {
                let _held = (memory, counted);
                if let Err(error) = this.handshake(socket, entrance, peer, routes).await {
                    tracing::debug!(client = client_name(address), peer = %address, error, "connection failed");
                }
            }));
            self.make_room(&mut crowd).await;
        }
    }

    /// If connections are much of what has spent the budget, has the unused ones close, and slows
    /// new ones so that they do not use up the reserve. If it is overdrawn and the spare
    /// connections are taken too, waits until one has closed.
    async fn make_room(&self, crowd: &mut Crowd) {
        let budget = &self.clients.resources.budget;
        let connections = || self.metrics.open_connections.get();
        if !budget.is_overdrawn() || connections() < crowd.before_overdraft {
            crowd.before_overdraft = connections();
        }
        let bytes = connections() as usize * CONNECTION_BYTES;
        let are_many = bytes > MAX_OVERDRAFT.max(budget.total() / 4);
        let mut must_wait = are_many && budget.is_short() || budget.is_overdrawn();
        while must_wait {
            if crowd.last_shed.elapsed() >= SHED_AFTER / 2 {
                self.crowded.notify_waiters();
                crowd.last_shed = Instant::now();
            }
            sleep(CROWDED_PAUSE).await;
            let has_spare = connections() < crowd.before_overdraft + SPARE_CONNECTIONS;
            must_wait = budget.is_overdrawn() && !has_spare;
        }
    }

    fn peer(&self, address: SocketAddr) -> Peer {
        let resources = &self.clients.resources;
        let client = |class: Class| ClientAccount::new(resources, client_name(address), class);
        let overhead = client(Class::Background);
        Peer {
            address,
            client: client(Class::Game),
            essential: client(Class::Essential),
            background: client(Class::Background),
            tables: overhead.empty_reservation(),
            overhead,
            admitted: TaskTracker::new(),
            stopped: self.stopped.child_token(),
        }
    }

    async fn handshake(
        &self,
        socket: impl Socket,
        entrance: Entrance,
        mut peer: Peer,
        routes: Routes,
    ) -> Result<(), BoxError> {
        let start = Instant::now();
        let Some(tls) = &entrance.tls else {
            return self
                .serve_http2(socket, &entrance, peer, routes, start)
                .await;
        };
        // The boxes keep plain connections from carrying the room for TLS.
        let (socket, certificate) = self
            .in_time(start, Box::pin(tls.accept(socket, &peer)))
            .await??;
        if let Some(certificate) = certificate {
            peer.client = self.clients.of_certificate(&certificate);
        }
        Box::pin(self.serve_http2(socket, &entrance, peer, routes, start)).await
    }

    /// Waits for a step of the handshake that began at `start`.
    async fn in_time<T>(
        &self,
        start: Instant,
        step: impl Future<Output = T>,
    ) -> Result<T, BoxError> {
        let limit = HANDSHAKE_TIMEOUT.min(self.clients.resources.limits.idle_timeout);
        let shed = async {
            sleep_until(start + SHED_AFTER).await;
            self.crowded.notified().await;
        };
        let shut_down = async {
            self.draining.cancelled().await;
            sleep(CLOSE_TIMEOUT).await;
        };
        tokio::select! {
            biased;
            output = timeout_at(start + limit, step) => Ok(output?),
            () = shut_down => Err("closed in its handshake, at shutdown".into()),
            () = shed => Err("closed in its handshake, to make room for others".into()),
        }
    }

    async fn serve_http2(
        &self,
        socket: impl Socket,
        entrance: &Entrance,
        peer: Peer,
        routes: Routes,
        start: Instant,
    ) -> Result<(), BoxError> {
        let mut connection = self
            .in_time(start, Box::pin(Connection::open(socket, peer, routes)))
            .await??;
        let retired = entrance.retired.child_token();
        let served = connection.serve(&retired, &self.crowded).await;
        connection.close().await;
        Ok(served?)
    }
}

/// The name of a connection's client, until a token or a certificate gives it another.
fn client_name(address: SocketAddr) -> String {
    format!("connection {address}")
}
