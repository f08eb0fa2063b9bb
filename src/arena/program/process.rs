//! A running copy of a user's program, and the bytes that go to and from it.

use std::collections::VecDeque;
use std::mem;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStdin, ChildStdout};

use super::command::CommandLine;
use super::group::Group;
use super::spin::SpinReader;
use super::stderr::StderrTail;
use crate::arena::clock::timeout;

/// The most output that is read after a program has ended, which is as much as a pipe holds.
const LAST_OUTPUT_BYTES: u64 = 64 << 10;

/// How long the pipes of a killed program may stay open. A process that has left its group can hold
/// them for ever.
const CLOSE_TIMEOUT: Duration = Duration::from_millis(200);

pub(super) struct Process {
    child: Child,
    /// It is `None` once it has been closed.
    input: Option<ChildStdin>,
    unsent: VecDeque<u8>,
    output: ChildStdout,
    spin: SpinReader,
    /// Whether a question has been sent, and no read has yet waited for its answer.
    is_answer_due: bool,
    is_output_open: bool,
    has_exited: bool,
    status: Option<ExitStatus>,
    /// Whether it had ended before its input was closed.
    has_ended_early: bool,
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
            input: child.stdin.take(),
            unsent: VecDeque::new(),
            spin: SpinReader::new(&output)?,
            output,
            is_answer_due: false,
            child,
            is_output_open: true,
            has_exited: false,
            status: None,
            has_ended_early: false,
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
        while self.is_output_open {
            if self.unsent.is_empty()
                && mem::take(&mut self.is_answer_due)
                && self.spin.read_soon(unread)
            {
                self.is_launcher |= self.has_exited;
                return true;
            }
            if self.step(unread).await {
                return true;
            }
        }
        false
    }

    /// Like [`Self::read`], but it waits for the end of the program, and not of its output.
    pub(super) async fn read_until_end(&mut self, unread: &mut Vec<u8>) -> bool {
        while !self.has_ended() {
            if self.step(unread).await {
                return true;
            }
        }
        false
    }

    /// A launcher has ended only when its child has closed the output.
    pub(super) fn has_ended(&self) -> bool {
        self.has_exited && !(self.is_launcher && self.is_output_open)
    }

    /// Waits for a write, a read or the exit, and returns whether it appended output. The output
    /// must be open, or the process running.
    async fn step(&mut self, unread: &mut Vec<u8>) -> bool {
        let unsent = self.unsent.as_slices().0;
        let write = async { Some(self.input.as_mut()?.write(unsent).await) };
        tokio::select! {
            biased;
            Some(written) = write, if !unsent.is_empty() => {
                // A write error is ignored, because reading shows whether the program ended.
                self.unsent.drain(..written.unwrap_or(self.unsent.len()));
                false
            }
            read = self.output.read_buf(unread), if self.is_output_open => {
                self.is_output_open = matches!(read, Ok(1..));
                self.is_launcher |= self.is_output_open && self.has_exited;
                self.is_output_open
            }
            status = self.child.wait(), if !self.has_exited => {
                (self.has_exited, self.status) = (true, status.ok());
                // A launcher may exit and leave its child to answer. After a crash, though, a
                // child that keeps the output open would hide the crash, so it is killed.
                if !self.status.is_some_and(|status| status.success()) {
                    self.group.kill();
                }
                false
            }
        }
    }

    pub(super) fn is_input_open(&self) -> bool {
        self.input.is_some()
    }

    pub(super) fn close_input(&mut self) {
        self.has_ended_early = self.has_exited && !self.is_launcher;
        self.input = None;
    }

    /// The end of its standard error so far.
    pub(super) fn stderr(&self) -> Vec<String> {
        self.stderr.so_far()
    }

    /// Kills the program and its children before they can see the end of their input.
    pub(super) async fn kill(mut self) {
        timeout(CLOSE_TIMEOUT, self.group.end()).await;
        self.child.kill().await.ok();
    }

    /// Kills all that is left of the program, and appends the rest of its output.
    pub(super) async fn finish(mut self, unread: &mut Vec<u8>) -> Exit {
        let status = self.status.filter(|_| self.has_ended());
        let used_terminal = timeout(CLOSE_TIMEOUT, self.group.end()).await;
        self.child.kill().await.ok();
        let mut rest = self.output.take(LAST_OUTPUT_BYTES);
        timeout(CLOSE_TIMEOUT, rest.read_to_end(unread)).await;
        Exit {
            status,
            was_early: self.has_ended_early,
            used_terminal: used_terminal == Some(true),
            stderr: self.stderr.finish(CLOSE_TIMEOUT).await,
        }
    }
}
