//! A call's request messages, read within the size limit, the memory budget and the timeouts.
//!
//! tonic makes room for a message as soon as its header announces a size, so each header is read
//! here first.

use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use futures_util::stream;
use http_body::Frame;
use http_body_util::StreamBody;
use tokio::time::Instant;
use tonic::Status;
use tonic::body::Body;

use super::gzip::{self, HEADER_BYTES};
use crate::server::limits::Call;
use crate::server::status;
use crate::server::timer::Timer;
use crate::server::transport::Stream;

/// How long a message may pause part-way. Until it ends, it holds the memory that it announced.
const STALL_TIMEOUT: Duration = Duration::from_secs(10);

/// The most of a message that is passed to tonic at once.
const PIECE_BYTES: usize = 32 << 10;

/// The request body for tonic to read, in which no message is compressed.
pub(super) fn body(stream: Stream, call: Arc<Call>, is_gzip: bool) -> Body {
    // The box keeps each step's future from holding copies of the reader.
    let reader = Box::new(Reader {
        stream,
        call,
        is_gzip,
        bytes_left: 0,
        has_read: false,
        timer: Timer::default(),
    });
    let next = async |mut reader: Box<Reader>| {
        let piece = reader.next_piece().await?;
        Ok::<_, Status>(piece.map(|piece| (Frame::data(Bytes::from(piece)), reader)))
    };
    Body::new(StreamBody::new(stream::try_unfold(reader, next)))
}

struct Reader {
    stream: Stream,
    call: Arc<Call>,
    is_gzip: bool,
    /// How much of the current message is still to be read.
    bytes_left: usize,
    has_read: bool,
    timer: Timer,
}

impl Reader {
    /// The next part of the current message, or else the start of the next message.
    async fn next_piece(&mut self) -> Result<Option<Vec<u8>>, Status> {
        let mut piece = Vec::new();
        if self.bytes_left == 0 {
            let Some(is_compressed) = self.read_header(&mut piece).await? else {
                return Ok(None);
            };
            self.has_read = true;
            if is_compressed {
                piece.reserve_exact(self.bytes_left);
                while self.bytes_left > 0 {
                    self.read_payload(&mut piece).await?;
                }
                return Box::pin(gzip::inflate(piece, &self.call)).await.map(Some);
            }
        }
        if self.bytes_left > 0 {
            self.read_payload(&mut piece).await?;
        }
        Ok(Some(piece))
    }

    /// Reads a message's header and makes room for the message. Returns whether it is compressed,
    /// or `None` if the client has closed its side instead.
    async fn read_header(&mut self, header: &mut Vec<u8>) -> Result<Option<bool>, Status> {
        let (flag, size) = loop {
            if let [flag, a, b, c, d] = header[..] {
                break (flag, u32::from_be_bytes([a, b, c, d]) as usize);
            }
            match self.read_start(header).await? {
                0 if header.is_empty() => return Ok(None),
                0 => return Err(cut_short()),
                _ => {}
            }
        };
        let limits = self.call.limits();
        // If rejected moves keep arriving, the timer is never polled, so check the deadline here.
        if self.has_read && self.call.idle_deadline() <= Instant::now() {
            return Err(status::idle(limits.idle_timeout));
        }
        if size > limits.max_message_bytes() {
            return Err(status::oversize(size, limits.max_message_bytes()));
        }
        if flag > u8::from(self.is_gzip) {
            return Err(status::malformed(
                "message: its compression flag does not suit grpc-encoding",
            ));
        }
        self.call.reserve_message(size)?;
        self.bytes_left = size;
        Ok(Some(flag == 1))
    }

    async fn read_payload(&mut self, piece: &mut Vec<u8>) -> Result<(), Status> {
        let most = self.bytes_left.min(PIECE_BYTES);
        let count = self.read_more(piece, most).await?;
        self.bytes_left -= count;
        if count == 0 { Err(cut_short()) } else { Ok(()) }
    }

    /// Waits for the start of a message until the call's idle deadline.
    async fn read_start(&mut self, header: &mut Vec<u8>) -> Result<usize, Status> {
        let most = HEADER_BYTES - header.len();
        poll_fn(|cx| {
            if let Poll::Ready(result) = self.stream.poll_read(header, most) {
                return Poll::Ready(result);
            }
            ready!(self.timer.poll_until(cx, self.call.idle_deadline()));
            Poll::Ready(Err(status::idle(self.call.limits().idle_timeout)))
        })
        .await
    }

    /// Waits for more of a message. Each pause has a time limit, but the whole message has none.
    async fn read_more(&mut self, piece: &mut Vec<u8>, most: usize) -> Result<usize, Status> {
        let mut waiting_since = None;
        poll_fn(|cx| {
            if let Poll::Ready(result) = self.stream.poll_read(piece, most) {
                if let Some(start) = waiting_since {
                    self.call.extend_idle_deadline(start);
                }
                return Poll::Ready(result);
            }
            let start = *waiting_since.get_or_insert_with(Instant::now);
            // The client may be waiting for a window update that is queued behind other replies.
            let quiet_since = self
                .stream
                .last_congested()
                .map_or(start, |at| at.max(start));
            let idle_timeout = self.call.limits().idle_timeout;
            let deadline = (quiet_since + STALL_TIMEOUT).min(start + idle_timeout);
            ready!(self.timer.poll_until(cx, deadline));
            Poll::Ready(Err(status::upload_stalled(STALL_TIMEOUT.min(idle_timeout))))
        })
        .await
    }
}

fn cut_short() -> Status {
    status::malformed("message: the request ended in the middle of it")
}
