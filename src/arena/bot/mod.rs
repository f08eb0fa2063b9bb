//! Asking a user's program for moves. The program reads a line for each question, and writes a line
//! with its move.

mod answers;
mod conversation;
mod docket;
mod group;
mod process;
mod program;
mod question;
mod receipt;
mod stderr;
mod tempo;
mod worker;

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use parking_lot::Mutex;
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use super::fault::{Fault, FaultKind};
use crate::game::History;
use conversation::Answer;
pub(super) use docket::MatchTag;
use docket::Question;
pub(crate) use program::Program;
pub(crate) use question::Protocol;
pub(super) use receipt::Receipt;
use worker::{Mailbox, Worker};

/// The longest row that a program is asked about. A match's text grows with the square of this.
pub(crate) const MAX_ROW_LENGTH: usize = 10_000;

/// One or more copies of a user's program, each of which is restarted after a fault.
pub(crate) struct Bot {
    pub(super) protocol: Protocol,
    copies: Vec<Mailbox>,
    workers: Mutex<JoinSet<bool>>,
    dismissal: CancellationToken,
}

impl Bot {
    pub(crate) async fn start(
        program: &Program,
        protocol: Protocol,
        jobs: usize,
        move_timeout: Duration,
    ) -> Result<Self> {
        let mut copies = Vec::new();
        let mut workers = JoinSet::new();
        let dismissal = CancellationToken::new();
        let is_proven = Arc::default();
        for _ in 0..jobs {
            let (worker, mailbox) =
                Worker::new(program.clone(), move_timeout, Arc::clone(&is_proven));
            let conversation = worker.start_program().await?;
            workers.spawn(worker.run(conversation, dismissal.clone()));
            copies.push(mailbox);
        }
        Ok(Self {
            protocol,
            copies,
            workers: Mutex::new(workers),
            dismissal,
        })
    }

    /// Asks for the next move of a match. All of a match's questions go to the same copy, and each
    /// must wait for the answer to the last.
    pub(super) async fn ask(&self, tag: MatchTag, game: &History) -> Result<Answer, Fault> {
        let (reply, answer) = oneshot::channel();
        let question = Question {
            tag,
            line: self.protocol.line(tag.number, game),
            reply,
        };
        let copy = &self.copies[(tag.number % self.copies.len() as u64) as usize];
        copy.questions.send(question).ok();
        answer.await.unwrap_or_else(|_| {
            let stopped = || Fault::new(FaultKind::Crash, "the program was stopped");
            Err(copy.fatal_fault.get().cloned().unwrap_or_else(stopped))
        })
    }

    /// The fault, if a copy has written more moves than it was asked for.
    pub(super) fn extra_answer(&self) -> Option<&Fault> {
        let mut faults = self.copies.iter().filter_map(|copy| copy.fatal_fault.get());
        faults.find(|fault| fault.kind == FaultKind::ExtraAnswer)
    }

    /// Closes every copy's input and waits until they are gone. Returns whether any had to be killed.
    pub(crate) async fn dismiss(&self) -> bool {
        self.dismissal.cancel();
        let workers = mem::take(&mut *self.workers.lock());
        workers.join_all().await.contains(&true)
    }
}
