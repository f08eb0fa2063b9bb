//! Questions and answers with one process, from its start to its first fault.

use std::time::{Duration, Instant};

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::command::CommandLine;
use super::process::{Exit, Process};
use super::{answers, diagnosis};
use crate::arena::clock::timeout;
use crate::arena::fault::{Fault, FaultKind};
use crate::game::Side;

/// How long a program has to exit after a fault. What it does meanwhile shows the fault's cause.
const EXIT_TIMEOUT: Duration = Duration::from_millis(500);

/// How long a program has to save its state and exit when the run is over.
const SAVE_TIMEOUT: Duration = Duration::from_mins(1);

/// A program's move.
pub(in crate::arena) struct Answer {
    pub(in crate::arena) side: Side,
    /// How long the program took. It is `None` for a first answer, which includes start-up time.
    pub(in crate::arena) thinking: Option<Duration>,
}

/// How long a program has for an answer.
#[derive(Clone, Copy, Default)]
pub(super) struct Timeouts {
    pub(super) answer: Duration,
    /// How much longer its first answer may take.
    pub(super) start_up: Duration,
}

pub(super) struct ProgramSession {
    process: Process,
    timeouts: Timeouts,
    started: Instant,
    /// Output that has not been taken as an answer.
    unread: Vec<u8>,
    /// How many questions it has answered.
    pub(super) answers: u64,
    has_open_question: bool,
}

impl ProgramSession {
    pub(super) async fn start(command: &CommandLine, timeouts: Timeouts) -> Result<Self> {
        Ok(Self {
            process: Process::start(command).await?,
            timeouts,
            started: Instant::now(),
            unread: Vec::new(),
            answers: 0,
            has_open_question: false,
        })
    }

    pub(super) fn age(&self) -> Duration {
        self.started.elapsed()
    }

    /// Writes a question and reads its answer. No other question may be open.
    pub(super) async fn ask(&mut self, question: &[u8]) -> Result<Answer, Fault> {
        // What a program prints as it starts may come before or after its first question. It is
        // taken as the first answer either way, so that the report does not depend on that race.
        if self.answers > 0 {
            self.process.read_now(&mut self.unread);
            if !self.unread.is_empty() {
                return Err(answers::unasked(&self.unread));
            }
        }
        self.process.send(question);
        self.has_open_question = true;
        let start = Instant::now();
        let limit = match self.answers {
            0 => self.timeouts.answer.saturating_add(self.timeouts.start_up),
            _ => self.timeouts.answer,
        };
        let side = timeout(limit, self.read_move()).await;
        let side = side.unwrap_or_else(|| Err(self.timed_out()))?;
        // Past the limit, the arena itself must have been suspended.
        let thinking = Some(start.elapsed()).filter(|&time| self.answers > 0 && time <= limit);
        self.answers += 1;
        self.has_open_question = false;
        Ok(Answer { side, thinking })
    }

    async fn read_move(&mut self) -> Result<Side, Fault> {
        loop {
            if let Some(side) = answers::take_move(&mut self.unread)? {
                return Ok(side);
            }
            if !self.process.read(&mut self.unread).await {
                let message = "the program closed its output without answering";
                return Err(Fault::new(FaultKind::Crash, message));
            }
        }
    }

    fn timed_out(&self) -> Fault {
        let limit = humantime::format_duration(self.timeouts.answer);
        let mut message = format!("no answer came within {limit} (--move-timeout)");
        if self.answers == 0 {
            message += &format!(" and {:.0?} more for starting up", self.timeouts.start_up);
        }
        Fault::new(FaultKind::Timeout, message)
    }

    /// Ends the program after a fault, and adds to the fault what that shows of its cause. It
    /// also returns whether the program had to be killed.
    pub(super) async fn shutdown_after(
        self,
        fault: Fault,
        has_ever_answered: bool,
    ) -> (bool, Fault) {
        let is_extra = fault.kind == FaultKind::ExtraAnswer;
        let unread = self.unread.clone();
        let grace = if is_extra {
            Duration::ZERO
        } else {
            EXIT_TIMEOUT
        };
        let (exit, extra_moves) = self.stop(grace, &CancellationToken::new()).await;
        let mut fault = extra_moves
            .filter(|_| !is_extra)
            .unwrap_or_else(|| diagnosis::explain(fault, &unread, &exit, has_ever_answered));
        fault.stderr = exit.stderr;
        (exit.status.is_none(), fault)
    }

    /// Ends the program when the run is over. It returns whether the program had to be killed, and
    /// the fault if it wrote more moves than it was asked for.
    pub(super) async fn shutdown(self, kill: &CancellationToken) -> (bool, Option<Fault>) {
        let (Exit { status, stderr, .. }, extra_moves) = self.stop(SAVE_TIMEOUT, kill).await;
        let fault = extra_moves.map(|fault| Fault { stderr, ..fault });
        (status.is_none(), fault)
    }

    pub(super) async fn kill(self) {
        self.process.kill().await;
    }

    /// Stops the process, and counts the moves in the output that is left.
    async fn stop(mut self, grace: Duration, kill: &CancellationToken) -> (Exit, Option<Fault>) {
        let exit = self.process.stop(grace, kill).await;
        self.unread.extend(&exit.late_output);
        let owed = usize::from(self.has_open_question);
        (exit, answers::extra_moves(&self.unread, owed))
    }
}
