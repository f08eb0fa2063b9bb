//! Asking a user's program for moves. The arena writes a line with one question, and reads a line
//! with the move, before it writes the next.

mod answers;
mod closing;
mod command;
mod diagnosis;
mod group;
mod process;
mod question;
mod restarts;
mod session;
mod spin;
mod start_up;
mod stderr;

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio::sync::Mutex as AsyncMutex;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::fault::{Fault, FaultKind};
use crate::game::History;
pub(crate) use closing::End;
use closing::{Closing, WATCH_TIME};
pub(crate) use command::CommandLine;
pub(crate) use question::Protocol;
use restarts::Restarts;
pub(super) use session::Answer;
use session::ProgramSession;
use start_up::Allowance;
pub(crate) use start_up::StartUps;

/// The longest row that a program is asked about. A match's text grows with the square of this.
pub(crate) const MAX_ROW_LENGTH: usize = 10_000;

/// Which match a question is from.
#[derive(Clone, Copy)]
pub(super) struct MatchTag {
    /// The number that the program knows the match by.
    pub(super) number: u64,
    /// Tells apart the matches that run at once, and chooses the copy of the program.
    pub(super) slot: usize,
}

/// One or more copies of a user's program, each of which is restarted after a fault.
pub(crate) struct Program {
    protocol: Protocol,
    command: CommandLine,
    /// Each copy's session. It is `None` after a fault, until the next question restarts it.
    copies: Vec<AsyncMutex<Option<ProgramSession>>>,
    restarts: Mutex<Restarts>,
    allowance: Allowance,
}

/// A program that will be asked nothing more. Some of its copies may still be running.
pub(crate) struct Exiting<'a> {
    program: &'a Program,
    running: Vec<Closing>,
    ends: BTreeSet<End>,
}

impl Program {
    /// Starts `jobs` copies, beside the run's other `start_ups`. If that fails, the program is
    /// disqualified.
    pub(crate) async fn start(
        command: CommandLine,
        protocol: Protocol,
        jobs: usize,
        start_ups: &StartUps,
        move_timeout: Duration,
    ) -> Self {
        let (allowance, starting) = start_ups.add(jobs);
        let program = Self {
            protocol,
            command,
            copies: (0..jobs).map(|_| AsyncMutex::default()).collect(),
            restarts: Mutex::new(Restarts::new(move_timeout, starting)),
            allowance,
        };
        for (copy, session) in program.copies.iter().enumerate() {
            match program.start_copy(copy).await {
                Ok(started) => *session.lock().await = Some(started),
                Err(fault) => program.restarts.lock().disqualification = Some(fault),
            }
        }
        program
    }

    /// Runs `work` until `interrupt`, with a new process whose standard error is not shown. That
    /// process is then killed, so that it cannot overwrite what the rated one has saved.
    pub(super) async fn with_new_process<T>(
        &self,
        interrupt: &CancellationToken,
        work: impl AsyncFnOnce(&Self) -> T,
    ) -> Option<T> {
        let move_timeout = self.restarts.lock().timeouts.answer;
        let program = Self::start(
            self.command.silenced(),
            self.protocol,
            1,
            &StartUps::default(),
            move_timeout,
        )
        .await;
        let output = interrupt.run_until_cancelled(work(&program)).await;
        for copy in program.copies {
            if let Some(session) = copy.into_inner() {
                session.kill().await;
            }
        }
        output
    }

    async fn start_copy(&self, copy: usize) -> Result<ProgramSession, Fault> {
        let timeouts = self.restarts.lock().timeouts;
        let command = match self.copies.len() {
            1 => self.command.clone(),
            _ => self.command.numbered(copy + 1),
        };
        let started = ProgramSession::start(&command, timeouts, self.allowance.clone()).await;
        let fault = |error: anyhow::Error| Fault::new(FaultKind::Crash, format!("{error:#}"));
        started.map_err(|error| self.restarts.lock().give_up(fault(error)))
    }

