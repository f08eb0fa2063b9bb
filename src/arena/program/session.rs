//! Questions and answers with one process, from its start to its first fault.

use std::time::Duration;

use anyhow::Result;
use tokio::time::Instant;

use super::closing::{Closing, LastExchange};
use super::command::CommandLine;
use super::process::Process;
use super::start_up::Allowance;
use super::{answers, diagnosis};
use crate::arena::clock::{timeout, wait};
use crate::arena::fault::{Fault, FaultKind};
use crate::game::Side;

/// How long a program has to exit after a fault. What it does meanwhile shows the fault's cause.
const EXIT_TIMEOUT: Duration = Duration::from_millis(500);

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
    allowance: Allowance,
    started: Instant,
    last: LastExchange,
    /// Output that has not been taken as an answer.
    unread: Vec<u8>,
    answers: u64,
}

impl ProgramSession {
    pub(super) async fn start(
        command: &CommandLine,
        timeouts: Timeouts,
        allowance: Allowance,
    ) -> Result<Self> {
        Ok(Self {
            process: Process::start(command).await?,
            timeouts,
            allowance,
            started: Instant::now(),
            last: LastExchange {
                at: Instant::now(),
                has_open_question: false,
                slowest: Duration::ZERO,
                move_timeout: timeouts.answer,
            },
            unread: Vec::new(),
            answers: 0,
        })
    }

    /// How many questions it has answered.
    pub(super) fn answers(&self) -> u64 {
        self.answers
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
        self.last.has_open_question = true;
        let asked = Instant::now();
        self.last.at = asked;
        let side = match self.answers {
            0 => Box::pin(self.read_first_move()).await,
            _ => timeout(self.timeouts.answer, self.read_move()).await,
        };
        let side = side.unwrap_or_else(|| Err(self.timed_out()))?;
        self.last.at = Instant::now();
        // Past the limit, the arena itself must have been suspended.
        let thinking = Some(self.last.at - asked)
            .filter(|&time| self.answers > 0 && time <= self.timeouts.answer);
        self.last.slowest = self.last.slowest.max(thinking.unwrap_or_default());
        self.answers += 1;
        self.last.has_open_question = false;
        Ok(Answer { side, thinking })
    }

    /// The first move, unless the time for starting up and then that for a move have passed.
    async fn read_first_move(&mut self) -> Option<Result<Side, Fault>> {
        let (allowance, timeouts) = (self.allowance.clone(), self.timeouts);
        let expiry = async {
            allowance.wait(timeouts.start_up).await;
            wait(timeouts.answer).await;
        };
        tokio::select! {
            biased;
            side = self.read_move() => Some(side),
            () = expiry => None,
        }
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
        let unread = self.unread.clone();
        let mut closing = self.into_closing();
        let is_extra = fault.kind == FaultKind::ExtraAnswer;
        if !is_extra {
            closing.check_within(EXIT_TIMEOUT).await;
        }
        let closed = closing.finish().await;
        let mut fault = match &closed.extra_answer {
            Some(extra_answer) if !is_extra => extra_answer.clone(),
            _ => diagnosis::explain(fault, &unread, &closed, has_ever_answered),
        };
        fault.stderr = closed.exit.stderr;
        (closed.exit.status.is_none(), fault)
    }

    pub(super) fn into_closing(self) -> Closing {
        Closing::new(self.process, self.unread, self.last)
    }

    pub(super) async fn kill(self) {
        self.process.kill().await;
    }
}
