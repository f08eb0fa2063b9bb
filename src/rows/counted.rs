//! The formats of online judges, where a count comes before each row, however the lines break.

use std::collections::VecDeque;
use std::mem;

use anyhow::{Result, bail, ensure};

use super::item::{Record, Records};

/// Regroups records into rows.
pub(super) struct Counted {
    records: Records,
    /// Whether the number of cases comes first, and has not been read yet.
    expects_cases: bool,
    cases_left: Option<usize>,
    /// The numbers that have been read and are not yet in a row, and the last one's line.
    pending: VecDeque<i64>,
    line: u64,
    /// The first problem among them, and its line.
    problem: Option<Stop>,
    has_stopped: bool,
}

/// A problem, and its line, after which it is not clear where rows start.
#[derive(Debug, thiserror::Error)]
#[error("{1}")]
struct Stop(u64, String);

impl Counted {
    pub(super) fn new(records: Records, expects_cases: bool) -> Self {
        Self {
            records,
            expects_cases,
            cases_left: None,
            pending: VecDeque::new(),
            line: 0,
            problem: None,
            has_stopped: false,
        }
    }

    fn read(&mut self) -> Result<Option<Record>> {
        if mem::take(&mut self.expects_cases) {
            self.cases_left = self.count()?;
        }
        let (count, line) = (self.count()?, self.line);
        let length = match (count, self.cases_left) {
            (None, None | Some(0)) => return Ok(None),
            (None, Some(left)) => bail!(Stop(
                line,
                format!("the input ends with {left} of its cases missing")
            )),
            (Some(0), None | Some(0)) => {
                let problem = format!("more follows the 0 on line {line} that ends the input");
                ensure!(self.count()?.is_none(), Stop(self.line, problem));
                return Ok(None);
            }
            (Some(_), Some(0)) => bail!(Stop(line, "more follows the last case".into())),
            (Some(length), _) => length,
        };
        self.cases_left = self.cases_left.map(|left| left - 1);
        let found = self.fill(length)?;
        let mut row = Record::at(line);
        if found == length {
            row.nums = mem::take(&mut self.pending).into();
            self.problem
                .take()
                .into_iter()
                .for_each(|Stop(line, problem)| row.fail(line, problem));
        } else {
            self.stop_at_problem()?;
            let problem = || format!("the count is {length}, but only {found} numbers follow");
            ensure!(found > length, Stop(line, problem()));
            row.nums = self.pending.drain(..length).collect();
        }
        Ok(Some(row))
    }

    fn count(&mut self) -> Result<Option<usize>> {
        self.fill(1)?;
        let count = self.pending.pop_front();
        if count.is_none_or(|count| count <= 0) {
            self.stop_at_problem()?;
        }
        let negative = |count: i64| Stop(self.line, format!("the count {count} is negative"));
        Ok(count
            .map(|count| count.try_into().map_err(|_| negative(count)))
            .transpose()?)
    }

    /// A bad cell that may be a count hides where every later row starts.
    fn stop_at_problem(&mut self) -> Result<()> {
        self.problem.take().map_or(Ok(()), |stop| Err(stop.into()))
    }

    /// Reads until `length` numbers are pending or the input ends, and returns how many are.
    fn fill(&mut self, length: usize) -> Result<usize> {
        while self.pending.len() < length
            && let Some(mut record) = self.records.next().transpose()?
        {
            if !record.extras.moves.is_empty() {
                record.fail(record.line, "an object with moves needs --format rows");
            }
            self.line = record.line;
            self.problem = self
                .problem
                .take()
                .or(record.problem.map(|it| Stop(record.line, it)));
            if self.pending.is_empty() {
                self.pending = record.nums.into();
            } else {
                self.pending.extend(record.nums);
            }
        }
        Ok(self.pending.len())
    }
}

impl Iterator for Counted {
    type Item = Result<Record>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.has_stopped {
            return None;
        }
        let row = self.read().or_else(|error| {
            let Stop(line, problem) = error.downcast()?;
            self.has_stopped = true;
            Ok(Some(Record::failed(
                line,
                format!("{problem}; reading stops here"),
            )))
        });
        row.transpose()
    }
}
