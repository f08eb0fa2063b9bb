//! What a connection reads in one turn.

use std::sync::atomic::{AtomicBool, AtomicUsize};

/// It is shared by a connection, its socket and its streams.
#[derive(Default)]
pub(super) struct Reads {
    /// How many more bytes may be read. At 0 a read waits, and the connection must wake itself.
    pub(super) limit: AtomicUsize,
    /// Whether reading has stopped until the client has read its answers.
    pub(super) is_paused: AtomicBool,
    /// How many frames its streams have taken from h2, beyond one at a time.
    pub(super) extra_frames: AtomicUsize,
}
