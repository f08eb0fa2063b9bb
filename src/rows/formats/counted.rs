//! Reading the formats in which a count comes before each row, however the lines break.

use std::collections::VecDeque;
use std::mem;

use anyhow::{Result, bail};

use super::counts::{Count, Counts};
use crate::rows::entry::Item;

type Items = Box<dyn Iterator<Item = Result<Item>> + Send>;

/// Regroups items into rows.
pub(in crate::rows) struct Counted {
    items: Items,
    counts: Counts,
    /// The numbers that have been read and are not yet in a row.
    pending: VecDeque<i64>,
    /// The line of the last of them.
    line: u64,
    /// The first problem among them.
    problem: Option<Stop>,
    has_stopped: bool,
}

/// A problem after which it is not clear where rows start.
#[derive(Debug, thiserror::Error)]
#[error("{problem}")]
struct Stop {
    line: u64,
    problem: String,
}

impl Counted {
    pub(in crate::rows) fn new(items: Items, has_cases: bool) -> Self {
        Self {
            items,
            counts: Counts::new(has_cases),
            pending: VecDeque::new(),
            line: 0,
            problem: None,
            has_stopped: false,
        }
    }

    fn read(&mut self) -> Result<Option<Item>> {
        while let Some(number) = self.next_count()? {
            let count = self.counts.read(number, self.line);
            let count = count.map_err(|problem| self.stop(problem))?;
            if let Count::OfRow(length) = count {
                return self.read_row(length).map(Some);
            }
        }
        self.counts.finish().map_err(|problem| self.stop(problem))?;
        Ok(None)
    }

    fn stop(&self, problem: String) -> Stop {
        let line = self.line;
        Stop { line, problem }
    }

    fn next_count(&mut self) -> Result<Option<i64>> {
        self.fill(1)?;
        let count = self.pending.pop_front();
        // A cell that is not a number is held as 0.
        if count.is_none_or(|count| count <= 0) {
            self.stop_at_problem()?;
        }
        Ok(count)
    }

    fn read_row(&mut self, length: usize) -> Result<Item> {
        let mut row = Item::at(self.line);
        self.fill(length)?;
        let found = self.pending.len();
        if found == length {
            row.numbers = mem::take(&mut self.pending).into();
            if let Some(Stop { line, problem }) = self.problem.take() {
                row.fail(line, problem);
            }
            return Ok(row);
        }
        self.stop_at_problem()?;
        if found < length {
            bail!(Stop {
                line: row.line,
                problem: format!("the count is {length}, but only {found} numbers follow"),
            });
        }
        row.numbers = self.pending.drain(..length).collect();
        Ok(row)
    }

    /// Stops at a bad cell, because it may be a count, and later rows cannot be found without it.
    fn stop_at_problem(&mut self) -> Result<(), Stop> {
        self.problem.take().map_or(Ok(()), Err)
    }

    /// Reads until `length` numbers are pending, or the input ends.
    fn fill(&mut self, length: usize) -> Result<()> {
        while self.pending.len() < length
            && let Some(mut item) = self.items.next().transpose()?
        {
            if !item.extras.moves.is_empty() {
                item.fail(item.line, "an object with moves needs --format rows");
            }
            let line = item.line;
            self.line = line;
            if let Some(problem) = item.problem {
                self.problem.get_or_insert(Stop { line, problem });
            }
            if self.pending.is_empty() {
                self.pending = item.numbers.into();
            } else {
                self.pending.extend(item.numbers);
            }
        }
        Ok(())
    }
}

impl Iterator for Counted {
    type Item = Result<Item>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_stopped {
            return None;
        }
        let row = self.read().or_else(|error| {
            let Stop { line, problem } = error.downcast()?;
            self.has_stopped = true;
            Ok(Some(Item::failed(
                line,
                format!("{problem}; reading stops here"),
            )))
        });
        row.transpose()
    }
}
