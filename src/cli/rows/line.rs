//! Making a record of one line's words and marks.

use super::cell::{self, excerpt};
use super::record::{Record, Shape};
use super::separators::{Mark, Separators};
use crate::wire::pb;

/// One line, so far.
#[derive(Default)]
pub(super) struct Line {
    numbers: Vec<i64>,
    problem: Option<String>,
    brackets: Brackets,
    separators: Separators,
    /// How many cells are not numbers.
    words: usize,
    /// The first cell, if it is not a number.
    first_word: Option<String>,
    /// Whether the last cell ends like the label in `nums = [1,5,2]`.
    is_label: bool,
}

#[derive(Default, Eq, PartialEq)]
enum Brackets {
    #[default]
    Absent,
    Open,
    Closed,
}

impl Line {
    pub(super) fn is_blank(&self) -> bool {
        self.numbers.is_empty() && self.brackets == Brackets::Absent && self.problem.is_none()
    }

    pub(super) fn has_problem(&self) -> bool {
        self.problem.is_some()
    }

    /// Whether the line is inside an array.
    pub(super) fn is_open(&self) -> bool {
        self.brackets == Brackets::Open
    }

    pub(super) fn mark(&mut self, mark: Mark) {
        match mark {
            Mark::Open if self.is_blank() || self.is_label && self.words == self.numbers.len() => {
                *self = Self::default();
                self.brackets = Brackets::Open;
            }
            Mark::Open => {
                self.fail(|| "a row is one flat array, and this \"[\" starts another".into())
            }
            Mark::Close if self.brackets == Brackets::Open => self.brackets = Brackets::Closed,
            Mark::Close => self.fail(|| "a \"]\" has no \"[\"".into()),
            // In an array, tabs indent and do not divide cells.
            Mark::Tab if self.brackets == Brackets::Open => self.separators.mark(Mark::Space),
            _ => self.separators.mark(mark),
        }
    }

    pub(super) fn word(&mut self, word: &str, is_quoted: bool) {
        // Pasted text has no-break spaces, and joined files have byte order marks.
        let is_space = |c: char| c.is_whitespace() || c == '\u{feff}';
        if is_quoted || word.is_ascii() {
            return self.cell(word.trim_matches(is_space));
        }
        for (index, part) in word.split(is_space).enumerate() {
            if index > 0 {
                self.mark(Mark::Space);
            }
            self.cell(part);
        }
    }

    fn cell(&mut self, cell: &str) {
        if cell.is_empty() {
            return;
        }
        let number = cell::number(cell).unwrap_or_else(|problem| {
            self.fail(|| problem);
            self.words += 1;
            if self.numbers.is_empty() {
                self.first_word = Some(cell.into());
            }
            0
        });
        if self.brackets == Brackets::Closed {
            self.fail(|| format!("{} comes after the \"]\"", excerpt(cell)));
        }
        if let Err(problem) = self.separators.close_gap(&self.numbers, cell) {
            self.fail(|| problem);
        }
        self.is_label = cell.ends_with(['=', ':']);
        self.numbers.push(number);
    }

    /// Keeps the line's first problem.
    fn fail(&mut self, problem: impl FnOnce() -> String) {
        self.problem.get_or_insert_with(problem);
    }

    pub(super) fn into_record(mut self, line: u64) -> Record {
        if self.brackets == Brackets::Open {
            self.fail(|| "the \"[\" has no \"]\"".into());
        }
        let is_array = self.brackets != Brackets::Absent;
        let numbers = self.numbers.len() - self.words;
        Record {
            line,
            shape: match self.first_word {
                Some(word) if cell::starts_title(&word, self.words, numbers) => {
                    Shape::Title(excerpt(&word))
                }
                _ if is_array => Shape::Json,
                _ => Shape::Bare,
            },
            problem: self.problem.or_else(|| self.separators.doubt(is_array)),
            request: pb::PredictRequest {
                nums: self.numbers,
                ..Default::default()
            },
        }
    }
}
