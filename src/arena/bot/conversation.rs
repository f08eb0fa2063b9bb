//! Questions and answers with one process, from its start to its first fault.

use std::future::pending;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::answers::Answers;
use super::process::{Exit, Process};
use super::program::Program;
use super::receipt::Receipt;
use crate::arena::clock::timeout;
use crate::arena::fault::{Fault, FaultKind};
use crate::game::Side;

/// How long a program has to exit after a fault. What it does meanwhile shows the fault's cause.
const EXIT_TIMEOUT: Duration = Duration::from_millis(500);

/// A program's move.
pub(in crate::arena) struct Answer {
    pub(in crate::arena) side: Side,
    /// How long the program thought. A first answer has no time, since most went on starting up.
    pub(in crate::arena) thinking: Option<Duration>,
    /// It is absent if the program is already known to have been in step.
    pub(in crate::arena) receipt: Option<Receipt>,
}

/// How long a program has for an answer.
#[derive(Clone, Copy)]
pub(super) struct Patience {
    pub(super) move_timeout: Duration,
    /// How much longer its first answer may take.
    pub(super) start_up: Duration,
}

pub(super) struct Conversation {
    process: Process,
    answers: Answers,
    patience: Patience,
    has_answered: bool,
    /// How many answers the latest exchange has returned.
    returned: usize,
    /// A fault that came between questions. The next question gets it.
    early_fault: Option<Fault>,
}

impl Conversation {
    pub(super) async fn start(program: &Program, patience: Patience) -> Result<Self> {
        Ok(Self {
            process: Process::start(program).await?,
            answers: Answers::default(),
            patience,
            has_answered: false,
            returned: 0,
            early_fault: None,
        })
    }

    /// How many of the latest exchange's questions seem to have been answered.
    pub(super) fn progress(&self) -> usize {
        self.returned + self.answers.count()
    }

    /// Sends some questions together, and returns an answer for each of them or for none.
    pub(super) async fn exchange(
        &mut self,
        lines: impl Iterator<Item = &[u8]>,
    ) -> Result<Vec<Answer>, Fault> {
        self.returned = 0;
        if let Some(fault) = self.early_fault.take() {
            return Err(fault);
        }
        for line in lines {
            self.process.send(line);
            self.answers.expect_another();
        }
        let mut times = Vec::new();
        loop {
            if let Some(moves) = self.answers.take_all() {
                self.returned = moves.len();
                let answer = |(side, thinking)| Answer {
                    side,
                    thinking,
                    receipt: None,
                };
                return Ok(moves.into_iter().zip(times).map(answer).collect());
            }
            let start = Instant::now();
            let limit = self.limit();
            let heard = timeout(limit, self.hear_more_than(times.len())).await;
            heard.unwrap_or_else(|| Err(self.timed_out()))?;
            // Past the limit, the arena itself must have been suspended.
            let elapsed = Some(start.elapsed()).filter(|&time| self.has_answered && time <= limit);
            // Answers that arrive together share the time that they took.
            let arrived = (self.answers.count() - times.len()) as u32;
            times.resize(self.answers.count(), elapsed.map(|time| time / arrived));
            self.has_answered = true;
        }
    }

    /// Listens while no question is outstanding, when any output is a fault.
    pub(super) async fn next_fault(&mut self) -> Fault {
        loop {
            if let Err(fault) = self.hear().await {
                return fault;
            }
        }
    }

    /// The same, but any other fault than an extra move is kept for the next question.
    pub(super) async fn next_extra_answer(&mut self) -> Fault {
        if self.is_sound() {
            let fault = self.next_fault().await;
            if fault.kind == FaultKind::ExtraAnswer {
                return fault;
            }
            self.early_fault = Some(fault);
        }
        pending().await
    }

    /// Whether it has had no fault.
    pub(super) fn is_sound(&self) -> bool {
        self.early_fault.is_none()
    }

    async fn hear_more_than(&mut self, count: usize) -> Result<(), Fault> {
        while self.answers.count() == count {
            self.hear().await?;
        }
        Ok(())
    }

    async fn hear(&mut self) -> Result<(), Fault> {
        let closed = || {
            Fault::new(
                FaultKind::Crash,
                "the program closed its output without answering",
            )
        };
        let output = self.process.receive().await.ok_or_else(closed)?;
        self.answers.push(output)
    }

    fn limit(&self) -> Duration {
        let Patience {
            move_timeout,
            start_up,
        } = self.patience;
        if self.has_answered {
            move_timeout
        } else {
            move_timeout.saturating_add(start_up)
        }
    }

    fn timed_out(&self) -> Fault {
        let limit = humantime::format_duration(self.patience.move_timeout);
        let mut message = format!("no answer came within {limit} (--move-timeout)");
        if !self.has_answered {
            message += &format!(" and {:.0?} more for starting up", self.patience.start_up);
        }
        Fault::new(FaultKind::Timeout, message)
    }

    /// Ends the program after a fault, and adds to the fault what that shows of its cause.
    /// `has_ever_answered` covers the program's earlier processes too.
    pub(super) async fn end_after(self, mut fault: Fault, has_ever_answered: bool) -> Fault {
        let grace = match fault.kind {
            FaultKind::ExtraAnswer => Duration::ZERO,
            _ => EXIT_TIMEOUT,
        };
        let exit = self.process.stop(grace).await;
        let is_silence = matches!(fault.kind, FaultKind::Crash | FaultKind::Timeout);
        if is_silence && (exit.was_early || exit.used_terminal) {
            fault.kind = FaultKind::Crash;
        }
        match (fault.kind, self.answers.unfinished_line()) {
            (FaultKind::Crash, _) => fault.message = explain_crash(&exit).unwrap_or(fault.message),
            (FaultKind::Timeout, Some(text)) => {
                fault.message +=
                    &format!("; the program wrote \"{text}\" but did not end the line");
            }
            (FaultKind::Timeout, None) => {
                fault.message += "; ";
                fault.message += explain_timeout(&exit, has_ever_answered);
            }
            _ => {}
        }
        fault.stderr = exit.stderr;
        fault
    }

    /// Ends the program when the run is over, and returns whether it had to be killed.
    pub(super) async fn end(self) -> bool {
        // A program that has never answered has nothing to save.
        let grace = match self.has_answered {
            true => self.patience.move_timeout,
            false => EXIT_TIMEOUT,
        };
        self.process.stop(grace).await.status.is_none() && self.has_answered
    }
}

fn explain_crash(exit: &Exit) -> Option<String> {
    if exit.used_terminal {
        return Some(
            "the program tried to use the terminal, as a password prompt does; it runs in the background, where it cannot".into(),
        );
    }
    let status = exit.status?;
    let mut message = format!("the program ended without answering ({status})");
    if status.success() {
        message += "; it must answer every line until its input ends";
    }
    Some(message)
}

/// Tells the causes of a timeout apart, by what the program did once its input was closed.
fn explain_timeout(exit: &Exit, has_ever_answered: bool) -> &'static str {
    match (
        exit.has_late_output,
        exit.status.is_some(),
        has_ever_answered,
    ) {
        (true, _, false) => {
            "the program answered only once its input was closed, so it must flush its output after each line, and not wait for the end of its input"
        }
        (true, _, true) => {
            "the answer came just afterwards, so the program was too slow or did not flush that line"
        }
        (false, true, _) => "the program read the row and printed nothing for it",
        (false, false, false) => {
            "the program was still starting, or still thinking about its first move"
        }
        (false, false, true) => "the program was still busy",
    }
}
