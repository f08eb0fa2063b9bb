//! Refusing input that could be read as asked, but is laid out like another format.

use anyhow::{Result, bail, ensure};

use super::item::{Format, Note, Record, Shape};
use super::scanner::Scanner;

/// How many lines or rows must follow a pattern to show it, whatever comes after them.
const ENOUGH: usize = 8;

/// How many lines are held while the format is in question.
const MAX_HELD: usize = 10_000;

/// How many lines of an input that will be refused are read, to find the formats that fit it.
const MAX_READ: usize = 5_000_000;

/// Reads for as long as the format is in question, and returns those records. There is at least one.
pub(super) fn check(
    scanner: &mut Scanner,
    given: Option<Format>,
    joins_lines: bool,
    note: Note,
) -> Result<Vec<Record>> {
    let (mut judge, mut cases) = (
        Fit::default(),
        Fit {
            expects_cases: true,
            ..Fit::default()
        },
    );
    let (mut held, mut lines, mut column, mut has_ended) = (Vec::new(), 0, 0, true);
    for record in scanner {
        let record = record?;
        judge.read(&record);
        cases.read(&record);
        let is_cell = record.shape != Shape::Bracketed && record.nums.len() <= 1;
        column += usize::from(column == lines && is_cell);
        lines += 1;
        held.extend((lines <= MAX_HELD).then_some(record));
        let is_open = match given {
            None if joins_lines && column == MAX_HELD => false,
            None => judge.is_alive() || cases.is_alive() || column == lines,
            Some(Format::Judge) => cases.is_alive() && lines < MAX_HELD,
            Some(_) => false,
        };
        if !is_open || lines == MAX_READ {
            has_ended = false;
            break;
        }
    }
    ensure!(lines > 0, "the input has no rows");

    let (line, is_column) = (held[0].line, column >= ENOUGH.min(lines).max(2));
    let (fits_judge, fits_cases) = (judge.fits(has_ended), cases.fits(has_ended));
    if given == Some(Format::Judge) && fits_cases && !fits_judge {
        bail!(
            "line {line}: with --format judge, the counts would not start their lines; this looks like a count of cases, so pass --format cases"
        );
    }
    if given.is_some() || lines == 1 || joins_lines && column == lines {
        if given.is_none() && has_ended && fits_judge && judge.rows == 1 {
            note(&format!(
                "line {line}: the first number is played, but it could be a count; if it is, pass --format judge"
            ));
        }
        return Ok(held);
    }
    let mut choices = Vec::new();
    choices.extend(is_column.then_some("--format single if this column is one row"));
    choices.extend(fits_cases.then_some("--format cases if it starts with a count of cases"));
    choices.extend(fits_judge.then_some("--format judge if each row comes after its count"));
    let near = [("cases", &cases), ("judge", &judge)]
        .into_iter()
        .filter(|(_, fit)| fit.is_likely());
    let cause = match near.max_by_key(|(_, fit)| fit.rows) {
        _ if !choices.is_empty() => "this may not be a row on each line".into(),
        Some((name, fit)) => format!(
            "this starts like the {name} format, but stops fitting it at line {}",
            fit.line
        ),
        None if lines > MAX_HELD => {
            "the first number may be a count, but what follows does not fit it".into()
        }
        None => return Ok(held),
    };
    choices.extend((joins_lines && !is_column).then_some("--format single if it is all one row"));
    choices.push("--format rows if each line is a row");
    bail!("line {line}: {cause}; pass {}", choices.join(", or "))
}

/// How well the lines so far fit a format with counts, with each row ending its line.
#[derive(Default)]
struct Fit {
    expects_cases: bool,
    cases: Option<usize>,
    /// How many numbers the current row still lacks.
    needed: usize,
    rows: usize,
    /// Whether a row has matched a count that had a line to itself, which is rare by chance.
    has_lone_count: bool,
    has_zero: bool,
    has_failed: bool,
    /// The last line that was tried.
    line: u64,
}

impl Fit {
    fn read(&mut self, record: &Record) {
        if self.has_failed {
            return;
        }
        let (nums, is_plain) = (&record.nums, record.shape == Shape::Plain);
        let count = nums.first().and_then(|&first| usize::try_from(first).ok());
        self.line = record.line;
        match (count.filter(|_| is_plain && !self.has_zero), nums.len()) {
            (_, length) if (1..=self.needed).contains(&length) => {
                self.needed -= length;
                self.rows += usize::from(self.needed == 0);
                self.has_lone_count |= self.needed == 0;
            }
            _ if self.needed > 0 => self.has_failed = true,
            (Some(count @ 1..), 1) if self.expects_cases => {
                (self.cases, self.expects_cases) = (Some(count), false)
            }
            _ if self.expects_cases => self.has_failed = true,
            (Some(0), 1) if self.rows > 0 => self.has_zero = true,
            _ if self.cases == Some(self.rows) => self.has_failed = true,
            (Some(count @ 1..), 1) => self.needed = count,
            (Some(count @ 1..), length) if count + 1 == length => self.rows += 1,
            _ => self.has_failed = true,
        }
    }

    fn is_alive(&self) -> bool {
        !self.has_failed
    }

    /// Whether it fits to the end of the input, or else as far as that was read.
    fn fits(&self, has_ended: bool) -> bool {
        let is_complete = self.needed == 0 && self.cases.is_none_or(|cases| cases == self.rows);
        self.is_alive() && (!has_ended || is_complete && self.rows > 0)
    }

    fn is_likely(&self) -> bool {
        self.has_lone_count || self.rows >= if self.cases.is_some() { 2 } else { ENOUGH }
    }
}
