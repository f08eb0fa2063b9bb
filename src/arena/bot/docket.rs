//! Which questions are asked next, and which of them a fault belongs to.
//!
//! A fault in a batch could be any of its questions'. So they are asked again, one at a time.

use std::collections::{BTreeMap, VecDeque};

use tokio::sync::oneshot;

use super::conversation::Answer;
use crate::arena::fault::Fault;

/// A batch takes no more questions once it has this much text.
const BATCH_BYTES: usize = 64 << 10;

/// Which match a question is from.
#[derive(Clone, Copy)]
pub(in crate::arena) struct MatchTag {
    /// The number that the program knows the match by.
    pub(in crate::arena) number: u64,
    /// Whether each answer must be checked by a pause before it is passed on. That is slow, but the
    /// answer then needs no receipt.
    pub(in crate::arena) is_careful: bool,
}

impl MatchTag {
    /// The usual tag, whose answers come at once.
    pub(in crate::arena) fn quick(number: u64) -> Self {
        Self {
            number,
            is_careful: false,
        }
    }
}

pub(super) struct Question {
    pub(super) tag: MatchTag,
    pub(super) line: Vec<u8>,
    pub(super) reply: oneshot::Sender<Result<Answer, Fault>>,
}

/// The questions that have not been answered.
#[derive(Default)]
pub(super) struct Docket {
    /// Each match's question, with the oldest match first.
    waiting: BTreeMap<u64, Question>,
    /// The questions that have been sent.
    batch: Vec<Question>,
    /// The questions of a batch that had a fault, with the likeliest cause of it last.
    retries: VecDeque<Question>,
    /// That batch's fault, until it happens again on one of them.
    unplaced_fault: Option<Fault>,
}

impl Docket {
    pub(super) fn add(&mut self, question: Question) {
        self.waiting.insert(question.tag.number, question);
    }

    pub(super) fn batch(&self) -> &[Question] {
        &self.batch
    }

    /// Moves up to `size` questions into the batch. One that is asked again goes alone.
    pub(super) fn fill_batch(&mut self, size: usize) {
        if let Some(retry) = self.retries.pop_front() {
            return self.batch.push(retry);
        }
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

    /// Passes on the batch's answers.
    pub(super) fn answer(&mut self, answers: impl Iterator<Item = Answer>) {
        for (question, answer) in self.batch.drain(..).zip(answers) {
            let unplaced_fault = self.unplaced_fault.take_if(|_| self.retries.is_empty());
            question
                .reply
                .send(unplaced_fault.map_or(Ok(answer), Err))
                .ok();
        }
    }

    /// Fails the match that a fault belongs to, or sets out to find it. `progress` is how many of
    /// the batch seemed to have been answered.
    pub(super) fn blame(&mut self, mut fault: Fault, progress: usize) {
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
    }
}