    /// Asks for the next move of a match.
    pub(super) async fn ask(&self, tag: MatchTag, game: &History) -> Result<Answer, Fault> {
        let copy = tag.slot % self.copies.len();
        let mut held = self.copies[copy].lock().await;
        if let Some(fault) = &self.restarts.lock().fatal_fault {
            return Err(fault.clone());
        }
        let session = match &mut *held {
            Some(session) => session,
            None => held.insert(Box::pin(self.start_copy(copy)).await?),
        };
        match session.ask(&self.protocol.line(tag.number, game)).await {
            Ok(answer) => {
                if session.answers() == 1 {
                    self.restarts.lock().note_start_up(session.age());
                }
                Ok(answer)
            }
            Err(fault) => Err(self.stop_after(&mut held, fault).await),
        }
    }

    /// Stops a copy that has had a fault, and returns the fault with its likely cause.
    async fn stop_after(&self, held: &mut Option<ProgramSession>, fault: Fault) -> Fault {
        let Some(session) = held.take() else {
            return fault;
        };
        // Record this fault now, because the match may be cancelled during the wait below.
        if fault.kind == FaultKind::ExtraAnswer {
            self.restarts.lock().give_up(fault.clone());
        }
        let answers = session.answers();
        let has_ever_answered = self.restarts.lock().has_ever_answered;
        let (was_killed, mut fault) =
            Box::pin(session.shutdown_after(fault, has_ever_answered)).await;
        self.restarts.lock().kills += u64::from(was_killed);
        if !has_ever_answered
            && fault.kind == FaultKind::Crash
            && let Some(mistake) = self.command.likely_mistake()
        {
            fault.message += &format!("; {mistake}");
        }
        self.restarts.lock().note_fault(fault, answers)
    }

    /// Closes every copy's input, and checks its output for extra moves. Once `hurry` is cancelled,
    /// it soon leaves the rest of that to [`Exiting::wait`].
    pub(crate) async fn close(&self, hurry: &CancellationToken) -> Exiting<'_> {
        let check = async |copy: &AsyncMutex<Option<ProgramSession>>| {
            let mut closing = copy.lock().await.take()?.into_closing();
            let out_of_time = async {
                hurry.cancelled().await;
                sleep(WATCH_TIME).await;
            };
            tokio::select! {
                () = closing.check() => {}
                () = out_of_time => {}
            }
            Some(closing)
        };
        let checked = join_all(self.copies.iter().map(check)).await;
        let (over, running): (Vec<_>, Vec<_>) =
            checked.into_iter().flatten().partition(Closing::is_over);
        let ends = join_all(over.into_iter().map(|it| self.finish(it))).await;
        if let Some(fault) = running.iter().find_map(Closing::extra_answer) {
            self.restarts.lock().give_up(fault);
        }
        Exiting {
            program: self,
            running,
            ends: ends.into_iter().collect(),
        }
    }

    async fn finish(&self, closing: Closing) -> End {
        let closed = closing.finish().await;
        if let Some(fault) = closed.extra_answer {
            self.restarts.lock().give_up(fault);
        }
        closed.end
    }

    /// Whether no copy has yet answered or had a fault.
    pub(super) fn is_starting(&self) -> bool {
        self.restarts.lock().is_starting()
    }

    /// Whether it will be asked any more.
    pub(super) fn can_go_on(&self) -> bool {
        self.restarts.lock().fatal_fault.is_none()
    }

    /// Whether a match is waiting for one of its copies.
    pub(super) fn is_busy(&self) -> bool {
        self.copies.iter().any(|copy| copy.try_lock().is_err())
    }

    /// How many processes were killed after a fault.
    pub(crate) fn kills(&self) -> u64 {
        self.restarts.lock().kills
    }

    /// Why none of its matches can count: it could not start, or it gave an extra answer.
    pub(crate) fn disqualification(&self) -> Option<Fault> {
        self.restarts.lock().disqualification.clone()
    }
}

impl Exiting<'_> {
    /// Waits for the copies to exit, and kills them after a minute or at `kill`. It calls `on_saving`
    /// for each that it has to wait for, and returns the ways in which they ended.
    pub(crate) async fn wait(
        mut self,
        kill: &CancellationToken,
        on_saving: impl Fn(),
    ) -> BTreeSet<End> {
        let program = self.program;
        let end = async |mut closing: Closing| {
            let exit = async {
                closing.check().await;
                if !closing.is_over() {
                    on_saving();
                    closing.wait_for_exit().await;
                }
            };
            kill.run_until_cancelled(exit).await;
            program.finish(closing).await
        };
        self.ends
            .extend(join_all(self.running.into_iter().map(end)).await);
        self.ends
    }
}
