//! The bytes that the server has really allocated, beside those that it has charged.
//!
//! The clients share the server's allocator. So whatever they do is wrapped in [`Meter::exempt`],
//! and the rest is the server's.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use coinrow::server::simulated::Simulated;
use parking_lot::Mutex;
use peak_alloc::PeakAlloc;
use tokio::io::{AsyncRead, AsyncWrite, DuplexStream, ReadBuf};

use crate::scenario::Scenario;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// What the server may hold uncharged: its metrics, the runtime's queues, and what one thread
/// takes while it works, such as gzip's tables.
const UNCHARGED_BYTES: usize = 1 << 20;

/// What h2 may take, beyond a connection's charge, to answer frames for calls that it has forgotten.
const LATE_FRAME_BYTES: usize = 768 << 10;

pub struct Meter {
    server: Arc<Simulated>,
    readings: Mutex<Readings>,
}

#[derive(Default)]
struct Readings {
    /// The part of the heap that is not the server's. Wrapping arithmetic lets it dip below 0.
    exempt: usize,
    most_allocated: usize,
    most_charged: usize,
}

impl Meter {
    /// Counts from now.
    pub fn start(server: Arc<Simulated>) -> Arc<Self> {
        HEAP.reset_peak_usage();
        let readings = Mutex::new(Readings {
            exempt: HEAP.current_usage(),
            ..Readings::default()
        });
        Arc::new(Self { server, readings })
    }

    /// Does something whose allocations are not the server's.
    pub fn exempt<T>(&self, work: impl FnOnce() -> T) -> T {
        self.note_peaks();
        let before = HEAP.current_usage();
        let output = work();
        let mut readings = self.readings.lock();
        let change = HEAP.current_usage().wrapping_sub(before);
        readings.exempt = readings.exempt.wrapping_add(change);
        HEAP.reset_peak_usage();
        output
    }

    fn note_peaks(&self) {
        let mut readings = self.readings.lock();
        let allocated = HEAP.peak_usage().saturating_sub(readings.exempt);
        readings.most_allocated = readings.most_allocated.max(allocated);
        readings.most_charged = readings.most_charged.max(self.server.charged_bytes());
    }

    /// Checks the server at a moment when none of its tasks is running.
    pub fn check(&self, scenario: &Scenario) {
        self.note_peaks();
        let Readings {
            exempt,
            most_allocated,
            most_charged,
        } = *self.readings.lock();
        let allocated = HEAP.current_usage().saturating_sub(exempt);
        let charged = self.server.charged_bytes();
        assert!(
            most_allocated <= scenario.budget * 3 / 2 + (32 << 20),
            "the server's peak was {most_allocated} bytes"
        );
        // Most scenarios are too small to reach that bound, so the estimates are checked as well.
        let crowded = scenario.clients.iter().filter(|it| it.call_count() > 100);
        let crowded: usize = crowded.map(|client| client.copies as usize).sum();
        let uncharged = UNCHARGED_BYTES + crowded * LATE_FRAME_BYTES;
        assert!(
            allocated <= 2 * charged + uncharged,
            "the server holds {allocated} bytes, and has charged {charged}"
        );
        assert!(
            most_allocated <= 2 * most_charged + uncharged,
            "the server's peak was {most_allocated} bytes, and its peak charge {most_charged}"
        );
    }
}

/// The server's end of a link. Its buffers stand for the kernel's, so they are exempt.
pub struct ServerEnd {
    pipe: Option<DuplexStream>,
    meter: Arc<Meter>,
}

impl ServerEnd {
    pub fn new(pipe: DuplexStream, meter: Arc<Meter>) -> Self {
        Self {
            pipe: Some(pipe),
            meter,
        }
    }

    fn with<T>(&mut self, work: impl FnOnce(Pin<&mut DuplexStream>) -> T) -> T {
        let pipe = Pin::new(self.pipe.as_mut().unwrap());
        self.meter.exempt(|| work(pipe))
    }
}

impl AsyncRead for ServerEnd {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.with(|pipe| pipe.poll_read(cx, buffer))
    }
}

impl AsyncWrite for ServerEnd {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.with(|pipe| pipe.poll_write(cx, bytes))
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.with(|pipe| pipe.poll_flush(cx))
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.with(|pipe| pipe.poll_shutdown(cx))
    }
}

impl Drop for ServerEnd {
    fn drop(&mut self) {
        self.meter.exempt(|| drop(self.pipe.take()));
    }
}
