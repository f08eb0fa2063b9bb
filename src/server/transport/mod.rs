//! HTTP/2 over TCP or TLS. It turns sockets into [`Request`]s, with one task for each connection.
//!
//! The server uses h2 directly, so that it can count unread input. tonic's server and hyper return
//! flow-control window as soon as they hand over data, which lets the client send more.

mod accept;
mod buffered_socket;
mod calls;
mod certificates;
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
pub(super) use certificates::Certificate;
#[cfg(feature = "cli")]
pub(crate) use certificates::validities;
pub(super) use listener::Listener;
pub(super) use request::{Peer, Reply, Request, Routes};
pub(super) use stream::Stream;
pub use tls::{Tls, TlsError};
