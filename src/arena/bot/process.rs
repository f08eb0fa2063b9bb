//! A running copy of a user's program, and the bytes that go to and from it.

use std::collections::VecDeque;
use std::pin::Pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::maybe_done;
use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio_util::task::AbortOnDropHandle;

use super::group::Group;
use super::program::Program;
use super::stderr::StderrTail;
use crate::arena::clock::timeout;

const READ_BYTES: usize = 8 << 10;

/// How long the pipes of a killed program may stay open. A process that has left its group can hold
/// them for ever.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(200);

pub(super) struct Process {
    input: ChildStdin,
    unsent: VecDeque<u8>,
    output: ChildStdout,
    received: Vec<u8>,
    child: Child,
    has_exited: bool,
    /// Whether output has come since then, which shows that it left the work to a child.
    is_launcher: bool,
    group: Group,
    stderr: StderrTail,
}

/// How a program ended.
pub(super) struct Exit {
    /// It is absent if the program had to be killed.
    pub(super) status: Option<ExitStatus>,
    /// Whether it had exited before its input was closed.
    pub(super) was_early: bool,
    /// Whether it wrote anything that had not been read by then.
    pub(super) has_late_output: bool,
    /// Whether it was killed for using the terminal.
    pub(super) used_terminal: bool,
    /// The end of its standard error.
    pub(super) stderr: Vec<String>,
}

impl Process {
    pub(super) async fn start(program: &Program) -> Result<Self> {
        let (stderr, stderr_pipe) = StderrTail::open(program.show_stderr)?;
        let mut command = program.command();
        let group = Group::around(&mut command).await;
        let group = group.context("cannot start sh, which stops the bot at the end")?;
        let mut child = command
            .kill_on_drop(true)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr_pipe)
            .spawn()
            .map_err(|error| program.cannot_start(&error))?;
        Ok(Self {
            input: child.stdin.take().context("the bot has no input")?,
            unsent: VecDeque::new(),
            output: child.stdout.take().context("the bot has no output")?,
            received: Vec::with_capacity(READ_BYTES),
            child,
            has_exited: false,
            is_launcher: false,
            group,
            stderr,
        })
    }

    /// Queues text, which is written while [`Self::receive`] waits.
    pub(super) fn send(&mut self, text: &[u8]) {
        self.unsent.extend(text);
    }

    /// The program's next output, unless that has ended. Nothing is lost if this is cancelled.
    pub(super) async fn receive(&mut self) -> Option<&[u8]> {
        self.received.clear();
        loop {
            tokio::select! {
                biased;
                read = self.output.read_buf(&mut self.received) => {
                    let is_open = matches!(read, Ok(1..));
                    self.is_launcher |= is_open && self.has_exited;
                    return is_open.then_some(&self.received);
                }
                written = self.input.write(self.unsent.as_slices().0), if !self.unsent.is_empty() => {
                    // If the program has gone, its output says how far it got.
                    self.unsent.drain(..written.unwrap_or(self.unsent.len()));
                }
                status = self.child.wait(), if !self.has_exited => {
                    self.has_exited = true;
                    // A launcher may leave the work to its child. But after a crash, a child that
                    // holds the output open would only hide it.
                    if !status.is_ok_and(|status| status.success()) {
                        self.group.kill();
                    }
                }
            }
        }
    }

    /// Closes the program's input, waits up to `grace` for it to exit, and kills all that is left.
    pub(super) async fn stop(mut self, grace: Duration) -> Exit {
        drop(self.input);
        let discard = async move { io::copy(&mut self.output, &mut io::sink()).await };
        let mut discarded = maybe_done(AbortOnDropHandle::new(tokio::spawn(discard)));
        let exit = async {
            if self.is_launcher {
                (&mut discarded).await;
            }
            self.child.wait().await
        };
        let status = timeout(grace, exit).await;
        let used_terminal = timeout(CLOSE_TIMEOUT, self.group.end()).await;
        self.child.kill().await.ok();
        timeout(CLOSE_TIMEOUT, &mut discarded).await;
        let late_bytes = Pin::new(&mut discarded).take_output();
        Exit {
            status: status.and_then(Result::ok),
            was_early: self.has_exited && !self.is_launcher,
            has_late_output: matches!(late_bytes, Some(Ok(Ok(1..)))),
            used_terminal: used_terminal == Some(true),
            stderr: self.stderr.finish(CLOSE_TIMEOUT).await,
        }
    }
}
