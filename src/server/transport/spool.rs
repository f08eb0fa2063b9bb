//! A socket on which a write never has to wait.
//!
//! When h2 cannot write, it queues frames that nothing counts, and it stops reading as soon as it
//! owes the answer to a ping. Here, what the socket will not take is kept in one buffer that is
//! charged to the connection. So reading goes on however slowly the output moves.

use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Buf;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::uplink::{CREDIT_BYTES, Uplink};
use crate::server::limits::Reservation;

/// This much output may wait even if the budget has no room for it, unless it is overdrawn. It is
/// more than the streams' credit allows, so only a client that piles up unread statuses can pass it.
const ALLOWED_BYTES: usize = 3 * CREDIT_BYTES;

pub(super) struct Spool<S> {
    socket: S,
    uplink: Arc<Uplink>,
    unsent: VecDeque<u8>,
    /// Whether `unsent`, or a buffer of TLS's beneath it, holds anything.
    has_backlog: bool,
    memory: Reservation,
    /// Whether reading waits until the backlog has been written, so that it grows no further.
    is_full: bool,
    has_shut_down: bool,
}

impl<S: AsyncWrite + Unpin> Spool<S> {
    pub(super) fn new(socket: S, uplink: Arc<Uplink>, memory: Reservation) -> Self {
        Self {
            socket,
            uplink,
            unsent: VecDeque::new(),
            has_backlog: false,
            memory,
            is_full: false,
            has_shut_down: false,
        }
    }

    /// Keeps bytes that the socket would not take, and returns how many there are.
    fn keep(&mut self, slices: &[IoSlice<'_>]) -> usize {
        let before = self.unsent.len();
        for slice in slices {
            self.unsent.extend(slice.iter());
        }
        let size = self.unsent.capacity();
        if self.memory.grow_to(size).is_err() {
            self.memory.force_to(size);
            self.is_full |= self.unsent.len() > ALLOWED_BYTES || self.memory.is_overdrawn();
        }
        self.unsent.len() - before
    }

    /// Ready once the socket has taken all that was written.
    fn poll_drain(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let before = self.unsent.len();
        let poll = self.poll_write_unsent(cx);
        let had_backlog = mem::replace(&mut self.has_backlog, poll.is_pending());
        if had_backlog != self.has_backlog || self.unsent.len() < before {
            self.uplink.backlog_moved(self.has_backlog);
        }
        if before > 0 && self.unsent.is_empty() {
            self.unsent = VecDeque::new();
            self.memory.release();
            if mem::take(&mut self.is_full) {
                // A read has been put off, and nothing else would bring it back.
                cx.waker().wake_by_ref();
            }
        }
        poll
    }

    fn poll_write_unsent(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        while !self.unsent.is_empty() {
            match ready!(Pin::new(&mut self.socket).poll_write(cx, self.unsent.chunk()))? {
                0 => return Poll::Ready(Err(io::ErrorKind::WriteZero.into())),
                count => self.unsent.advance(count),
            }
        }
        Pin::new(&mut self.socket).poll_flush(cx)
    }
}

impl<S: AsyncRead + Unpin> AsyncRead for Spool<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.is_full {
            return Poll::Pending;
        }
        Pin::new(&mut self.socket).poll_read(cx, buffer)
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for Spool<S> {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(cx, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        if self.unsent.is_empty()
            && let Poll::Ready(written) = Pin::new(&mut self.socket).poll_write_vectored(cx, slices)
        {
            return Poll::Ready(written);
        }
        Poll::Ready(Ok(self.keep(slices)))
    }

    fn is_write_vectored(&self) -> bool {
        self.socket.is_write_vectored()
    }

    /// h2 flushes whenever it is polled, and the socket wakes it when it can take more.
    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        match self.poll_drain(cx) {
            Poll::Pending => Poll::Ready(Ok(())),
            done => done,
        }
    }

    /// Closes our side, and waits for the client to close its own.
    ///
    /// A socket that is closed sooner answers the client's next frame with a reset, which throws
    /// away the output that is still on its way.
    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        if !self.has_shut_down {
            ready!(self.poll_drain(cx))?;
            ready!(Pin::new(&mut self.socket).poll_shutdown(cx))?;
            self.has_shut_down = true;
        }
        poll_until_closed(&mut self.socket, cx).map(Ok)
    }
}

/// Throws input away until the other side has closed the socket.
pub(super) fn poll_until_closed(
    socket: &mut (impl AsyncRead + Unpin),
    cx: &mut Context<'_>,
) -> Poll<()> {
    let mut scrap = [0; 4 << 10];
    loop {
        let mut buffer = ReadBuf::new(&mut scrap);
        let read = ready!(Pin::new(&mut *socket).poll_read(cx, &mut buffer));
        if read.is_err() || buffer.filled().is_empty() {
            return Poll::Ready(());
        }
    }
}
