//! Counting the bytes of a call as they move, so that a slow call can be told from a stuck one.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use http_body::Frame;
use tonic::Status;
use tonic::body::Body;

/// A long request goes to h2 in pieces of this size. It asks for each as the server makes room.
const PIECE_BYTES: usize = 64 << 10;

/// Clones share the counts.
#[derive(Clone, Default)]
pub(super) struct Meter(Arc<Counts>);

#[derive(Default)]
struct Counts {
    sent: AtomicU64,
    received: AtomicU64,
}

impl Meter {
    pub(super) fn received(&self) -> u64 {
        self.0.received.load(Relaxed)
    }

    /// The bytes in both directions. A short request is left out, because h2 takes it at once.
    pub(super) fn moved(&self) -> u64 {
        self.0.sent.load(Relaxed) + self.received()
    }

    pub(super) fn request(&self, body: Body) -> Body {
        let (meter, rest) = (self.clone(), Bytes::new());
        Body::new(Upload { body, meter, rest })
    }

    pub(super) fn response(&self, body: Body) -> Body {
        let meter = self.clone();
        Body::new(Download { body, meter })
    }
}

type NextFrame = Poll<Option<Result<Frame<Bytes>, Status>>>;

struct Upload {
    body: Body,
    meter: Meter,
    /// What is left of a long frame.
    rest: Bytes,
}

impl http_body::Body for Upload {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> NextFrame {
        if self.rest.is_empty() {
            let frame = ready!(Pin::new(&mut self.body).poll_frame(cx));
            let data = frame.as_ref().and_then(|it| it.as_ref().ok()?.data_ref());
            match data.filter(|it| it.len() > PIECE_BYTES) {
                Some(long) => self.rest = long.clone(),
                None => return Poll::Ready(frame),
            }
        }
        let length = self.rest.len().min(PIECE_BYTES);
        self.meter.0.sent.fetch_add(length as u64, Relaxed);
        Poll::Ready(Some(Ok(Frame::data(self.rest.split_to(length)))))
    }

    fn is_end_stream(&self) -> bool {
        self.rest.is_empty() && self.body.is_end_stream()
    }
}

struct Download {
    body: Body,
    meter: Meter,
}

impl http_body::Body for Download {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> NextFrame {
        let frame = ready!(Pin::new(&mut self.body).poll_frame(cx));
        if let Some(data) = frame.as_ref().and_then(|it| it.as_ref().ok()?.data_ref()) {
            self.meter.0.received.fetch_add(data.len() as u64, Relaxed);
        }
        Poll::Ready(frame)
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
