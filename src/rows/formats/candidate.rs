//! How well the lines of an input fit a format with counts, if each row has to end its line.

use super::counts::{Count, Counts};
use crate::rows::grammar::item::{Item, Shape};

/// How many lines or rows must fit a format to make it likely, whatever comes after them.
pub(super) const ENOUGH: usize = 8;

pub(super) struct FormatCandidate {
    counts: Counts,
    has_cases: bool,
    /// How many numbers the current row still lacks.
    needed: usize,
    pub(super) rows: usize,
    /// Whether a row has matched a count that had a line to itself, which is rare by chance.
    has_lone_count: bool,
    pub(super) is_alive: bool,
    /// The last line that was tried.
    pub(super) line: u64,
}

impl FormatCandidate {
    pub(super) fn new(has_cases: bool) -> Self {
        Self {
            counts: Counts::new(has_cases),
            has_cases,
            needed: 0,
            rows: 0,
            has_lone_count: false,
            is_alive: true,
            line: 0,
        }
    }

    pub(super) fn read(&mut self, item: &Item) {
        if self.is_alive {
            self.line = item.line;
            self.is_alive = match self.needed {
                0 => self.starts_row(item),
                _ => self.continues_row(item.numbers.len()),
            };
        }
    }

    /// Whether the item is a count, either alone or with its whole row.
    fn starts_row(&mut self, item: &Item) -> bool {
        let (Shape::Plain, [count, row @ ..]) = (item.shape, &item.numbers[..]) else {
            return false;
        };
        match (self.counts.read(*count, item.line), row.len()) {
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
            self.has_lone_count = true;
        }
        true
    }

    /// Whether it fits to the end of the input, or else as far as that was read.
    pub(super) fn fits(&self, has_ended: bool) -> bool {
        let is_complete = self.needed == 0 && self.rows > 0 && self.counts.finish().is_ok();
        self.is_alive && (is_complete || !has_ended)
    }

    /// Whether enough of the input fitted that it was probably meant to be in this format.
    pub(super) fn is_likely(&self) -> bool {
        let enough_rows = if self.has_cases { 2 } else { ENOUGH };
        self.has_lone_count || self.rows >= enough_rows
    }
}
