//! The end of a process, which shows whether its answers were in step with the questions.
//!
//! A program that has doubled an answer is one behind from then on, and has a move left over at the
//! end. A program that misses the end of its input writes moves too, but only once that is closed.
//! So the input stays open until the program has been quiet for longer than it takes over an answer.

use std::time::Duration;

use tokio::time::{Instant, timeout, timeout_at};

use super::answers;
use super::process::{Exit, Process};
use crate::arena::fault::Fault;

/// How long a program that is still running is watched for a move, at least.
pub(super) const WATCH_TIME: Duration = Duration::from_millis(1500);

/// How long a program has to save its state and exit when the run is over.
const SAVE_TIMEOUT: Duration = Duration::from_mins(1);

/// Moves are without end if there are `FLOOD` of them, or `TRICKLE` over at least `TRICKLE_TIME`.
const FLOOD: usize = 1000;
const TRICKLE: usize = 5;
const TRICKLE_TIME: Duration = Duration::from_secs(1);

/// How much of the late output is kept, to explain a fault.
const KEPT_BYTES: usize = 4 << 10;

/// What had happened when the questions stopped.
pub(super) struct LastExchange {
    /// When the last answer came, or the open question was asked.
    pub(super) at: Instant,
    /// When the time for the open question runs out, if there is one.
    pub(super) answer_due: Option<Instant>,
    /// The longest that an answer is expected to take.
    pub(super) patience: Duration,
}

/// How a process ended.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub(crate) enum End {
    Exited,
    /// It was killed, because it wrote moves without end once its input was closed.
    MissedEndOfInput,
    /// It was killed, because it did not answer its open question.
    Stuck,
    /// It was killed while it may have been saving its state.
    Killed,
}

/// All that is known of a process that is gone.
pub(super) struct Closed {
    pub(super) end: End,
    pub(super) exit: Exit,
    pub(super) has_extra_moves: bool,
    /// The start of what it wrote after the questions stopped.
    pub(super) late_output: Vec<u8>,
}

/// A process that will be asked nothing more.
pub(super) struct Closing {
    process: Process,
    last: LastExchange,
    unread: Vec<u8>,
    late_output: Vec<u8>,
    moves: Moves,
}

/// The moves that have come since the questions stopped.
#[derive(Default)]
struct Moves {
    /// 1 while a question is open.
    owed: usize,
    surplus: usize,
    first_surplus: Option<Instant>,
    is_endless: bool,
    /// Whether there was a surplus before the input was closed.
    was_early: bool,
}

impl Moves {
    fn add(&mut self, count: usize) {
        let surplus = count.saturating_sub(self.owed);
        self.owed = self.owed.saturating_sub(count);
        if surplus > 0 {
            self.surplus += surplus;
            let span = self
                .first_surplus
                .get_or_insert_with(Instant::now)
                .elapsed();
            self.is_endless |=
                self.surplus >= FLOOD || self.surplus >= TRICKLE && span >= TRICKLE_TIME;
        }
    }

    fn has_extra(&self) -> bool {
        self.was_early || self.surplus > 0 && !self.is_endless
    }
}

impl Closing {
    /// `unread` is the output that has not been taken as an answer.
    pub(super) fn new(process: Process, mut unread: Vec<u8>, last: LastExchange) -> Self {
        let mut moves = Moves {
            owed: usize::from(last.answer_due.is_some()),
            ..Moves::default()
        };
        moves.add(answers::take_moves(&mut unread));
        moves.was_early = moves.surplus > 0;
        Self {
            process,
            last,
            unread,
            late_output: Vec::new(),
            moves,
        }
    }

    /// Closes the input once the program is quiet, and then counts its moves. It returns when the
    /// program has ended, or they are endless, or none has come for `first_wait`.
    pub(super) async fn check(&mut self, first_wait: Duration) {
        let start = self.unread.len();
        self.process.read_now(&mut self.unread);
        let has_answered = self.count_from(start) > 0;
        let mut quiet_since = if has_answered {
            Instant::now()
        } else {
            self.last.at
        };
        // tokio's own timeout is used here, because a program goes on while the arena is suspended.
        while self.moves.surplus == 0
            && timeout_at(quiet_since + self.last.patience, self.next_move()).await == Ok(true)
        {
            quiet_since = Instant::now();
        }
        self.moves.was_early = self.moves.surplus > 0;
        self.process.close_input();

        let mut wait = first_wait;
        while !self.is_over() && timeout(wait, self.next_move()).await == Ok(true) {
            if self.moves.surplus > 0 {
                wait = WATCH_TIME.max(self.last.patience);
            }
        }
    }

    /// Whether there is nothing more to wait for.
    pub(super) fn is_over(&self) -> bool {
        self.process.has_ended() || self.moves.is_endless
    }

    /// The fault, if the moves so far show one.
    pub(super) fn extra_answer(&self) -> Option<Fault> {
        self.moves.has_extra().then(|| Fault {
            stderr: self.process.stderr(),
            ..answers::extra_moves()
        })
    }

    /// Waits for the answer to any open question, for the rest of its time. It returns whether the
    /// program may still be saving its state.
    pub(super) async fn wait_for_answer(&mut self) -> bool {
        if let Some(due) = self.last.answer_due.filter(|_| self.moves.owed > 0) {
            timeout_at(due, self.next_move()).await.ok();
        }
        self.moves.owed == 0 && !self.is_over()
    }

    /// Waits for the program to save its state and exit.
    pub(super) async fn wait_for_exit(&mut self) {
        let exit = async { while !self.is_over() && self.next_move().await {} };
        timeout(SAVE_TIMEOUT, exit).await.ok();
    }

    /// Kills all that is left of the program.
    pub(super) async fn finish(self) -> Closed {
        let Self {
            process,
            mut unread,
            mut late_output,
            mut moves,
            ..
        } = self;
        let start = unread.len();
        let exit = process.finish(&mut unread).await;
        keep(&mut late_output, &unread[start..]);
        unread.push(b'\n');
        moves.add(answers::take_moves(&mut unread));
        let end = match exit.status {
            _ if moves.is_endless => End::MissedEndOfInput,
            Some(_) => End::Exited,
            None if moves.owed > 0 => End::Stuck,
            None => End::Killed,
        };
        Closed {
            end,
            exit,
            has_extra_moves: moves.has_extra(),
            late_output,
        }
    }

    /// Waits for a move, and returns whether one came before the program ended.
    async fn next_move(&mut self) -> bool {
        loop {
            let start = self.unread.len();
            self.unread.reserve(KEPT_BYTES);
            if !self.process.read_until_end(&mut self.unread).await {
                return false;
            } else if self.count_from(start) > 0 {
                return true;
            }
        }
    }

    /// Counts the moves that are completed by the output from `start` on.
    fn count_from(&mut self, start: usize) -> usize {
        keep(&mut self.late_output, &self.unread[start..]);
        let count = answers::take_moves(&mut self.unread);
        self.moves.add(count);
        count
    }
}

fn keep(kept: &mut Vec<u8>, output: &[u8]) {
    kept.extend(output.iter().take(KEPT_BYTES - kept.len()));
}
