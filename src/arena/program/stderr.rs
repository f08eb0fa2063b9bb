//! Passing on a program's standard error, and keeping its end for the report.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeReader, PipeWriter, Read};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::time::timeout;

const KEPT_LINES: usize = 8;

/// A longer line is broken in pieces.
const MAX_LINE_BYTES: u64 = 1 << 10;

/// The last lines of a program's standard error.
pub(super) struct StderrTail {
    lines: Arc<Mutex<VecDeque<String>>>,
    closed: oneshot::Receiver<()>,
}

impl StderrTail {
    /// Makes a pipe for a program to write to. A thread of its own gives each line to `show`.
    pub(super) fn open(show: impl Fn(&str) + Send + 'static) -> io::Result<(Self, PipeWriter)> {
        let (reader, writer) = io::pipe()?;
        let (on_close, closed) = oneshot::channel();
        let lines = Arc::default();
        let kept = Arc::clone(&lines);
        thread::Builder::new().spawn(move || {
            relay(reader, &kept, show);
            on_close.send(())
        })?;
        Ok((Self { lines, closed }, writer))
    }

    pub(super) fn so_far(&self) -> Vec<String> {
        self.lines.lock().iter().cloned().collect()
    }

    /// The lines once the pipe has closed, or after `limit` if something still holds it open.
    pub(super) async fn finish(self, limit: Duration) -> Vec<String> {
        timeout(limit, self.closed).await.ok();
        self.lines.lock().drain(..).collect()
    }
}

fn relay(stderr: PipeReader, kept: &Mutex<VecDeque<String>>, show: impl Fn(&str)) {
    let mut stderr = BufReader::new(stderr);
    let mut bytes = Vec::new();
    while let Ok(1..) = (&mut stderr)
        .take(MAX_LINE_BYTES)
        .read_until(b'\n', &mut bytes)
    {
        let line = String::from_utf8_lossy(&bytes)
            .trim_end()
            .replace('\t', "    ");
        bytes.clear();
        let mut lines = kept.lock();
        if lines.len() == KEPT_LINES {
            lines.pop_front();
        }
        lines.push_back(line.clone());
        drop(lines);
        show(&line);
    }
}
