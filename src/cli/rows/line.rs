//! Making numbers of one line's words and separators, and refusing what could mean two things.

use std::mem;
use std::num::IntErrorKind;

use super::records::{Record, Shape};
use crate::wire::pb;

/// What can come between words.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Mark {
    Space,
    Tab,
    Comma,
    Semicolon,
    Quote,
    Open,
    Close,
    LineEnd,
}

/// One line, so far.
#[derive(Default)]
pub(super) struct Cells {
    numbers: Vec<i64>,
    problem: Option<String>,
    brackets: Brackets,
    gap: Gap,
    separators: Separators,
    /// How many cells are not numbers.
    words: usize,
    /// The first cell, if it could start a title.
    title: Option<String>,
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

/// The marks since the last cell.
#[derive(Default)]
struct Gap {
    marks: usize,
    spaces: usize,
    tabs: usize,
    commas: usize,
    semicolons: usize,
}

/// The kinds of separator that a line uses. Some mixtures are how people write one number.
#[derive(Default)]
struct Separators {
    /// The first two cells joined by a comma alone, as in `1,5`.
    tight_comma: Option<String>,
    /// Whether a comma alone ever came before something other than three digits.
    tight_comma_is_uneven: bool,
    /// The first two cells that look like one number in groups, as in `1 500`.
    spaced_group: Option<String>,
    loose_comma: bool,
    space: bool,
    tab_or_semicolon: bool,
    leading_tab: bool,
    zero_padded: bool,
}

impl Cells {
    pub(super) fn is_blank(&self) -> bool {
        self.numbers.is_empty() && self.brackets == Brackets::Absent && self.problem.is_none()
    }

    /// Whether the line is inside an array that is sound so far.
    pub(super) fn is_open(&self) -> bool {
        self.brackets == Brackets::Open && self.problem.is_none()
    }

