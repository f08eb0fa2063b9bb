//! What the transport hands to the router.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;

use super::stream::Stream;
use crate::server::limits::ClientAccount;

/// A call that has just arrived.
pub(crate) struct Request {
    pub(crate) head: http::request::Parts,
    pub(crate) stream: Stream,
    pub(crate) peer: Arc<Peer>,
}

/// The other end of a connection.
pub(crate) struct Peer {
    pub(crate) address: SocketAddr,
    /// The account of its certificate, or else an account for this connection alone.
    pub(crate) client: Arc<ClientAccount>,
    /// The account for its health checks.
    pub(crate) essential: Arc<ClientAccount>,
    /// The account for its health watchers, and for streams that outlast their calls.
    pub(crate) background: Arc<ClientAccount>,
    /// Its open game and reflection calls that were admitted.
    pub(crate) admitted: TaskTracker,
    /// Whether the last admitted call to end failed with RESOURCE_EXHAUSTED.
    pub(crate) was_refused: AtomicBool,
    /// Cancelled when the grace period of a shutdown is over.
    pub(crate) stopped: CancellationToken,
}

/// The whole of a call, from its headers to its last response. The result is its status.
pub(crate) type Reply = BoxFuture<'static, Result<(), Status>>;

/// What starts each call. It refuses at once what it cannot take.
pub(crate) type Routes = Arc<dyn Fn(Request) -> Reply + Send + Sync>;
