//! One connection: its handshake, its HTTP/2 settings and its end.
//!
//! tonic's own server cannot close a silent socket, reset a stream whose client does not read, or
//! bound its shutdown. So hyper serves tonic's routes directly.

use std::convert::Infallible;
use std::error::Error;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::streams::Streams;
use super::{Gate, Tls, relay};
use crate::wire::{CONNECTION_WINDOW, STREAM_WINDOW};

/// How long a new socket may take to speak, or to finish TLS. Keepalive only starts after that.
pub(super) const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

/// How long a peer may be quiet before it is pinged, and then how long it has to answer.
const KEEPALIVE: Duration = Duration::from_secs(30);

/// How long a connection with no calls has to close once it is told to.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// The most response bytes that a stream queues for a client that is slow to read.
const SEND_BUFFER: usize = 64 << 10;

/// How many calls a client may cancel before the server has even seen them. Past h2's usual 20,
/// it would lose the connection, and every match on it.
const EARLY_CANCELS: usize = 16 << 10;

/// How many frames may arrive, in a connection's life, for streams that are already forgotten. They
/// do when a call is refused in mid-upload, so h2's usual 1,024 is soon spent.
const LATE_FRAMES: usize = 64 << 10;

pub(super) async fn serve(socket: TcpStream, tls: Option<Tls>, gate: Arc<Gate>) {
    let peer = socket.peer_addr().ok().map(tracing::field::display);
    if let Err(error) = relay::run(greet(socket, tls, gate)).await {
        tracing::debug!(peer, error, "connection failed");
    }
}

async fn greet(socket: TcpStream, tls: Option<Tls>, gate: Arc<Gate>) -> Result<(), Box<dyn Error>> {
    // Nagle's algorithm would hold some small responses back for 40 ms.
    socket.set_nodelay(true)?;
    let patience = HANDSHAKE_TIMEOUT.min(gate.resources.limits.idle_timeout);
    if let Some(Tls(acceptor)) = tls {
        // Boxed, so that plain connections do not carry the room for TLS.
        let socket = timeout(patience, Box::pin(acceptor.accept(socket))).await??;
        Ok(Box::pin(converse(socket, gate)).await?)
    } else {
        timeout(patience, socket.peek(&mut [0])).await??;
        Ok(converse(socket, gate).await?)
    }
}

async fn converse<S>(socket: S, gate: Arc<Gate>) -> hyper::Result<()>
where
    S: AsyncRead + AsyncWrite + Unpin,
{
    let idle_timeout = gate.resources.limits.idle_timeout;
    let (mut streams, arrivals) = Streams::new(idle_timeout);
    // Every call polls this, so each connection has one of its own.
    let stopped = gate.resources.stopped.child_token();
    let calls = service_fn(|request| {
        Arc::clone(&gate)
            .handle(request, stopped.clone())
            .map(Ok::<_, Infallible>)
            .boxed()
    });
    let mut connection = pin!(
        http2::Builder::new(arrivals)
            .timer(TokioTimer::new())
            .auto_date_header(false)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .initial_stream_window_size(STREAM_WINDOW)
            .max_send_buf_size(SEND_BUFFER)
            // Past a cap, a client's calls would wait in silence. The budget refuses them instead.
            .max_concurrent_streams(None)
            .max_pending_accept_reset_streams(EARLY_CANCELS)
            .max_local_error_reset_streams(LATE_FRAMES)
            .keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE)
            .serve_connection(TokioIo::new(socket), calls)
    );

    // A connection made during the shutdown's grace stays, to be told NOT_SERVING.
    let is_late = gate.draining.is_cancelled();
    let leaving = if is_late { &stopped } else { &gate.draining }.child_token();
    tokio::select! {
        biased;
        result = &mut connection => return result,
        () = leaving.cancelled() => {}
        () = streams.run_until_unused(idle_timeout) => {}
    }
    connection.as_mut().graceful_shutdown();
    tokio::select! {
        biased;
        result = connection => result,
        () = streams.run_until_unused(CLOSE_TIMEOUT) => Ok(()),
    }
}