    pub(super) fn mark(&mut self, mark: Mark) {
        self.gap.marks += 1;
        match mark {
            Mark::Space => self.gap.spaces += 1,
            Mark::Tab => self.gap.tabs += usize::from(self.brackets == Brackets::Absent),
            Mark::Comma => self.gap.commas += 1,
            Mark::Semicolon => self.gap.semicolons += 1,
            Mark::Quote | Mark::LineEnd => {}
            Mark::Open if self.is_blank() || self.is_label && self.words == self.numbers.len() => {
                *self = Self::default();
                self.brackets = Brackets::Open;
            }
            Mark::Open => {
                self.fail(|| "a row is one flat array, and this \"[\" starts another".into())
            }
            Mark::Close if self.brackets == Brackets::Open => self.brackets = Brackets::Closed,
            Mark::Close => self.fail(|| "a \"]\" has no \"[\"".into()),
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
        let number = number(cell).unwrap_or_else(|problem| {
            self.fail(|| problem);
            self.words += 1;
            let is_text = cell.contains(char::is_alphabetic) || !cell.contains(char::is_numeric);
            if self.numbers.is_empty() && is_text && cell.parse::<f64>().is_err() {
                self.title = Some(excerpt(cell));
            }
            0
        });
        if self.brackets == Brackets::Closed {
            self.fail(|| format!("{} comes after the \"]\"", excerpt(cell)));
        }
        self.is_label = cell.ends_with(['=', ':']);
        self.close_gap(cell);
        self.numbers.push(number);
    }

    /// Takes note of the separator before `cell`.
    fn close_gap(&mut self, cell: &str) {
        let (gap, seen) = (mem::take(&mut self.gap), &mut self.separators);
        let (punctuation, place) = (gap.commas + gap.semicolons, self.numbers.len());
        let digits = cell.trim_start_matches('-');
        let is_padded = digits.len() > 1 && digits.starts_with('0');
        let was_padded = seen.zero_padded;
        seen.zero_padded |= is_padded;
        let Some(previous) = self.numbers.last() else {
            seen.leading_tab = gap.tabs > 0;
            return self.check_filled(punctuation == 0, 1);
        };

        let is_group = cell.len() == 3 && cell.bytes().all(|byte| byte.is_ascii_digit());
        let is_tight = gap.marks == 1 && gap.commas + gap.spaces == 1;
        let joint = if gap.commas > 0 { ',' } else { ' ' };
        let pair = || format!("{previous}{joint}{cell}");
        if is_tight && is_group && is_padded && !was_padded {
            self.problem.get_or_insert_with(|| ambiguous(&pair()));
        }
        if is_tight && gap.commas > 0 {
            seen.tight_comma.get_or_insert_with(pair);
            seen.tight_comma_is_uneven |= !is_group;
        } else if gap.commas > 0 {
            seen.loose_comma = true;
        } else if gap.semicolons + gap.tabs > 0 {
            seen.tab_or_semicolon = true;
        } else if gap.spaces > 0 {
            seen.space = true;
            if is_tight && is_group {
                seen.spaced_group.get_or_insert_with(pair);
            }
        }
        if punctuation == 0 {
            let starts_empty = seen.leading_tab && gap.tabs > 0;
            self.check_filled(!starts_empty, 1);
            self.check_filled(gap.tabs <= 1, place + 1);
        } else {
            self.check_filled(punctuation == 1, place + 1);
        }
    }

    fn check_filled(&mut self, is_filled: bool, cell: usize) {
        if !is_filled {
            self.fail(|| format!("cell {cell} is empty; write 0, or remove its separator"));
        }
    }

    fn fail(&mut self, problem: impl FnOnce() -> String) {
        self.problem.get_or_insert_with(problem);
    }

    pub(super) fn into_record(mut self, line: u64) -> Record {
        if self.brackets == Brackets::Open {
            self.fail(|| "the \"[\" has no \"]\"".into());
        }
        let is_bare = self.brackets == Brackets::Absent;
        let doubt = self.separators.doubt(is_bare).map(ambiguous);
        let numbers = self.numbers.len() - self.words;
        // `Rows for 2026` is a title, but `x 5 2` and `1x 5` are rows with a slip.
        let is_title = |start: &String| match start.chars().nth(1) {
            Some('#') => true,
            Some('0'..='9' | '-') => numbers == 0,
            _ => numbers <= self.words,
        };
        Record {
            line,
            shape: match self.title.filter(is_title) {
                Some(start) => Shape::Title(start),
                None if is_bare => Shape::Bare,
                None => Shape::Json,
            },
            problem: self.problem.or(doubt),
            request: pb::PredictRequest {
                nums: self.numbers,
                ..Default::default()
            },
        }
    }
}

impl Separators {
    /// Two cells that may be one number, since the line also has a clearer separator.
    fn doubt(&self, is_bare: bool) -> Option<&str> {
        let looks_grouped = is_bare && self.loose_comma && !self.tight_comma_is_uneven;
        let comma = self
            .tight_comma
            .as_deref()
            .filter(|_| self.space || self.tab_or_semicolon || looks_grouped);
        comma.or(self
            .spaced_group
            .as_deref()
            .filter(|_| self.loose_comma || self.tab_or_semicolon))
    }
}

/// A whole number, also as spreadsheets (`5.0`) and typeset pages (`−5`) write it.
pub(super) fn number(cell: &str) -> Result<i64, String> {
    cell.parse().or_else(|_| {
        // Three zeros after a point may be a thousands group.
        let whole = cell
            .strip_suffix(".0")
            .or(cell.strip_suffix(".00"))
            .unwrap_or(cell);
        whole
            .replace('−', "-")
            .parse()
            .map_err(|error: std::num::ParseIntError| match error.kind() {
                IntErrorKind::PosOverflow | IntErrorKind::NegOverflow => {
                    format!(
                        "{} is too large; the limit for the sum of magnitudes is 2^61",
                        excerpt(cell)
                    )
                }
                _ if cell.contains(char::is_numeric) => {
                    format!("{} is not a whole number in plain digits", excerpt(cell))
                }
                _ => format!("{} is not a number", excerpt(cell)),
            })
    })
}

fn ambiguous(pair: &str) -> String {
    format!(
        "{} could be two numbers, or one with decimals or thousands; use plain whole numbers and one kind of separator",
        excerpt(pair)
    )
}

/// The start of `text`, in quotes.
fn excerpt(text: &str) -> String {
    match text.char_indices().nth(30) {
        Some((end, _)) => format!("\"{}…\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}
