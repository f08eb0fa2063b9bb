//! The server's log. A thread writes it, so a blocked standard error cannot stall the server.

use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{mem, panic, thread};

use anstream::{AutoStream, ColorChoice};
use clap::ValueEnum;
use parking_lot::{Condvar, Mutex};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::server::DROPPED_LOG_LINES;

/// How much may wait to be written. Lines that do not fit are dropped and counted.
const MAX_QUEUED_BYTES: usize = 2 << 20;

/// [`flush`] gives up if no line is taken for this long.
const STALL_TIMEOUT: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

struct LogQueue {
    lines: Vec<u8>,
    max_bytes: usize,
    /// How much the thread has taken from `lines` and not yet written.
    unwritten: usize,
}

static QUEUE: Mutex<LogQueue> = Mutex::new(LogQueue {
    lines: Vec::new(),
    max_bytes: MAX_QUEUED_BYTES,
    unwritten: 0,
});
static CHANGED: Condvar = Condvar::new();

/// Sends this crate's logs, and the messages of panics, to standard error by way of a thread.
pub(super) fn start(format: LogFormat, level: LevelFilter) -> io::Result<()> {
    let has_colour = AutoStream::choice(&io::stderr()) != ColorChoice::Never;
    let logs = tracing_subscriber::fmt::layer()
        .with_writer(|| Enqueue)
        .with_target(false);
    let logs = match format {
        LogFormat::Text => logs.with_ansi(has_colour).boxed(),
        LogFormat::Json => logs
            .json()
            .flatten_event(true)
            .with_span_list(false)
            .boxed(),
    };
    // Only this crate logs, because the libraries below it see tokens.
    tracing_subscriber::registry()
        .with(logs)
        .with(Targets::new().with_target("coinrow", level))
        .init();
    panic::set_hook(Box::new(|panic| {
        tracing::error!(panic = panic.to_string(), "a bug was met")
    }));
    thread::Builder::new()
        .name("log".into())
        .spawn(write_forever)
        .map(drop)
}

/// Lets `bytes` more wait to be written, for the lines of all the matches that a shutdown ends.
pub(super) fn make_room(bytes: usize) {
    QUEUE.lock().max_bytes += bytes;
}

/// Waits for the lines that have been logged to be written, while they move and for up to `limit`.
pub(super) fn flush(limit: Duration) {
    let end = Instant::now() + limit;
    let mut queue = QUEUE.lock();
    while queue.unwritten + queue.lines.len() > 0 {
        // Nothing else logs by now, so only the writing thread wakes this one.
        let deadline = end.min(Instant::now() + STALL_TIMEOUT);
        if CHANGED.wait_until(&mut queue, deadline).timed_out() {
            return;
        }
    }
}

fn write_forever() {
    let (mut reported, mut has_failed) = (0, false);
    loop {
        let lines = {
            let mut queue = QUEUE.lock();
            CHANGED.wait_while(&mut queue, |queue| queue.lines.is_empty());
            queue.unwritten = queue.lines.len();
            mem::take(&mut queue.lines)
        };
        let dropped = DROPPED_LOG_LINES.load(Relaxed);
        if !mem::take(&mut has_failed) && dropped > reported {
            let lines = dropped - mem::replace(&mut reported, dropped);
            tracing::warn!(
                lines,
                "log lines were dropped, because standard error was not being read"
            );
        }
        for line in lines.split_inclusive(|&byte| byte == b'\n') {
            if io::stderr().write_all(line).is_err() {
                DROPPED_LOG_LINES.fetch_add(1, Relaxed);
                has_failed = true;
            }
            QUEUE.lock().unwritten -= line.len();
            CHANGED.notify_all();
        }
    }
}

/// Takes one whole line in each write.
struct Enqueue;

impl Write for Enqueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut queue = QUEUE.lock();
        if queue.lines.len() + line.len() > queue.max_bytes {
            DROPPED_LOG_LINES.fetch_add(1, Relaxed);
        } else {
            queue.lines.extend(line);
            CHANGED.notify_all();
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
