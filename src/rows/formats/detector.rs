//! Refusing input that could be read as asked, but is laid out like another format.

use anyhow::{Result, bail, ensure};

use super::candidate::{ENOUGH, FormatCandidate};
use super::{Format, Note};
use crate::rows::grammar::item::{Item, Shape};
use crate::rows::grammar::scanner::Scanner;

/// How many lines are buffered while the format is undecided.
const MAX_HELD: usize = 10_000;

/// How many lines of an input that will be refused are read, to find the formats that fit it.
const MAX_READ: usize = 5_000_000;

/// Reads until the format is decided, and returns the items that were read. There is at least one.
pub(in crate::rows) fn check(
    scanner: &mut Scanner,
    given: Option<Format>,
    joins_lines: bool,
    note: Note,
) -> Result<Vec<Item>> {
    let mut detector = FormatDetector::new(joins_lines);
    detector.read(scanner, given)?;
    ensure!(detector.lines > 0, "the input has no rows");
    let line = detector.held[0].line;
    let fits_judge = detector.judge.fits(detector.has_ended);
    match given {
        Some(Format::Judge) if !fits_judge && detector.cases.fits(detector.has_ended) => bail!(
            "line {line}: with --format judge, the counts would not start their lines; this looks like a count of cases, so pass --format cases"
        ),
        Some(_) => {}
        None if detector.lines == 1 || joins_lines && detector.column == detector.lines => {
            if detector.has_ended && fits_judge && detector.judge.rows == 1 {
                note(&format!(
                    "line {line}: the first number is played, but it could be a count; if it is, pass --format judge"
                ));
            }
        }
        None => {
            if let Some(ambiguity) = detector.ambiguity() {
                bail!("line {line}: {ambiguity}");
            }
        }
    }
    Ok(detector.held)
}

/// What the start of an input looks like.
struct FormatDetector {
    /// Whether plain lines would be joined into one row.
    joins_lines: bool,
    held: Vec<Item>,
    lines: usize,
    /// How many lines from the start hold one cell each.
    column: usize,
    judge: FormatCandidate,
    cases: FormatCandidate,
    has_ended: bool,
}

impl FormatDetector {
    fn new(joins_lines: bool) -> Self {
        Self {
            joins_lines,
            held: Vec::new(),
            lines: 0,
            column: 0,
            judge: FormatCandidate::new(false),
            cases: FormatCandidate::new(true),
            has_ended: false,
        }
    }

    fn read(&mut self, scanner: &mut Scanner, given: Option<Format>) -> Result<()> {
        while let Some(item) = scanner.next().transpose()? {
            self.judge.read(&item);
            self.cases.read(&item);
            let is_cell = item.shape != Shape::Bracketed && item.numbers.len() <= 1;
            if is_cell && self.column == self.lines {
                self.column += 1;
            }
            self.lines += 1;
            if self.lines <= MAX_HELD {
                self.held.push(item);
            }
            if !self.is_undecided(given) || self.lines == MAX_READ {
                return Ok(());
            }
        }
        self.has_ended = true;
        Ok(())
    }

    fn is_undecided(&self, given: Option<Format>) -> bool {
        match given {
            None if self.joins_lines && self.column == MAX_HELD => false,
            None => self.judge.is_alive || self.cases.is_alive || self.column == self.lines,
            Some(Format::Judge) => self.cases.is_alive && self.lines < MAX_HELD,
            Some(_) => false,
        }
    }

    /// Why the input may not be a row on each line, and which formats to try.
    fn ambiguity(&self) -> Option<String> {
        let is_column = self.column >= self.lines.clamp(2, ENOUGH);
        let mut choices = Vec::new();
        if is_column {
            choices.push("--format single if this column is one row");
        }
        if self.cases.fits(self.has_ended) {
            choices.push("--format cases if it starts with a count of cases");
        }
        if self.judge.fits(self.has_ended) {
            choices.push("--format judge if each row comes after its count");
        }
        let cause = match choices.is_empty() {
            true => self.near_miss()?,
            false => "this may not be a row on each line".into(),
        };
        if self.joins_lines && !is_column {
            choices.push("--format single if it is all one row");
        }
        choices.push("--format rows if each line is a row");
        Some(format!("{cause}; pass {}", choices.join(", or ")))
    }

    /// What is suspect about an input that no other format fits.
    fn near_miss(&self) -> Option<String> {
        let fits = [("cases", &self.cases), ("judge", &self.judge)];
        let likely = fits.into_iter().filter(|(_, fit)| fit.is_likely());
        match likely.max_by_key(|(_, fit)| fit.rows) {
            Some((name, fit)) => Some(format!(
                "this starts like the {name} format, but stops fitting it at line {}",
                fit.line
            )),
            None => (self.lines > MAX_HELD).then(|| {
                "the first number may be a count, but what follows does not fit it".into()
            }),
        }
    }
}
