//! Asking a user's program for moves.
//!
//! The program reads a line with the numbers that remain, and writes a line with its move. Questions
//! are sent ahead, so the answer that is awaited is always to the oldest one.

mod process;

use std::collections::VecDeque;
use std::io::Write;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::{mpsc, oneshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::fault::{Fault, FaultKind};
use crate::game::{Position, Side};
use process::Process;
pub(crate) use process::Program;

/// The longest row that a program is asked about. A match's text grows with the square of this.
pub(crate) const MAX_ROW_LENGTH: u32 = 10_000;

/// How much longer the first answer may take, while the program starts.
const START_UP: Duration = Duration::from_secs(10);

const MAX_ANSWER_BYTES: usize = 1 << 10;

/// How much text is prepared for the program at once.
const WRITE_BYTES: usize = 32 << 10;

/// A program that has never given a move is broken after this many faults, or two timeouts.
const MAX_FAULTS_AT_START: u32 = 6;

/// A move, and how long the program thought about it. A first answer has no time, since most of
/// that went on starting up.
pub(super) type Answer = (Side, Option<Duration>);

struct Question {
    position: Position,
    reply: oneshot::Sender<Result<Answer, Fault>>,
}

/// One or more copies of a user's program, each of which is restarted after a fault.
pub(crate) struct Bot {
    copies: Vec<mpsc::UnboundedSender<Question>>,
    asked: AtomicUsize,
    tasks: Mutex<JoinSet<()>>,
    stopping: CancellationToken,
}

impl Bot {
    pub(crate) fn start(program: &Program, jobs: usize, move_timeout: Duration) -> Result<Self> {
        let (mut copies, mut tasks, stopping) =
            (Vec::new(), JoinSet::new(), CancellationToken::new());
        for _ in 0..jobs {
            let (sender, arrivals) = mpsc::unbounded_channel();
            let worker = Worker {
                arrivals,
                waiting: VecDeque::new(),
                move_timeout,
                start_up: None,
                stopping: stopping.clone(),
            };
            tasks.spawn(worker.run(program.clone(), program.start()?));
            copies.push(sender);
        }
        Ok(Self {
            copies,
            asked: AtomicUsize::new(0),
            tasks: Mutex::new(tasks),
            stopping,
        })
    }

    pub(super) async fn ask(&self, position: Position) -> Result<Answer, Fault> {
        let (reply, answer) = oneshot::channel();
        let copy = &self.copies[self.asked.fetch_add(1, Relaxed) % self.copies.len()];
        copy.send(Question { position, reply }).ok();
        answer
            .await
            .unwrap_or_else(|_| Err(Fault::new(FaultKind::Crash, "the bot was stopped")))
    }

    /// Ends every copy, and waits until they are gone.
    pub(super) async fn stop(&self) {
        self.stopping.cancel();
        let tasks = std::mem::take(&mut *self.tasks.lock());
        tasks.join_all().await;
    }
}

/// Looks after one copy of the program.
struct Worker {
    arrivals: mpsc::UnboundedReceiver<Question>,
    waiting: VecDeque<Question>,
    move_timeout: Duration,
    /// How long the program took to give its first move, once it has given one.
    start_up: Option<Duration>,
    stopping: CancellationToken,
}

impl Worker {
    async fn run(mut self, program: Program, mut process: Process) {
        let (stopping, mut faults) = (self.stopping.clone(), 0);
        let fatal = loop {
            let fault = stopping
                .run_until_cancelled(self.exchange(&mut process))
                .await;
            let (status, stderr) = process.stop().await;
            let Some(mut fault) = fault else { return };
            fault.stderr = stderr;
            if let Some(status) = status.filter(|_| fault.kind == FaultKind::Crash) {
                fault.message = format!("the bot ended without answering ({status})");
            }
            faults += if fault.kind == FaultKind::Timeout {
                MAX_FAULTS_AT_START / 2
            } else {
                1
            };
            if self.start_up.is_none() && faults >= MAX_FAULTS_AT_START {
                break fault;
            }
            // Only the oldest question is to blame. The rest are asked again.
            if !self.fail_next(&fault).await {
                return;
            }
            process = match program.start() {
                Ok(process) => process,
                Err(error) => break Fault::new(FaultKind::Crash, format!("{error:#}")),
            };
        };
        let fatal = Fault {
            is_fatal: true,
            ..fatal
        };
        while self.fail_next(&fatal).await {}
    }

    /// Answers the next question with `fault`. Returns false if there will be no more questions.
    async fn fail_next(&mut self, fault: &Fault) -> bool {
        let question = match self.waiting.pop_front() {
            None => self
                .stopping
                .run_until_cancelled(self.arrivals.recv())
                .await
                .flatten(),
            oldest => oldest,
        };
        question
            .map(|question| question.reply.send(Err(fault.clone())))
            .is_some()
    }

    /// Sends questions and passes on answers, until the program does something wrong.
    async fn exchange(&mut self, process: &mut Process) -> Fault {
        let (mut unsent, mut unread, mut arrived) = (VecDeque::new(), Vec::new(), Vec::new());
        // How many of the waiting questions have been sent, and since when an answer has been due.
        let (mut sent, mut since, mut is_first) = (0, Instant::now(), true);
        loop {
            if sent == 0 {
                since = Instant::now();
            }
            while unsent.len() < WRITE_BYTES
                && let Some(question) = self.waiting.get(sent)
            {
                write_row(&mut unsent, question.position.remaining());
                sent += 1;
            }
            let start_up = self
                .start_up
                .map_or(START_UP, |usual| 2 * usual + START_UP / 10);
            let limit =
                self.move_timeout
                    .saturating_add(if is_first { start_up } else { Duration::ZERO });
            unread.reserve(MAX_ANSWER_BYTES);
            tokio::select! {
                biased;
                read = process.output.read_buf(&mut unread) => {
                    if !matches!(read, Ok(1..)) {
                        return Fault::new(FaultKind::Crash, "the bot closed its output without answering");
                    }
                }
                written = process.input.write(unsent.as_slices().0), if !unsent.is_empty() => {
                    // If the program has gone, its output says how far it got.
                    unsent.drain(..written.unwrap_or(unsent.len()));
                }
                1.. = self.arrivals.recv_many(&mut arrived, 1024) => self.waiting.extend(arrived.drain(..)),
                () = sleep(limit.saturating_sub(since.elapsed())), if sent > 0 => return timed_out(self.move_timeout),
            }

            let whole = unread
                .iter()
                .rposition(|&byte| byte == b'\n')
                .map_or(0, |end| end + 1);
            let lines = unread[..whole].split_inclusive(|&byte| byte == b'\n');
            // Answers that arrive together share the time that they took.
            let thought = since.elapsed().checked_div(lines.clone().count() as u32);
            for line in lines {
                let side = match read_move(line) {
                    Ok(_) if sent == 0 => return extra_answer(),
                    Ok(side) => side,
                    Err(fault) => return fault,
                };
                self.start_up.get_or_insert(since.elapsed());
                if let Some(question) = self.waiting.pop_front() {
                    question
                        .reply
                        .send(Ok((side, thought.filter(|_| !is_first))))
                        .ok();
                }
                sent -= 1;
            }
            if whole > 0 {
                (since, is_first) = (Instant::now(), false);
                unread.drain(..whole);
            }
            if unread.len() > MAX_ANSWER_BYTES {
                let message =
                    format!("the bot wrote over {MAX_ANSWER_BYTES} bytes without ending its line");
                return Fault::new(FaultKind::EndlessLine, message);
            }
        }
    }
}

fn write_row(text: &mut VecDeque<u8>, numbers: &[i64]) {
    for (place, number) in (1..).zip(numbers) {
        let separator = if place == numbers.len() { '\n' } else { ' ' };
        // Writing to memory cannot fail.
        write!(text, "{number}{separator}").ok();
    }
}

fn read_move(line: &[u8]) -> Result<Side, Fault> {
    let text = String::from_utf8_lossy(line.trim_ascii());
    text.parse().map_err(|_| {
        let text: String = text.chars().take(40).collect();
        let message = format!(
            "the bot answered \"{text}\", not left or right; write anything else to standard error"
        );
        Fault::new(FaultKind::NotAMove, message)
    })
}

fn timed_out(limit: Duration) -> Fault {
    let limit = humantime::format_duration(limit);
    let message = format!(
        "no answer came within {limit} (--move-timeout); the usual cause is that the bot does not flush its output after each line"
    );
    Fault::new(FaultKind::Timeout, message)
}

fn extra_answer() -> Fault {
    Fault::new(
        FaultKind::ExtraAnswer,
        "the bot wrote more moves than it was asked for; write one line for each line read",
    )
}
