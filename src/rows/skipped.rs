//! Telling the user what is skipped, and stopping if it never ends.

use anyhow::{Result, ensure};

/// Reading stops after this much text together. A line counts for at least `MIN_LINE_BYTES`.
pub(super) const MAX_SKIPPED_BYTES: usize = 1_000_000;
const MIN_LINE_BYTES: usize = 100;

/// What a line is skipped as.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Reason {
    Title,
    Comment,
    Prose,
    Count,
}

pub(super) struct Skipped {
    note: fn(&str),
    /// Each reason is noted once.
    noted: Vec<Reason>,
    /// How much text has come since the last row.
    bytes: usize,
}

impl Skipped {
    pub(super) fn new(note: fn(&str)) -> Self {
        Self {
            note,
            noted: Vec::new(),
            bytes: 0,
        }
    }

    /// Notes and counts a line whose text is not kept.
    pub(super) fn add(&mut self, line: u64, reason: Reason) -> Result<()> {
        self.note(line, reason);
        self.count(line, 0)
    }

    pub(super) fn note(&mut self, line: u64, reason: Reason) {
        if self.noted.contains(&reason) {
            return;
        }
        self.noted.push(reason);
        let what = match reason {
            Reason::Title => "a title",
            Reason::Comment => "a comment",
            Reason::Prose => "prose, since only what follows \"Input:\" is read",
            Reason::Count => "a count",
        };
        (self.note)(&format!("line {line}: skipped as {what}"));
    }

    /// Counts a line of which `bytes` are kept.
    pub(super) fn count(&mut self, line: u64, bytes: usize) -> Result<()> {
        self.bytes += bytes.max(MIN_LINE_BYTES);
        ensure!(
            self.bytes <= MAX_SKIPPED_BYTES,
            "line {line}: the last 10,000 lines or 1 MB hold no row; reading stops here"
        );
        Ok(())
    }

    pub(super) fn start_row(&mut self) {
        self.bytes = 0;
    }
}
