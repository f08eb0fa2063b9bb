//! The server's log. A thread writes it, so a blocked standard error cannot stall the server.

use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;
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

/// How long [`flush`] waits.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

struct LogQueue {
    lines: Vec<u8>,
    is_writing: bool,
}

static QUEUE: Mutex<LogQueue> = Mutex::new(LogQueue {
    lines: Vec::new(),
    is_writing: false,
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

/// Waits a moment for the lines that have been logged to be written.
pub(super) fn flush() {
    let is_busy = |queue: &mut LogQueue| queue.is_writing || !queue.lines.is_empty();
    CHANGED.wait_while_for(&mut QUEUE.lock(), is_busy, FLUSH_TIMEOUT);
}

fn write_forever() {
    let mut reported = 0;
    loop {
        let lines = {
            let mut queue = QUEUE.lock();
            queue.is_writing = false;
            CHANGED.notify_all();
            CHANGED.wait_while(&mut queue, |queue| queue.lines.is_empty());
            queue.is_writing = true;
            mem::take(&mut queue.lines)
        };
        if io::stderr().write_all(&lines).is_err() {
            let count = lines.iter().filter(|&&byte| byte == b'\n').count();
            DROPPED_LOG_LINES.fetch_add(count as u64, Relaxed);
            continue;
        }
        let dropped = DROPPED_LOG_LINES.load(Relaxed);
        if dropped > reported {
            let lines = dropped - mem::replace(&mut reported, dropped);
            tracing::warn!(
                lines,
                "log lines were dropped, because standard error was not being read"
            );
        }
    }
}

/// Takes one whole line in each write.
struct Enqueue;

impl Write for Enqueue {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let mut queue = QUEUE.lock();
        if queue.lines.len() + line.len() > MAX_QUEUED_BYTES {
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
