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

/// A wait for the answer that is left over is longer than the slowest so far by up to this much.
const MAX_MARGIN: Duration = Duration::from_millis(500);

/// How the questions and answers stand.
pub(super) struct LastExchange {
    /// When the last answer came, or the open question was asked.
    pub(super) at: Instant,
    pub(super) has_open_question: bool,
    /// The longest that an answer has taken, apart from the first.
    pub(super) slowest: Duration,
    pub(super) move_timeout: Duration,
}

impl LastExchange {
    /// The longest that an answer is expected to take.
    fn patience(&self) -> Duration {
        self.move_timeout
            .min(self.slowest + self.slowest.min(MAX_MARGIN))
    }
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
    pub(super) extra_answer: Option<Fault>,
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
    /// Whether the check for extra moves has run to its end.
    is_checked: bool,
}

/// The moves that have come since the questions stopped.
#[derive(Default)]
struct Moves {
    /// 1 while a question is open.
    owed: usize,
    surplus: usize,
    first_surplus: Option<Instant>,
    is_endless: bool,
    has_surplus_before_close: bool,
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

    /// A few moves may be the first of endless ones, unless the count `is_complete`.
    fn extra_answer(&self, is_complete: bool, stderr: Vec<String>) -> Option<Fault> {
        let has_few = is_complete && self.surplus > 0 && !self.is_endless;
        (self.has_surplus_before_close || has_few).then(|| Fault {
            stderr,
            ..answers::extra_moves()
        })
    }
}

impl Closing {
    /// `unread` is the output that has not been taken as an answer.
    pub(super) fn new(process: Process, mut unread: Vec<u8>, last: LastExchange) -> Self {
        let mut moves = Moves {
            owed: usize::from(last.has_open_question),
            ..Moves::default()
        };
        moves.add(answers::take_moves(&mut unread));
        Self {
            process,
            last,
            unread,
            late_output: Vec::new(),
            moves,
            is_checked: false,
        }
    }

    /// Checks for extra moves when the run is over. An open question first gets the rest of its time.
    /// If this is cancelled, another call goes on from where it was.
    pub(super) async fn check(&mut self) {
        if self.moves.owed > 0 && !self.is_checked {
            // tokio's own timeouts are used here, because a program goes on while the arena is suspended.
            let left = self
                .last
                .move_timeout
                .saturating_sub(self.last.at.elapsed());
            self.is_checked = timeout(left, self.next_move()).await != Ok(true);
        }
        self.check_within(WATCH_TIME).await;
    }

    /// Closes the input once the program is quiet, and then counts its moves. It returns when the
    /// program has ended, or they are endless, or none has come for `first_wait`.
    pub(super) async fn check_within(&mut self, first_wait: Duration) {
        if self.is_checked {
            return;
        }
        if self.process.is_input_open() {
            self.wait_until_quiet().await;
            self.moves.has_surplus_before_close = self.moves.surplus > 0;
            self.process.close_input();
        }
        while !self.is_over() {
            let wait = match self.moves.surplus {
                0 => first_wait,
                _ => WATCH_TIME.max(self.last.patience()),
            };
            if timeout(wait, self.next_move()).await != Ok(true) {
                break;
            }
        }
        self.is_checked = true;
    }

    async fn wait_until_quiet(&mut self) {
        let start = self.unread.len();
        self.process.read_now(&mut self.unread);
        self.count_from(start);
        while self.moves.surplus == 0
            && timeout_at(self.last.at + self.last.patience(), self.next_move()).await == Ok(true)
        {
        }
    }

    /// Whether there is nothing more to wait for.
    pub(super) fn is_over(&self) -> bool {
        let is_stuck = self.is_checked && self.moves.owed > 0;
        self.process.has_ended() || self.moves.is_endless || is_stuck
    }

    /// The fault, if the moves so far show one.
    pub(super) fn extra_answer(&self) -> Option<Fault> {
        self.moves
            .extra_answer(self.is_checked, self.process.stderr())
    }

    /// Waits for the program to save its state and exit.
    pub(super) async fn wait_for_exit(&mut self) {
        // Moves that start only now are judged afresh.
        self.is_checked = false;
        let exit = async { while !self.is_over() && self.next_move().await {} };
        timeout(SAVE_TIMEOUT, exit).await.ok();
        self.is_checked = true;
    }

    /// Kills all that is left of the program.
    pub(super) async fn finish(mut self) -> Closed {
        let start = self.unread.len();
        let exit = self.process.finish(&mut self.unread).await;
        keep(&mut self.late_output, &self.unread[start..]);
        self.unread.push(b'\n');
        self.moves.add(answers::take_moves(&mut self.unread));
        let end = match exit.status {
            _ if self.moves.is_endless => End::MissedEndOfInput,
            Some(_) => End::Exited,
            None if self.moves.owed > 0 => End::Stuck,
            None => End::Killed,
        };
        let is_complete = self.is_checked || exit.status.is_some();
        Closed {
            end,
            extra_answer: self.moves.extra_answer(is_complete, exit.stderr.clone()),
            exit,
            late_output: self.late_output,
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
        if count > 0 && self.moves.owed > 0 {
            self.last.slowest = self.last.slowest.max(self.last.at.elapsed());
            self.last.at = Instant::now();
        }
        self.moves.add(count);
        count
    }
}

fn keep(kept: &mut Vec<u8>, output: &[u8]) {
    kept.extend(output.iter().take(KEPT_BYTES - kept.len()));
}
