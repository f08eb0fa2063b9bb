//! The network between a client and the server.

use std::io;
use std::time::Duration;

use futures_util::future::try_join;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream, split};
use tokio::time::{Instant, sleep, sleep_until};

use crate::scenario::{LinkPlan, Outage};

/// The longest that a slow link takes to deliver what is in its buffers and the server's.
pub const MAX_LAG: Duration = Duration::from_secs(3);

/// The most output that the server keeps for a client that is reading.
const UNSENT_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub struct Link {
    /// The size of each of the three buffers in either direction.
    pub buffer: usize,
    /// How long each byte of the replies takes.
    pub time_per_byte: Duration,
    outage: Option<Outage>,
}

impl Link {
    /// A link for about `traffic` bytes. If it is slow, they take at most about `duration`.
    pub fn new(plan: LinkPlan, traffic: usize, duration: Duration) -> Self {
        // Tiny buffers are only for little traffic, to keep the run short.
        let buffer = plan.buffer.max(traffic / 1000);
        let slowest = MAX_LAG / (3 * buffer + UNSENT_BYTES) as u32;
        let time_per_byte = slowest.min(duration / traffic.max(1) as u32);
        Self {
            buffer,
            time_per_byte: time_per_byte * plan.is_slow.into(),
            outage: plan.outage,
        }
    }

    /// Carries bytes both ways. As with TCP, writing to a side that has closed resets the link, and
    /// whatever is still on its way is lost.
    pub async fn carry(self, client: DuplexStream, server: DuplexStream, epoch: Instant) {
        let ((from_client, to_client), (from_server, to_server)) = (split(client), split(server));
        let up = self.pump(from_client, to_server, async |_| {});
        let mut throttle = Throttle::default();
        let down = self.pump(from_server, to_client, async |count| {
            throttle.spend(self.time_per_byte * count as u32).await;
            if let Some(Outage::Frozen { at, lasts }) = self.outage
                && (at..at + lasts).contains(&epoch.elapsed())
            {
                sleep_until(epoch + at + lasts).await;
            }
        });
        let both = try_join(up, down);
        match self.outage {
            Some(Outage::Cut { at }) => drop(tokio::time::timeout_at(epoch + at, both).await),
            _ => drop(both.await),
        }
    }

    async fn pump(
        self,
        mut from: impl AsyncRead + Unpin,
        mut to: impl AsyncWrite + Unpin,
        mut delay: impl AsyncFnMut(usize),
    ) -> io::Result<()> {
        let mut buffer = vec![0; self.buffer.min(16 << 10)];
        loop {
            let count = from.read(&mut buffer).await?;
            if count == 0 {
                return to.shutdown().await;
            }
            delay(count).await;
            to.write_all(&buffer[..count]).await?;
        }
    }
}

/// Keeps something to a steady rate, although the clock has only whole milliseconds.
#[derive(Default)]
pub struct Throttle {
    owed: Duration,
}

impl Throttle {
    pub async fn spend(&mut self, time: Duration) {
        self.owed += time;
        if self.owed >= Duration::from_millis(20) {
            sleep(std::mem::take(&mut self.owed)).await;
        }
    }
}
