//! Reading a pipe by busy-waiting.
//!
//! A fast program answers in microseconds, and waking an idle core takes several times as long. So
//! the arena retries its read for a moment before it blocks.

use std::fs::File;
use std::io::{self, Read};
use std::thread;
use std::time::{Duration, Instant};

use tokio::process::ChildStdout;

/// How long a read is retried.
const SPIN_TIME: Duration = Duration::from_micros(100);

/// After two misses in a row, spinning is tried for only one answer in this many.
const SLOW_SPIN_INTERVAL: u32 = 32;

pub(super) struct SpinReader {
    /// A second handle to the program's output, because tokio's handle reads only after its event
    /// loop has seen data. It is `None` except on Unix, where the pipe is non-blocking.
    pipe: Option<File>,
    /// How many answers in a row have not been read by spinning.
    misses: u32,
}

impl SpinReader {
    pub(super) fn new(_output: &ChildStdout) -> io::Result<Self> {
        let pipe = cfg_select! {
            unix => { Some(std::os::fd::AsFd::as_fd(_output).try_clone_to_owned()?.into()) }
            _ => { None }
        };
        Ok(Self { pipe, misses: 0 })
    }

    /// Appends some of the output that has already come, and returns whether there was any.
    pub(super) fn read_now(&mut self, unread: &mut Vec<u8>) -> bool {
        let mut buffer = [0; 256];
        let read = self.pipe.as_mut().map(|pipe| pipe.read(&mut buffer));
        let count = read.and_then(Result::ok).unwrap_or(0);
        unread.extend(&buffer[..count]);
        count > 0
    }

    /// Like [`Self::read_now`], but it retries for `SPIN_TIME` if the program is usually that fast.
    pub(super) fn read_soon(&mut self, unread: &mut Vec<u8>) -> bool {
        let is_worth_it = self.misses < 2 || self.misses.is_multiple_of(SLOW_SPIN_INTERVAL);
        let start = Instant::now();
        while is_worth_it && start.elapsed() < SPIN_TIME {
            // The program may be waiting for this very core.
            thread::yield_now();
            if self.read_now(unread) {
                self.misses = 0;
                return true;
            }
        }
        self.misses = self.misses.wrapping_add(1);
        false
    }
}
