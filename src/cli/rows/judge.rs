//! The format of online judges: a count, then that many numbers however wrapped, repeated.

use std::collections::VecDeque;
use std::{io, mem};

use super::record::{Entry, Record};
use crate::wire::pb;

/// Regroups records into rows.
#[derive(Default)]
pub(super) struct Judge {
    /// Numbers that have been read but not yet given to a row.
    pending: VecDeque<i64>,
    /// The line that the last of them is on.
    line: u64,
    /// The first problem among them, and its line.
    problem: Option<(u64, String)>,
    has_stopped: bool,
}

impl Judge {
    pub(super) fn next(
        &mut self,
        records: &mut impl Iterator<Item = io::Result<Record>>,
    ) -> io::Result<Option<Entry>> {
        if self.has_stopped || !self.fill(1, records)? && self.problem.is_none() {
            return Ok(None);
        }
        let (line, count) = (self.line, self.pending.pop_front().unwrap_or_default());
        let Ok(length @ 1..) = usize::try_from(count) else {
            if count < 0 {
                return Ok(self.stop(line, format!("the count {count} is negative")));
            }
            let has_more = self.problem.is_some() || self.fill(1, records)?;
            let problem = || format!("more follows the 0 on line {line} that ends the input");
            return Ok(has_more
                .then(problem)
                .and_then(|problem| self.stop(self.line, problem)));
        };
        if !self.fill(length, records)? {
            let found = self.pending.len();
            return Ok(self.stop(
                line,
                format!("the count is {count}, but only {found} numbers follow"),
            ));
        }
        let nums = if self.pending.len() == length {
            mem::take(&mut self.pending).into()
        } else if self.problem.is_none() {
            self.pending.drain(..length).collect()
        } else {
            // The problem may be in the next count.
            return Ok(self.stop(line, String::new()));
        };
        let request = pb::PredictRequest {
            nums,
            ..Default::default()
        };
        Ok(Some(match self.problem.take() {
            Some((line, problem)) => Entry {
                line,
                request: Err(problem),
            },
            None => Entry {
                line,
                request: Ok(request),
            },
        }))
    }

    /// Reads until `length` numbers are pending. Returns whether the input had that many.
    fn fill(
        &mut self,
        length: usize,
        records: &mut impl Iterator<Item = io::Result<Record>>,
    ) -> io::Result<bool> {
        while self.pending.len() < length {
            let Some(record) = records.next().transpose()? else {
                return Ok(false);
            };
            self.line = record.line;
            self.problem = self
                .problem
                .take()
                .or(record.problem.map(|problem| (record.line, problem)));
            if self.pending.is_empty() {
                self.pending = record.request.nums.into();
            } else {
                self.pending.extend(record.request.nums);
            }
        }
        Ok(true)
    }

    /// Gives up, since it is no longer clear where rows start. An earlier problem is the cause.
    fn stop(&mut self, line: u64, problem: String) -> Option<Entry> {
        self.has_stopped = true;
        let (line, problem) = self.problem.take().unwrap_or((line, problem));
        Some(Entry {
            line,
            request: Err(format!("{problem}; reading stops here")),
        })
    }
}
