//! A request body that keeps to the budget and the idle timeout.
//!
//! tonic makes room for a message as soon as its five-byte header announces a size, so the headers
//! are read here first.

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use bytes::Bytes;
use futures_util::FutureExt;
use http_body::{Body, Frame};
use tokio::time::{Instant, Sleep, sleep_until};
use tonic::Status;

use super::linger::Lingering;
use crate::service::Call;

/// A compression flag, then the message's size in four big-endian bytes.
const HEADER_BYTES: usize = 5;

/// The body of an admitted request.
pub(super) struct Inbound {
    body: Lingering,
    call: Arc<Call>,
    /// Set only once the call has to wait, which most unary calls never do.
    idle: Option<Pin<Box<Sleep>>>,
    part: Part,
    /// Held back until the messages before the refused one are passed on.
    refusal: Option<Status>,
}

/// Where in a message the next byte falls.
enum Part {
    Header { seen: usize, size: u32 },
    Payload { left: usize },
}

const NEXT_MESSAGE: Part = Part::Header { seen: 0, size: 0 };

impl Inbound {
    pub(super) fn new(body: Lingering, call: Arc<Call>) -> Self {
        Self {
            body,
            call,
            idle: None,
            part: NEXT_MESSAGE,
            refusal: None,
        }
    }

    /// Admits each message that `data` announces, and cuts it short at one that is refused.
    fn admit(&mut self, mut data: Bytes) -> Bytes {
        let mut at = 0;
        while at < data.len() {
            match &mut self.part {
                Part::Payload { left: 0 } => self.part = NEXT_MESSAGE,
                Part::Payload { left } => {
                    let here = (*left).min(data.len() - at);
                    (at, *left) = (at + here, *left - here);
                }
                Part::Header { seen, size } => {
                    // The flag is shifted out by the last byte.
                    (*seen, *size) = (*seen + 1, *size << 8 | u32::from(data[at]));
                    if *seen == HEADER_BYTES {
                        let left = *size as usize;
                        if let Err(refusal) = self.call.admit_message(left) {
                            self.refusal = Some(refusal);
                            self.body.expect_unread(left);
                            data.truncate(at);
                        }
                        self.part = Part::Payload { left };
                    }
                    at += 1;
                }
            }
        }
        data
    }

    /// Ready once the call has been idle for too long. The timer is moved on only when it fires.
    fn poll_idle(&mut self, cx: &mut Context<'_>) -> Poll<()> {
        let timer = self
            .idle
            .get_or_insert_with(|| Box::pin(sleep_until(self.call.idle_deadline())));
        loop {
            ready!(timer.poll_unpin(cx));
            let deadline = self.call.idle_deadline();
            if deadline <= timer.deadline() {
                return Poll::Ready(());
            }
            timer.as_mut().reset(deadline);
        }
    }
}

impl Body for Inbound {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        if let Some(refusal) = self.refusal.take() {
            return Poll::Ready(Some(Err(refusal)));
        }
        let Poll::Ready(frame) = self.body.poll_frame(cx) else {
            ready!(self.poll_idle(cx));
            return Poll::Ready(Some(Err(self.call.idle_status())));
        };
        Poll::Ready(frame.map(|frame| match frame {
            // A flood of rejected moves may never leave the timer a turn.
            Ok(_) if self.call.idle_deadline() <= Instant::now() => Err(self.call.idle_status()),
            Ok(frame) => Ok(frame.map_data(|data| self.admit(data))),
            Err(error) => Err(Status::from_error(error.into())),
        }))
    }
}
