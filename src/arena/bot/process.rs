//! A running copy of a user's program, which cannot outlive the arena.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, PipeReader, Read};
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::sync::oneshot;
use tokio::time::timeout;

/// How long a program has to exit by itself once its input is closed.
const EXIT_TIMEOUT: Duration = Duration::from_millis(200);

/// How much of the end of a program's standard error is kept for the report.
const KEPT_LINES: usize = 8;
const MAX_LINE_BYTES: u64 = 1 << 10;

/// How to start a user's program.
#[derive(Clone, Debug)]
pub(crate) struct Program {
    words: Vec<String>,
    /// Shows the user a line of the program's standard error.
    show_stderr: fn(&str),
}

pub(super) struct Process {
    pub(super) input: ChildStdin,
    pub(super) output: ChildStdout,
    child: Child,
    guard: Option<Child>,
    stderr: Arc<Mutex<VecDeque<String>>>,
    stderr_closed: oneshot::Receiver<()>,
}

impl Program {
    /// Splits `command` into words as a shell would.
    pub(crate) fn new(command: &str, show_stderr: fn(&str)) -> Result<Self> {
        let words =
            shlex::split(command).context("the command has a quote that is never closed")?;
        anyhow::ensure!(!words.is_empty(), "the command is empty");
        Ok(Self { words, show_stderr })
    }

    pub(super) fn start(&self) -> Result<Process> {
        let (stderr_reader, stderr_writer) = io::pipe()?;
        let mut command = Command::new(&self.words[0]);
        command.args(&self.words[1..]).kill_on_drop(true);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr_writer);
        let guard =
            guard(&mut command).context("cannot start sh, which stops the bot at the end")?;
        let mut child = command
            .spawn()
            .with_context(|| format!("cannot start {}", self.words[0]))?;

        let (stderr, (on_close, stderr_closed)) = (Arc::default(), oneshot::channel());
        let (kept, show) = (Arc::clone(&stderr), self.show_stderr);
        thread::Builder::new().spawn(move || {
            relay(stderr_reader, &kept, show);
            on_close.send(())
        })?;
        Ok(Process {
            input: child.stdin.take().context("the bot has no input")?,
            output: child.stdout.take().context("the bot has no output")?,
            child,
            guard,
            stderr,
            stderr_closed,
        })
    }
}

impl Process {
    /// Ends the program and all that it started. Returns its exit status, if it exited by itself,
    /// and the end of its standard error.
    pub(super) async fn stop(mut self) -> (Option<ExitStatus>, Vec<String>) {
        drop(self.input);
        let status = timeout(EXIT_TIMEOUT, self.child.wait()).await;
        if let Some(mut guard) = self.guard {
            // Waiting closes its input, which is its signal.
            guard.wait().await.ok();
        }
        self.child.kill().await.ok();
        timeout(EXIT_TIMEOUT, self.stderr_closed).await.ok();
        let stderr = self.stderr.lock().drain(..).collect();
        (status.ok().and_then(Result::ok), stderr)
    }
}

/// Puts the program in a process group with a shell that kills the group when its input closes. The
/// system closes that however the arena ends, even by SIGKILL. Ctrl-C does not reach the group.
#[cfg(unix)]
fn guard(program: &mut Command) -> io::Result<Option<Child>> {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", "read -r _; kill -s KILL 0"])
        .process_group(0);
    let guard = shell
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    program.process_group(guard.id().map_or(0, u32::cast_signed));
    Ok(Some(guard))
}

#[cfg(not(unix))]
fn guard(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}

/// Shows each line of a program's standard error, and keeps the last few.
fn relay(stderr: PipeReader, kept: &Mutex<VecDeque<String>>, show: fn(&str)) {
    let (mut stderr, mut bytes) = (BufReader::new(stderr), Vec::new());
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
