//! Leaving a request open for a moment after its call has ended.
//!
//! Dropping an open request resets its stream right behind the status. HTTP/2 allows that, but
//! HAProxy passes the reset on as a cancel, which gRPC's C core then reports instead.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use http_body::{Body, Frame};
use hyper::body::Incoming;
use tokio::runtime::Handle;
use tokio::time::timeout;

/// How long a client has to read the status and close its side.
const LINGER: Duration = Duration::from_secs(1);

/// A client that sends more than this meanwhile is reset at once, to stop a refused upload.
const MAX_DISCARDED_BYTES: usize = 32 << 10;

/// A request body that, when dropped, is first read to its end.
pub(super) struct Lingering(Option<Incoming>);

impl Lingering {
    pub(super) fn new(body: Incoming) -> Self {
        Self(Some(body))
    }

    /// Says that `bytes` more are coming that nobody will read. If that is too many to wait out,
    /// what has already been buffered is freed now.
    pub(super) fn expect_unread(&mut self, bytes: usize) {
        self.0.take_if(|_| bytes > MAX_DISCARDED_BYTES);
    }

    pub(super) fn poll_frame(
        &mut self,
        cx: &mut Context<'_>,
    ) -> Poll<Option<hyper::Result<Frame<Bytes>>>> {
        self.0
            .as_mut()
            .map_or(Poll::Ready(None), |body| Pin::new(body).poll_frame(cx))
    }
}

impl Drop for Lingering {
    fn drop(&mut self) {
        if let Some(body) = self.0.take().filter(|body| !body.is_end_stream())
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn(timeout(LINGER, discard(body)));
        }
    }
}

async fn discard(mut body: Incoming) {
    let mut discarded = 0;
    while discarded <= MAX_DISCARDED_BYTES
        && let Some(Ok(frame)) = poll_fn(|cx| Pin::new(&mut body).poll_frame(cx)).await
    {
        discarded += frame.data_ref().map_or(0, Bytes::len);
    }
}
