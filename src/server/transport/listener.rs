//! Accepting connections.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio::time::sleep;

use super::StartError;

/// The usual 128 makes a burst of connections wait a second for their retry.
const BACKLOG: u32 = 4096;

/// Out of file descriptors, `accept` fails at once and for as long as that lasts.
const PAUSE_AFTER_ERROR: Duration = Duration::from_millis(250);

/// A listening socket.
#[derive(Debug)]
pub(super) struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    pub(super) fn bind(address: SocketAddr) -> Result<Self, StartError> {
        let open = || -> io::Result<Self> {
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
        };
        open().map_err(|error| StartError::Listen(address, error))
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.address
    }

    /// Gives each connection a task in `tasks`. Never returns.
    pub(super) async fn serve<F>(&self, tasks: &mut JoinSet<()>, handle: impl Fn(TcpStream) -> F)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        loop {
            tokio::select! {
                Some(_) = tasks.join_next() => {}
                accepted = self.socket.accept() => match accepted {
                    Ok((socket, _)) => drop(tasks.spawn(handle(socket))),
                    Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        sleep(PAUSE_AFTER_ERROR).await;
                    }
                },
            }
        }
    }
}
