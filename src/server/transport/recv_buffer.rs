//! A stream's input that has arrived and has not been read.
//!
//! h2 spends a few hundred bytes on every frame that it holds, however small the frame is. So
//! frames are moved here at once, into one compact buffer that is charged to the call. The client
//! gets its flow-control window back only as that buffer is read.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, ready};

use h2::RecvStream;
use tonic::Status;

use super::reads::Reads;
use crate::server::limits::Call;
use crate::server::status;

/// Window is returned in steps of this size, because each return locks the whole connection.
const WINDOW_STEP: usize = 4 << 10;

pub(super) struct RecvBuffer {
    frames: RecvStream,
    reads: Arc<Reads>,
    unread: VecDeque<u8>,
    /// How much has been read since window was last returned.
    window_owed: usize,
    /// Whether the client has closed its side.
    has_ended: bool,
    /// Why input is being thrown away, if it is.
    failure: Option<Status>,
}

impl RecvBuffer {
    pub(super) fn new(frames: RecvStream, reads: Arc<Reads>) -> Self {
        Self {
            frames,
            reads,
            unread: VecDeque::new(),
            window_owed: 0,
            has_ended: false,
            failure: None,
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Takes every frame that h2 holds. It fails if the client has cancelled the call.
    pub(super) fn fill(&mut self, cx: &mut Context<'_>, call: &Call) -> Result<(), h2::Error> {
        let mut count = 0;
        while !self.has_ended
            && let Poll::Ready(frame) = self.frames.poll_data(cx)
        {
            match frame.transpose()? {
                Some(data) => {
                    self.count_frame(&mut count);
                    self.store(&data, call);
                }
                None => self.has_ended = true,
            }
        }
        Ok(())
    }

    /// Counts each frame after the first. h2's table grew to hold them, and the connection is
    /// charged for that.
    fn count_frame(&self, count: &mut usize) {
        *count += 1;
        if *count > 1 {
            self.reads.extra_frames.fetch_add(1, Relaxed);
        }
    }

    fn store(&mut self, data: &[u8], call: &Call) {
        if self.failure.is_some() {
            return;
        }
        let capacity = (self.unread.len() + data.len()).next_power_of_two();
        if let Err(over) = call.reserve_input(capacity) {
            self.unread = VecDeque::new();
            self.failure = Some(status::unread_input(over));
            return call.discard_input(over);
        }
        self.unread.reserve_exact(capacity - self.unread.len());
        self.unread.extend(data);
    }

    /// Appends up to `most` bytes to `buffer`, and returns how many, or 0 at the end of the input.
    ///
    /// It needs no waker, because the same task calls [`Self::fill`] first.
    pub(super) fn poll_read(
        &mut self,
        buffer: &mut Vec<u8>,
        most: usize,
    ) -> Poll<Result<usize, Status>> {
        if let Some(failure) = &self.failure {
            return Poll::Ready(Err(failure.clone()));
        }
        if self.unread.is_empty() && !self.has_ended {
            return Poll::Pending;
        }
        let front = self.unread.as_slices().0;
        let count = front.len().min(most);
        buffer.extend_from_slice(&front[..count]);
        self.unread.drain(..count);
        self.window_owed += count;
        if self.window_owed >= WINDOW_STEP {
            // This fails only on a stream that is closed, and so needs no window.
            self.frames
                .flow_control()
                .release_capacity(self.window_owed)
                .ok();
            self.window_owed = 0;
        }
        Poll::Ready(Ok(count))
    }

    /// Throws input away until the client closes its side. It fails if the client cancels, or
    /// sends more than `allowance` bytes.
    pub(super) fn poll_discard(
        &mut self,
        cx: &mut Context<'_>,
        allowance: &mut usize,
    ) -> Poll<Result<(), ()>> {
        self.unread = VecDeque::new();
        let mut count = 0;
        while let Some(data) = ready!(self.frames.poll_data(cx)) {
            self.count_frame(&mut count);
            *allowance = allowance.checked_sub(data.map_err(drop)?.len()).ok_or(())?;
        }
        Poll::Ready(Ok(()))
    }
}
