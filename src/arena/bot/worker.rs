//! Looking after one copy of a program: what it is asked next, and which match a fault fails.
//!
//! An answer does not say which question it is for. So questions go out in batches, and no answer is
//! passed on until the whole batch has exactly one for each. A fault in a batch could be any
//! question's, so from then on they are asked one at a time, starting with that batch's.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::conversation::{Answer, Conversation, Patience};
use super::pace::Pace;
use super::program::Program;
use crate::arena::fault::{Fault, FaultKind};

/// How much longer the first answer may take, while the program starts.
const START_UP: Duration = Duration::from_secs(10);

/// After a restart it may take twice as long as it did then, and this much more.
const RESTART_SLACK: Duration = Duration::from_secs(1);

/// A batch takes no more questions once it has this much text.
const BATCH_BYTES: usize = 64 << 10;

/// A program that has never given a move is broken after this many faults, or two timeouts.
const MAX_FAULTS_AT_START: u32 = 6;

pub(super) enum Request {
    Ask(Question),
    /// Asks to be told, by the sender being dropped, once the program has been silent for a while.
    Check(oneshot::Sender<()>),
}

pub(super) struct Question {
    pub(super) match_number: u64,
    pub(super) line: Vec<u8>,
    pub(super) reply: oneshot::Sender<Result<Answer, Fault>>,
}

/// The way to reach a worker.
pub(super) struct Mailbox {
    pub(super) requests: mpsc::UnboundedSender<Request>,
    /// Why the worker gave up. It is set before any request is dropped for that reason.
    pub(super) fatal_fault: Arc<OnceLock<Fault>>,
}

pub(super) struct Worker {
    program: Program,
    patience: Patience,
    requests: mpsc::UnboundedReceiver<Request>,
    fatal_fault: Arc<OnceLock<Fault>>,
    /// Each match's question, with the oldest match first.
    waiting: BTreeMap<u64, Question>,
    checks: Vec<oneshot::Sender<()>>,
    /// The questions that are outstanding.
    batch: Vec<Question>,
    /// The questions of a batch that had a fault, with the likeliest cause of it last.
    retries: VecDeque<Question>,
    /// That batch's fault, until it happens again on one of them.
    unplaced_fault: Option<Fault>,
    pace: Pace,
    last_answer: Option<Instant>,
    faults: u32,
}

impl Worker {
    pub(super) fn new(program: Program, move_timeout: Duration) -> (Self, Mailbox) {
        let (sender, requests) = mpsc::unbounded_channel();
        let mailbox = Mailbox {
            requests: sender,
            fatal_fault: Arc::default(),
        };
        let worker = Self {
            program,
            patience: Patience {
                move_timeout,
                start_up: START_UP,
            },
            requests,
            fatal_fault: Arc::clone(&mailbox.fatal_fault),
            waiting: BTreeMap::new(),
            checks: Vec::new(),
            batch: Vec::new(),
            retries: VecDeque::new(),
            unplaced_fault: None,
            pace: Pace::default(),
            last_answer: None,
            faults: 0,
        };
        (worker, mailbox)
    }

    pub(super) async fn start_program(&self) -> Result<Conversation> {
        Conversation::start(&self.program, self.patience).await
    }

    /// Works until it is dismissed or gives up. Returns whether the program then had to be killed.
    pub(super) async fn run(
        mut self,
        mut conversation: Conversation,
        dismissal: CancellationToken,
    ) -> bool {
        let mut fatal_fault = loop {
            let conversing = self.converse(&mut conversation);
            let Some(fault) = dismissal.run_until_cancelled(conversing).await else {
                return conversation.end().await;
            };
            let progress = conversation.progress();
            let fault = conversation
                .end_after(fault, self.last_answer.is_some())
                .await;
            if let Err(fatal_fault) = self.blame(fault, progress) {
                break fatal_fault;
            }
            conversation = match self.start_program().await {
                Ok(conversation) => conversation,
                Err(error) => break Fault::new(FaultKind::Crash, format!("{error:#}")),
            };
        };
        fatal_fault.is_fatal = true;
        self.fatal_fault.set(fatal_fault).ok();
        false
    }

