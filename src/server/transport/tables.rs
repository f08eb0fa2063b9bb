//! Charging a connection for h2's tables.
//!
//! h2 keeps streams and frames in tables that double as they fill, and that never shrink. So a
//! connection is charged for the most that it has had at one time, until it closes.

/// How many streams that we have reset h2 remembers, so as to ignore the frames still on their way.
pub(super) const REMEMBERED_RESETS: usize = 16;

/// A stream's own entry, and those of its headers, message and status on their way out.
const STREAM_BYTES: usize = 1536;

/// What a frame takes until it has been dealt with. A late one costs most, because h2 makes up a
/// stream in order to reset it.
const FRAME_BYTES: usize = 640;

/// What h2's buffers for reading and for headers grow by once frames are large.
const LARGE_FRAME_BUFFER_BYTES: usize = 32 << 10;

/// How much of all this is part of every connection's charge.
const INCLUDED_BYTES: usize = 8 << 10;

/// Past this size, tables are worth closing an unused connection for.
const OVERSIZED_BYTES: usize = 1 << 20;

/// The most that a connection has had at one time.
#[derive(Default)]
pub(super) struct Tables {
    streams: usize,
    frames: usize,
    has_had_large_frame: bool,
}

impl Tables {
    /// Notes how many streams are open, and what one turn has read.
    pub(super) fn note(&mut self, streams: usize, frames: usize, has_had_large_frame: bool) {
        self.streams = self.streams.max(streams);
        self.frames = self.frames.max(frames);
        self.has_had_large_frame = has_had_large_frame;
    }

    /// What they take beyond the charge that every connection has.
    pub(super) fn extra_bytes(&self) -> usize {
        self.bytes().saturating_sub(INCLUDED_BYTES)
    }

    pub(super) fn are_oversized(&self) -> bool {
        self.bytes() > OVERSIZED_BYTES
    }

    fn bytes(&self) -> usize {
        self.streams.next_power_of_two() * STREAM_BYTES
            + self.frames.next_power_of_two() * FRAME_BYTES
            + usize::from(self.has_had_large_frame) * LARGE_FRAME_BUFFER_BYTES
    }
}
