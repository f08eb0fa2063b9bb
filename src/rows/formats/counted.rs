//! Reading the formats in which a count comes before each row, however the lines break.

use std::collections::VecDeque;
use std::mem;

use anyhow::Result;

use super::counts::Counts;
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
    /// The first problem among them, and its line.
    problem: Option<(u64, String)>,
    has_stopped: bool,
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
        while !self.has_stopped {
            self.fill(1)?;
            let number = self.pending.pop_front();
            // A cell that is not a number is held as 0.
            if let Some(bad_count) = self.problem.take_if(|_| number.is_none_or(|it| it <= 0)) {
                return Ok(Some(self.stop(bad_count)));
            }
            let length = match number {
                Some(number) => self.counts.read(number, self.line),
                None => self.counts.finish().map(|()| None),
            };
            match length {
                Ok(Some(length)) => return self.read_row(length).map(Some),
                Ok(None) => self.has_stopped = number.is_none(),
                Err(problem) => return Ok(Some(self.stop((self.line, problem)))),
            }
        }
        Ok(None)
    }

    fn read_row(&mut self, length: usize) -> Result<Item> {
        let mut row = Item::at(self.line);
        self.fill(length)?;
        let found = self.pending.len();
        match self.problem.take() {
            Some((line, problem)) if found == length => row.fail(line, problem),
            // The bad cell may be a later row's count.
            Some(problem) => return Ok(self.stop(problem)),
            None if found < length => {
                let problem = format!("the count is {length}, but only {found} numbers follow");
                return Ok(self.stop((row.line, problem)));
            }
            None => {}
        }
        row.numbers = match found == length {
            true => mem::take(&mut self.pending).into(),
            false => self.pending.drain(..length).collect(),
        };
        Ok(row)
    }

    /// Ends with a problem after which it is not clear where rows start.
    fn stop(&mut self, (line, problem): (u64, String)) -> Item {
        self.has_stopped = true;
        Item::failed(line, problem + "; reading stops here")
    }

    /// Reads until `length` numbers are pending, or the input ends.
    fn fill(&mut self, length: usize) -> Result<()> {
        while self.pending.len() < length
            && let Some(mut item) = self.items.next().transpose()?
        {
            if !item.extras.moves.is_empty() {
                item.fail(item.line, "an object with moves needs --format rows");
            }
            item.check_joinable();
            self.line = item.line;
            self.problem = self
                .problem
                .take()
                .or(item.problem.map(|it| (item.line, it)));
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
        self.read().transpose()
    }
}
