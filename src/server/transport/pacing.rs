//! A socket that h2 cannot read too much from at once.
//!
//! Left alone, h2 reads all that a socket has before any stream can run, and holds it in memory that
//! nothing counts.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::task::{Context, Poll, ready};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

/// How much a connection reads before it lets other tasks run, its own streams among them.
const BYTES_PER_TURN: usize = 64 << 10;

/// Each frame counts as this much more, for the memory and the work that it takes however small.
const FRAME_WEIGHT: usize = 1 << 10;

/// How far a read may go past the end of the current frame. It bounds the frames in one read.
const READ_AHEAD: usize = 4 << 10;

/// While the budget is short, both limits are divided by this, so that h2's tables stop growing.
const THRIFT_DIVISOR: usize = 32;

/// A frame with a longer payload than this may not fit the buffers that h2 starts with.
const LARGE_FRAME_BYTES: usize = 2 << 10;

/// The length of the fixed text that a client sends before its first frame.
const MAGIC_BYTES: usize = 24;

/// A frame starts with its length in three bytes, and then six more.
const FRAME_HEADER_BYTES: usize = 9;

/// How much has been read. It is shared by a socket and its connection's task.
#[derive(Default)]
pub(super) struct Pace {
    frames: AtomicUsize,
    frames_this_turn: AtomicUsize,
    has_had_large_frame: AtomicBool,
    bytes_this_turn: AtomicUsize,
    is_thrifty: AtomicBool,
}

impl Pace {
    /// Whether the client has sent its whole preface, which ends with its first frame.
    pub(super) fn has_preface(&self) -> bool {
        self.frames.load(Relaxed) > 1
    }

    /// Lets the socket read again. The task calls this each time that it is polled.
    pub(super) fn start_turn(&self, is_thrifty: bool) {
        self.is_thrifty.store(is_thrifty, Relaxed);
        self.bytes_this_turn.store(0, Relaxed);
        self.frames_this_turn.store(0, Relaxed);
    }

    pub(super) fn frames_this_turn(&self) -> usize {
        self.frames_this_turn.load(Relaxed)
    }

    pub(super) fn has_had_large_frame(&self) -> bool {
        self.has_had_large_frame.load(Relaxed)
    }
}

pub(super) struct Paced<S> {
    socket: S,
    pace: Arc<Pace>,
    /// How much of the current frame's payload is still to come. The magic text counts as a frame.
    payload_left: usize,
    /// The part of the next frame's header that has been read.
    header: Vec<u8>,
}

impl<S: Unpin> Paced<S> {
    pub(super) fn new(socket: S, pace: Arc<Pace>) -> Self {
        Self {
            socket,
            pace,
            payload_left: MAGIC_BYTES,
            header: Vec::new(),
        }
    }

    /// Follows the frame boundaries through bytes that have just been read.
    fn count_frames(&mut self, mut bytes: &[u8]) {
        let size = bytes.len();
        let mut frames = 0;
        while !bytes.is_empty() {
            if self.payload_left > 0 {
                let count = self.payload_left.min(bytes.len());
                self.payload_left -= count;
                bytes = &bytes[count..];
            } else {
                let count = (FRAME_HEADER_BYTES - self.header.len()).min(bytes.len());
                self.header.extend(&bytes[..count]);
                bytes = &bytes[count..];
            }
            if let [high, middle, low, _, _, _, _, _, _] = self.header[..] {
                self.payload_left = u32::from_be_bytes([0, high, middle, low]) as usize;
                self.header.clear();
                if self.payload_left > LARGE_FRAME_BYTES {
                    self.pace.has_had_large_frame.store(true, Relaxed);
                }
            }
            if self.payload_left == 0 && self.header.is_empty() {
                frames += 1;
            }
        }
        self.pace.frames.fetch_add(frames, Relaxed);
        self.pace.frames_this_turn.fetch_add(frames, Relaxed);
        self.pace
            .bytes_this_turn
            .fetch_add(size + frames * FRAME_WEIGHT, Relaxed);
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Paced<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let divisor = if self.pace.is_thrifty.load(Relaxed) {
            THRIFT_DIVISOR
        } else {
            1
        };
        if self.pace.bytes_this_turn.load(Relaxed) >= BYTES_PER_TURN / divisor {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        let most = buffer
            .remaining()
            .min(self.payload_left + READ_AHEAD / divisor);
        let mut part = ReadBuf::new(buffer.initialize_unfilled_to(most));
        ready!(Pin::new(&mut self.socket).poll_read(cx, &mut part))?;
        self.count_frames(part.filled());
        let count = part.filled().len();
        buffer.advance(count);
        Poll::Ready(Ok(()))
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Paced<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.socket).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(cx)
    }
}
