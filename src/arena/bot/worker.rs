//! Looking after one copy of a program, so that no match counts an answer to another question.
//!
//! An answer does not say which question it is for, so there are two checks. A batch's answers are
//! passed on only when there is exactly one for each question. And each comes with a receipt, which
//! is honoured only once a pause has shown that the program had no further answer to give.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::Result;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::conversation::{Answer, Conversation, Patience};
use super::docket::{Docket, Question};
use super::program::Program;
use super::receipt::Receipts;
use super::tempo::Tempo;
use crate::arena::fault::{Fault, FaultKind};

/// How much longer the first answer may take, while the program starts.
const START_UP: Duration = Duration::from_secs(10);

/// After a restart it may take at most twice as long as it did then, and this much more.
const RESTART_SLACK: Duration = Duration::from_secs(1);

/// A program that has never given a move is broken after this many faults, or two timeouts.
const MAX_FAULTS_AT_START: u32 = 6;

/// The way to reach a worker.
pub(super) struct Mailbox {
    pub(super) questions: mpsc::UnboundedSender<Question>,
    /// Why the worker gave up. It is set before any question is dropped for that reason.
    pub(super) fatal_fault: Arc<OnceLock<Fault>>,
}

pub(super) struct Worker {
    program: Program,
    patience: Patience,
    questions: mpsc::UnboundedReceiver<Question>,
    docket: Docket,
    receipts: Receipts,
    tempo: Tempo,
    first_start: Instant,
    last_answer: Option<Instant>,
    /// Whether any copy of the program has ever given a move.
    is_proven: Arc<AtomicBool>,
    faults_at_start: u32,
    fatal_fault: Arc<OnceLock<Fault>>,
}

impl Worker {
    pub(super) fn new(
        program: Program,
        move_timeout: Duration,
        is_proven: Arc<AtomicBool>,
    ) -> (Self, Mailbox) {
        let (sender, questions) = mpsc::unbounded_channel();
        let mailbox = Mailbox {
            questions: sender,
            fatal_fault: Arc::default(),
        };
        let worker = Self {
            program,
            patience: Patience {
                move_timeout,
                start_up: START_UP,
            },
            questions,
            docket: Docket::default(),
            receipts: Receipts::default(),
            tempo: Tempo::new(Instant::now()),
            first_start: Instant::now(),
            last_answer: None,
            is_proven,
            faults_at_start: 0,
            fatal_fault: Arc::clone(&mailbox.fatal_fault),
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
            let mut fault = conversation
                .end_after(fault, self.is_proven.load(Relaxed))
                .await;
            if fault.kind == FaultKind::ExtraAnswer || self.is_broken_from_the_start(&mut fault) {
                break fault;
            }
            // Any answer that the process still owed has gone with it.
            self.receipts.settle(false);
            self.tempo.slow_down(Instant::now());
            self.docket.blame(fault, progress);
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
        let batch = self.docket.batch();
        let answers = conversation
            .exchange(batch.iter().map(|question| &question.line[..]))
            .await?;
        let now = Instant::now();
        if self.last_answer.replace(now).is_none() {
            self.patience.start_up = START_UP.min(2 * (now - self.first_start) + RESTART_SLACK);
            self.tempo.note_first(now - start);
            self.is_proven.store(true, Relaxed);
        }
        self.tempo
            .note(answers.iter().filter_map(|answer| answer.thinking));

        let is_careful = batch.iter().any(|question| question.tag.is_careful);
        let receipt = if is_careful || self.tempo.is_pause_due(now) {
            if let Ok(fault) = timeout(self.tempo.pause(), conversation.next_fault()).await {
                return Err(fault);
            }
            self.end_pause(true);
            None
        } else {
            Some(self.receipts.issue())
        };
        let with_receipt = |answer: Answer| Answer {
            receipt: receipt.clone(),
            ..answer
        };
        self.docket.answer(answers.into_iter().map(with_receipt));
        Ok(())
    }

    /// Waits until there is something to ask. If that takes long enough, it counts as a pause.
    async fn gather_batch(&mut self, conversation: &mut Conversation) -> Result<(), Fault> {
        loop {
            while let Ok(question) = self.questions.try_recv() {
                self.docket.add(question);
            }
            self.docket
                .fill_batch(self.tempo.batch_size(self.patience.move_timeout));
            if !self.docket.batch().is_empty() {
                return Ok(());
            }
            let pause_end = self.last_answer.unwrap_or_else(Instant::now) + self.tempo.pause();
            tokio::select! {
                biased;
                extra_answer = conversation.next_extra_answer() => return Err(extra_answer),
                Some(question) = self.questions.recv() => self.docket.add(question),
                () = sleep_until(pause_end), if self.receipts.are_outstanding() => {
                    self.end_pause(conversation.is_sound());
                }
            }
        }
    }

    fn end_pause(&mut self, was_silent: bool) {
        self.receipts.settle(was_silent);
        self.tempo.end_pause(Instant::now());
    }

    /// Counts a fault of a program that has never given a move, and adds any likely cause to it.
    fn is_broken_from_the_start(&mut self, fault: &mut Fault) -> bool {
        if self.is_proven.load(Relaxed) {
            return false;
        }
        if fault.kind == FaultKind::Crash
            && let Some(mistake) = self.program.likely_mistake()
        {
            fault.message += &format!("; {mistake}");
        }
        self.faults_at_start += match fault.kind {
            FaultKind::Timeout => MAX_FAULTS_AT_START / 2,
            _ => 1,
        };
        self.faults_at_start >= MAX_FAULTS_AT_START
    }
}
