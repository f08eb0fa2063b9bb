//! How well the lines of an input fit a format with counts, if each row has to end its line.

use super::counts::{Count, Counts};

pub(super) struct FormatCandidate {
    counts: Counts,
    /// How many numbers the current row still lacks.
    needed: usize,
    rows: usize,
    pub(super) is_alive: bool,
}

impl FormatCandidate {
    pub(super) fn new(has_cases: bool) -> Self {
        Self {
            counts: Counts::new(has_cases),
            needed: 0,
            rows: 0,
            is_alive: true,
        }
    }

    /// Takes the numbers of one more line, and returns whether it still fits.
    pub(super) fn read(&mut self, numbers: &[i64]) -> bool {
        if self.is_alive {
            self.is_alive = match self.needed {
                0 => self.starts_row(numbers),
                _ => self.continues_row(numbers.len()),
            };
        }
        self.is_alive
    }

    /// Whether the line is a count, either alone or with its whole row.
    fn starts_row(&mut self, numbers: &[i64]) -> bool {
        let [count, row @ ..] = numbers else {
            return false;
        };
        match (self.counts.read(*count, 0), row.len()) {
            (Ok(Count::OfCases(1..)), 0) => {}
            (Ok(Count::End), 0) if self.rows > 0 => {}
            (Ok(Count::OfRow(length @ 1..)), 0) => self.needed = length,
            (Ok(Count::OfRow(length @ 1..)), found) if found == length => self.rows += 1,
            _ => return false,
        }
        true
    }

    fn continues_row(&mut self, length: usize) -> bool {
        if !(1..=self.needed).contains(&length) {
            return false;
        }
        self.needed -= length;
        if self.needed == 0 {
            self.rows += 1;
        }
        true
    }

    /// Whether it fits to the end of the input, or else as far as that was read.
    pub(super) fn fits(&self, has_ended: bool) -> bool {
        let is_complete = self.needed == 0 && self.rows > 0 && self.counts.finish().is_ok();
        self.is_alive && (is_complete || !has_ended)
    }
}
