//! Standard output, buffered unless it is a terminal.
//!
//! The buffer is flushed before each read of the input, which may block, and before anything goes
//! to standard error. So a pipe gets each answer promptly, and errors stay in order with answers.

use std::io::{self, BufWriter, IsTerminal, Read, Write};
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anstream::{AutoStream, ColorChoice};
use parking_lot::Mutex;

use super::render::Colour;

const BUFFER_BYTES: usize = 64 << 10;

/// When rows are slow to solve, an answer is written at once if the last write is older than this.
pub(super) const MAX_DELAY: Duration = Duration::from_millis(100);

static IS_TERMINAL: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());

struct StdoutBuffer {
    bytes: BufWriter<io::Stdout>,
    last_flush: Instant,
}

static BUFFER: LazyLock<Mutex<StdoutBuffer>> = LazyLock::new(|| {
    Mutex::new(StdoutBuffer {
        bytes: BufWriter::with_capacity(BUFFER_BYTES, io::stdout()),
        last_flush: Instant::now(),
    })
});

/// Standard output for JSON, or else for text whose colours are dropped where they are not wanted.
pub(super) fn open(is_json: bool) -> Box<dyn Write> {
    if *IS_TERMINAL {
        return Box::new(anstream::stdout());
    }
    let buffered: Box<dyn Write> = Box::new(BufferedStdout);
    if is_json {
        return buffered;
    }
    Box::new(AutoStream::new(buffered, AutoStream::choice(&io::stdout())))
}

/// Whether text for standard output should have colours.
pub(super) fn colour() -> Colour {
    match AutoStream::choice(&io::stdout()) {
        ColorChoice::Never => Colour::Off,
        _ => Colour::On,
    }
}

/// Writes bytes that have no colours unless those are wanted.
pub(super) fn write(bytes: &[u8]) -> io::Result<()> {
    match *IS_TERMINAL {
        true => anstream::stdout().write_all(bytes),
        false => BUFFER.lock().bytes.write_all(bytes),
    }
}

pub(super) fn flush() -> io::Result<()> {
    let mut buffer = BUFFER.lock();
    buffer.last_flush = Instant::now();
    buffer.bytes.flush()
}

/// Flushes if the last flush is older than `MAX_DELAY`. Call it after each whole answer.
pub(super) fn flush_if_overdue() -> io::Result<()> {
    let is_overdue = BUFFER.lock().last_flush.elapsed() > MAX_DELAY;
    if is_overdue { flush() } else { Ok(()) }
}

/// Flushes and returns `exit`. A broken pipe is not an error here.
pub(super) fn flush_at_exit(exit: ExitCode) -> io::Result<ExitCode> {
    match flush() {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
        _ => Ok(exit),
    }
}

struct BufferedStdout;

impl Write for BufferedStdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        BUFFER.lock().bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        flush()
    }
}

/// An input that flushes standard output before each read.
pub(super) struct FlushingInput<R>(pub(super) R);

impl<R: Read> Read for FlushingInput<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        flush()?;
        self.0.read(buffer)
    }
}
