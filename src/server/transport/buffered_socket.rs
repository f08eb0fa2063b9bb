//! A socket on which a write never has to wait, and from which h2 cannot read too much at once.
//!
//! When h2 cannot write, it queues frames outside the memory budget, and it stops reading as soon
//! as it has a ping to acknowledge. Here, what the socket will not take is kept in one buffer that
//! is charged to the connection. So reading goes on for as long as the budget has room for it.
//!
//! h2 also reads all that a socket has before any call can run, so the connection gives it a limit.

use std::collections::VecDeque;
use std::io::{self, IoSlice};
use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};

use bytes::Buf;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf};

use super::reads::Reads;
use super::send_credits::SendCredits;

pub(super) struct BufferedSocket<S> {
    socket: S,
    send_credits: Arc<SendCredits>,
    reads: Arc<Reads>,
    unsent: VecDeque<u8>,
    /// Whether `unsent` or the TLS layer's own buffer holds anything.
    has_backlog: bool,
    has_shut_down: bool,
}

impl<S: AsyncWrite + Unpin> BufferedSocket<S> {
    pub(super) fn new(socket: S, send_credits: Arc<SendCredits>, reads: Arc<Reads>) -> Self {
        Self {
            socket,
            send_credits,
            reads,
            unsent: VecDeque::new(),
            has_backlog: false,
            has_shut_down: false,
        }
    }

    /// Keeps bytes that the socket would not take, and returns how many there are.
    fn keep(&mut self, slices: &[IoSlice<'_>]) -> usize {
        let before = self.unsent.len();
        for slice in slices {
            self.unsent.extend(slice.iter());
        }
        self.send_credits.set_buffer_bytes(self.unsent.capacity());
        self.unsent.len() - before
    }

    /// Ready once the socket has taken all that was written.
    fn poll_drain(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        let before = self.unsent.len();
        let poll = self.poll_write_unsent(cx);
        let had_backlog = mem::replace(&mut self.has_backlog, poll.is_pending());
        if had_backlog != self.has_backlog || self.unsent.len() < before {
            self.send_credits.backlog_moved(self.has_backlog);
        }
        if before > 0 && self.unsent.is_empty() {
            self.unsent = VecDeque::new();
            self.send_credits.set_buffer_bytes(0);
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

impl<S: AsyncRead + Unpin> AsyncRead for BufferedSocket<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let limit = self.reads.limit.load(Relaxed);
        if limit == 0 {
            return Poll::Pending;
        }
        let mut limited = (&mut self.socket).take(limit as u64);
        let poll = Pin::new(&mut limited).poll_read(cx, buffer);
        let left = limited.limit() as usize;
        self.reads.limit.store(left, Relaxed);
        poll
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncWrite for BufferedSocket<S> {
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
