//! Limiting and counting what a connection reads each time that it is polled.

use std::sync::atomic::AtomicUsize;

/// Counters that are shared by a connection, its socket and its streams.
#[derive(Default)]
pub(super) struct Reads {
    /// How many more bytes may be read. At 0 a read waits, and the connection must wake itself.
    pub(super) limit: AtomicUsize,
    /// How many frames the streams have taken from h2, not counting the first of each batch.
    pub(super) extra_frames: AtomicUsize,
}
