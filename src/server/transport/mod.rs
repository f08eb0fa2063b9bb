//! HTTP/2 over TCP or TLS. It turns sockets into [`Request`]s, with one task for each connection.
//!
//! The server uses h2 directly, because neither tonic's server nor hyper lets a stream read input
//! without also inviting more, and that is what counting unread input takes.

mod accept;
mod buffered_socket;
mod calls;
mod connection;
mod idle;
mod listener;
mod reads;
mod recv_buffer;
mod request;
mod send_buffer;
mod send_credits;
mod stream;
mod tls;

pub(super) use accept::{HANDSHAKE_TIMEOUT, Socket, Transport};
pub(super) use listener::Listener;
pub(super) use request::{Handler, Reply, Request, Routes};
pub(super) use stream::Stream;
#[cfg(feature = "cli")]
pub(crate) use tls::expiry_of;
pub use tls::{Tls, TlsError};
