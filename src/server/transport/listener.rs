//! Accepting connections.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use futures_util::{Stream, stream};
use socket2::{SockRef, TcpKeepalive};
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::sleep;

/// The listen backlog. With the usual 128, part of a burst of connections waits a second to retry.
const BACKLOG: u32 = 4096;

/// Avoids a busy loop, since `accept` fails at once while there are no free file descriptors.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(250);

/// The kernel probes a quiet peer, and drops the connection if its host is gone. HTTP/2 pings would
/// also drop a bot that is only thinking, or is paused in a debugger.
const KEEPALIVE: TcpKeepalive = TcpKeepalive::new()
    .with_time(Duration::from_secs(30))
    .with_interval(Duration::from_secs(10))
    .with_retries(3);

/// How long output may go unacknowledged. Keepalive probes are not sent while any is in flight.
#[cfg(any(target_os = "linux", target_os = "android"))]
const UNACKNOWLEDGED_TIMEOUT: Duration = Duration::from_mins(1);

/// How much unsent output the kernel may hold. By default it holds megabytes, and on a slow link
/// every short reply and window update would wait behind them.
#[cfg(any(target_os = "linux", target_os = "android"))]
const MAX_UNSENT_BYTES: u32 = 32 << 10;

/// A listening socket.
#[derive(Debug)]
pub(crate) struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    pub(crate) fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = if address.is_ipv4() {
            TcpSocket::new_v4()?
        } else {
            TcpSocket::new_v6()?
        };
        // On Windows this would let two servers share a port.
        socket.set_reuseaddr(cfg!(unix))?;
        socket.bind(address)?;
        Ok(Self {
            address: socket.local_addr()?,
            socket: socket.listen(BACKLOG)?,
        })
    }

    pub(crate) fn address(&self) -> SocketAddr {
        self.address
    }

    /// The endless stream of new connections, set up for gRPC. Dropping it closes the port.
    pub(crate) fn into_sockets(
        self,
        on_error: impl Fn() + Copy,
    ) -> impl Stream<Item = (TcpStream, SocketAddr)> {
        stream::unfold(self, move |listener| async move {
            let (socket, peer) = listener.accept(on_error).await;
            if let Err(error) = set_options(&socket) {
                tracing::debug!(%peer, %error, "cannot set a socket's options");
            }
            Some(((socket, peer), listener))
        })
    }

    /// Waits for a connection. It calls `on_error` whenever it cannot take one, which is usually
    /// because the process has run out of file descriptors.
    pub(crate) async fn accept(&self, on_error: impl Fn()) -> (TcpStream, SocketAddr) {
        loop {
            match self.socket.accept().await {
                Ok(accepted) => return accepted,
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    on_error();
                    sleep(PAUSE_AFTER_ERROR).await;
                }
            }
        }
    }
}

fn set_options(socket: &TcpStream) -> io::Result<()> {
    // Nagle's algorithm would hold some small responses back for 40 ms.
    socket.set_nodelay(true)?;
    let options = SockRef::from(socket);
    #[cfg(any(target_os = "linux", target_os = "android"))]
    {
        options.set_tcp_user_timeout(Some(UNACKNOWLEDGED_TIMEOUT))?;
        options.set_tcp_notsent_lowat(MAX_UNSENT_BYTES)?;
    }
    options.set_tcp_keepalive(&KEEPALIVE)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::pin::pin;

    use futures_util::StreamExt;

    use super::*;

    #[tokio::test]
    async fn a_vanished_host_is_noticed_in_a_minute_with_or_without_output_on_its_way() {
        let listener = Listener::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let _client = TcpStream::connect(listener.address()).await.unwrap();
        let (socket, _) = pin!(listener.into_sockets(|| {})).next().await.unwrap();
        let options = SockRef::from(&socket);
        assert!(options.keepalive().unwrap());
        assert_eq!(
            options.tcp_user_timeout().unwrap(),
            Some(Duration::from_mins(1))
        );
    }
}
