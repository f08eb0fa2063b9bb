//! A running copy of a user's program, and the bytes that go to and from it.

use std::collections::VecDeque;
use std::mem;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::future::maybe_done;
use tokio::io::{self, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio_util::sync::CancellationToken;

use super::command::CommandLine;
use super::group::Group;
use super::spin::SpinReader;
use super::stderr::StderrTail;
use crate::arena::clock::timeout;

/// How much is kept of what a program writes after its input is closed.
const LATE_OUTPUT_BYTES: u64 = 64 << 10;

/// How long the pipes of a killed program may stay open. A process that has left its group can hold
/// them for ever.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(200);

pub(super) struct Process {
    child: Child,
    input: ChildStdin,
    unsent: VecDeque<u8>,
    output: ChildStdout,
    spin: SpinReader,
    /// Whether a question has been sent, and no read has yet waited for its answer.
    is_answer_due: bool,
    has_exited: bool,
    /// Whether output came after the process exited, which shows that a child of it is answering.
    is_launcher: bool,
    group: Group,
    stderr: StderrTail,
}

/// How a program ended.
pub(super) struct Exit {
    /// Its exit status, or `None` if it had to be killed.
    pub(super) status: Option<ExitStatus>,
    /// Whether it had exited before its input was closed.
    pub(super) was_early: bool,
    /// The start of the output that was read after its input was closed.
    pub(super) late_output: Vec<u8>,
    /// Whether it was killed for using the terminal.
    pub(super) used_terminal: bool,
    /// The end of its standard error.
    pub(super) stderr: Vec<String>,
}

impl Process {
    pub(super) async fn start(line: &CommandLine) -> Result<Self> {
        let (stderr, stderr_pipe) = StderrTail::open(line.stderr_relay())?;
        let mut command = line.command();
        let group = Group::for_command(&mut command).await;
        let group = group.context("cannot start sh, which stops the program at the end")?;
        let mut child = command
            .kill_on_drop(true)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr_pipe)
            .spawn()
            .map_err(|error| line.cannot_start(&error))?;
        let output = child.stdout.take().context("the program has no output")?;
        Ok(Self {
            input: child.stdin.take().context("the program has no input")?,
            unsent: VecDeque::new(),
            spin: SpinReader::new(&output)?,
            output,
            is_answer_due: false,
            child,
            has_exited: false,
            is_launcher: false,
            group,
            stderr,
        })
    }

    /// Queues a question, which is written while [`Self::read`] waits.
    pub(super) fn send(&mut self, question: &[u8]) {
        self.unsent.extend(question);
        self.is_answer_due = true;
    }

    /// Appends some of the output that has already come.
    pub(super) fn read_now(&mut self, unread: &mut Vec<u8>) {
        self.spin.read_now(unread);
    }

    /// Appends the program's next output, and returns whether there was any before its end. Nothing
    /// is lost if this is cancelled.
    pub(super) async fn read(&mut self, unread: &mut Vec<u8>) -> bool {
        loop {
            if self.unsent.is_empty()
                && mem::take(&mut self.is_answer_due)
                && self.spin.read_soon(unread)
            {
                self.is_launcher |= self.has_exited;
                return true;
            }
            tokio::select! {
                biased;
                written = self.input.write(self.unsent.as_slices().0), if !self.unsent.is_empty() => {
                    // A write error is ignored, because reading shows whether the program ended.
                    self.unsent.drain(..written.unwrap_or(self.unsent.len()));
                }
                read = self.output.read_buf(unread) => {
                    let is_open = matches!(read, Ok(1..));
                    self.is_launcher |= is_open && self.has_exited;
                    return is_open;
                }
                status = self.child.wait(), if !self.has_exited => {
                    self.has_exited = true;
                    // A launcher may exit and leave its child to answer. After a crash, though, a
                    // child that keeps the output open would hide the crash, so it is killed.
                    if !status.is_ok_and(|status| status.success()) {
                        self.group.kill();
                    }
                }
            }
        }
    }

    /// Kills the program and its children before they can see the end of their input.
    pub(super) async fn kill(mut self) {
        timeout(CLOSE_TIMEOUT, self.group.end()).await;
        self.child.kill().await.ok();
    }

    /// Closes the program's input, waits for it to exit until `grace` or `kill`, and kills all that
    /// is left.
    pub(super) async fn stop(mut self, grace: Duration, kill: &CancellationToken) -> Exit {
        drop(self.input);
        let mut late_output = Vec::new();
        let mut reading = Box::pin(maybe_done(async {
            let mut kept = (&mut self.output).take(LATE_OUTPUT_BYTES);
            kept.read_to_end(&mut late_output).await.ok();
            io::copy(&mut self.output, &mut io::sink()).await.ok();
        }));
        let exit = async {
            tokio::select! {
                status = self.child.wait(), if !self.is_launcher => status,
                () = &mut reading => self.child.wait().await,
            }
        };
        let status = timeout(grace, kill.run_until_cancelled(exit))
            .await
            .flatten();
        let used_terminal = timeout(CLOSE_TIMEOUT, self.group.end()).await;
        self.child.kill().await.ok();
        timeout(CLOSE_TIMEOUT, reading).await;
        Exit {
            status: status.and_then(Result::ok),
            was_early: self.has_exited && !self.is_launcher,
            late_output,
            used_terminal: used_terminal == Some(true),
            stderr: self.stderr.finish(CLOSE_TIMEOUT).await,
        }
    }
}