    /// Asks batch after batch, until the program does something wrong.
    async fn converse(&mut self, conversation: &mut Conversation) -> Fault {
        loop {
            if let Err(fault) = self.ask_batch(conversation).await {
                return fault;
            }
        }
    }

    async fn ask_batch(&mut self, conversation: &mut Conversation) -> Result<(), Fault> {
        self.gather_batch(conversation).await?;
        let start = Instant::now();
        let lines = self.batch.iter().map(|question| &question.line[..]);
        let answers = conversation.exchange(lines).await?;
        if self.last_answer.replace(Instant::now()).is_none() {
            self.patience.start_up = 2 * start.elapsed() + RESTART_SLACK;
        }
        let times = answers.iter().filter_map(|answer| answer.thinking);
        if let Some(pause) = self.pace.note(times)
            && let Ok(extra_answer) = timeout(pause, conversation.listen()).await
        {
            return Err(extra_answer);
        }
        for (question, answer) in self.batch.drain(..).zip(answers) {
            let unplaced_fault = self.unplaced_fault.take_if(|_| self.retries.is_empty());
            question
                .reply
                .send(unplaced_fault.map_or(Ok(answer), Err))
                .ok();
        }
        Ok(())
    }

    /// Waits until there is something to ask, and answers checks meanwhile.
    async fn gather_batch(&mut self, conversation: &mut Conversation) -> Result<(), Fault> {
        loop {
            while let Ok(request) = self.requests.try_recv() {
                self.accept(request);
            }
            self.fill_batch();
            if !self.batch.is_empty() {
                return Ok(());
            }
            let silent_since = self.last_answer.unwrap_or_else(Instant::now);
            let in_step_at = silent_since + self.pace.last_pause();
            tokio::select! {
                biased;
                extra_answer = conversation.listen() => return Err(extra_answer),
                Some(request) = self.requests.recv() => self.accept(request),
                () = sleep_until(in_step_at), if !self.checks.is_empty() => self.checks.clear(),
            }
        }
    }

    fn accept(&mut self, request: Request) {
        match request {
            Request::Ask(question) => drop(self.waiting.insert(question.match_number, question)),
            Request::Check(check) => self.checks.push(check),
        }
    }

    fn fill_batch(&mut self) {
        self.batch.extend(self.retries.pop_front());
        let size = match self.faults {
            0 => self.pace.batch_size(self.patience.move_timeout),
            _ => 1,
        };
        let mut bytes = 0;
        while self.batch.len() < size
            && bytes < BATCH_BYTES
            && let Some((_, question)) = self.waiting.pop_first()
        {
            // When a run stops early, the matches that were under way are dropped.
            if !question.reply.is_closed() {
                bytes += question.line.len();
                self.batch.push(question);
            }
        }
    }

    /// Fails the match that a fault belongs to, or sets out to find it. `progress` is how many of
    /// the batch seemed to have been answered. It returns the fault if there is no use in going on.
    fn blame(&mut self, mut fault: Fault, progress: usize) -> Result<(), Fault> {
        let is_starting = self.last_answer.is_none();
        if is_starting
            && fault.kind == FaultKind::Crash
            && let Some(mistake) = self.program.likely_mistake()
        {
            fault.message += &format!("; {mistake}");
        }
        self.faults = self.faults.saturating_add(match fault.kind {
            FaultKind::Timeout => MAX_FAULTS_AT_START / 2,
            _ => 1,
        });
        if fault.kind == FaultKind::ExtraAnswer || is_starting && self.faults >= MAX_FAULTS_AT_START
        {
            return Err(fault);
        }
        let count = self.batch.len();
        if count > 1 {
            let likeliest = self.batch.remove(progress.min(count - 1));
            self.retries.extend(self.batch.drain(..).chain([likeliest]));
            fault.message += &format!(
                "; it did not happen again when the {count} rows that had been sent together were asked one by one, so this row is only the likeliest"
            );
            self.unplaced_fault = Some(fault);
        } else if let Some(question) = self.batch.pop() {
            self.unplaced_fault = None;
            question.reply.send(Err(fault)).ok();
        }
        Ok(())
    }
}
