//! A server in the test's own process, for tests that need a paused clock.

use std::future::pending;
use std::sync::Arc;

use coinrow::server::Settings;
use coinrow::server::simulated::Simulated;
use futures_util::{StreamExt, stream};
use tokio::io::{DuplexStream, duplex};

/// Starts a server, and returns it with sockets that are connected to it.
pub fn start<const N: usize>(settings: Settings) -> (Arc<Simulated>, [DuplexStream; N]) {
    let server = Arc::new(Simulated::new(settings, 2, 1).unwrap());
    let mut accepted = Vec::new();
    let sockets = [(); N].map(|()| {
        let (ours, theirs) = duplex(64 << 10);
        accepted.push((theirs, ([127, 0, 0, 1], 1).into()));
        ours
    });
    let accepted = stream::iter(accepted).chain(stream::pending());
    let serving = Arc::clone(&server);
    tokio::spawn(async move { serving.serve(accepted, pending()).await });
    (server, sockets)
}
