//! What lies between a line's cells, and when that could mean two things.

use std::mem;

use super::cell::excerpt;

/// A character between cells.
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

/// The kinds of separator that a line uses. Some mixtures are how people write one number.
#[derive(Default)]
pub(super) struct Separators {
    gap: Gap,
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

/// The marks since the last cell.
#[derive(Default)]
struct Gap {
    marks: usize,
    spaces: usize,
    tabs: usize,
    commas: usize,
    semicolons: usize,
    quotes: usize,
}

impl Separators {
    pub(super) fn mark(&mut self, mark: Mark) {
        self.gap.marks += 1;
        match mark {
            Mark::Space => self.gap.spaces += 1,
            Mark::Tab => self.gap.tabs += 1,
            Mark::Comma => self.gap.commas += 1,
            Mark::Semicolon => self.gap.semicolons += 1,
            Mark::Quote => self.gap.quotes += 1,
            Mark::Open | Mark::Close | Mark::LineEnd => {}
        }
    }

    /// Checks the marks between the numbers `before` and `cell`.
    pub(super) fn close_gap(&mut self, before: &[i64], cell: &str) -> Result<(), String> {
        let empty = |place: usize| {
            Err(format!(
                "cell {place} is empty; write 0, or remove its separator"
            ))
        };
        let gap = mem::take(&mut self.gap);
        let punctuation = gap.commas + gap.semicolons;
        let digits = cell.trim_start_matches('-');
        let starts_padding = !self.zero_padded && digits.len() > 1 && digits.starts_with('0');
        self.zero_padded |= starts_padding;
        let Some(previous) = before.last() else {
            self.leading_tab = gap.tabs > 0;
            return if punctuation > 0 { empty(1) } else { Ok(()) };
        };

        let is_group = cell.len() == 3 && cell.bytes().all(|byte| byte.is_ascii_digit());
        let is_tight = gap.marks == 1 && gap.commas + gap.spaces == 1;
        let pair = || format!("{previous}{}{cell}", if gap.commas > 0 { ',' } else { ' ' });
        if is_tight && gap.commas > 0 {
            self.tight_comma.get_or_insert_with(pair);
            self.tight_comma_is_uneven |= !is_group;
        } else if gap.commas > 0 {
            self.loose_comma = true;
        } else if gap.semicolons + gap.tabs > 0 {
            self.tab_or_semicolon = true;
        } else if gap.spaces > 0 {
            self.space = true;
            if is_tight && is_group {
                self.spaced_group.get_or_insert_with(pair);
            }
        }

        match (punctuation, gap.tabs) {
            (0, 1..) if self.leading_tab => empty(1),
            (2.., _) | (0, 2..) => empty(before.len() + 1),
            _ if gap.marks == gap.quotes => {
                Err(format!("a stray quote comes before {}", excerpt(cell)))
            }
            // As in `12,000`.
            _ if is_tight && is_group && starts_padding => Err(ambiguous(&pair())),
            _ => Ok(()),
        }
    }

    /// Names two cells that may be one number, since the line also has a clearer separator.
    pub(super) fn doubt(&self, is_array: bool) -> Option<String> {
        let looks_grouped = !is_array && self.loose_comma && !self.tight_comma_is_uneven;
        let comma = self
            .tight_comma
            .as_deref()
            .filter(|_| self.space || self.tab_or_semicolon || looks_grouped);
        let space = self
            .spaced_group
            .as_deref()
            .filter(|_| self.loose_comma || self.tab_or_semicolon);
        comma.or(space).map(ambiguous)
    }
}

fn ambiguous(pair: &str) -> String {
    format!(
        "{} could be two numbers, or one with decimals or thousands; use plain whole numbers and \
         one kind of separator",
        excerpt(pair)
    )
}
