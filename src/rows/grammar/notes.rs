//! Telling the user what the reader has passed over.

use std::fmt::Display;

use crate::rows::formats::Note;

/// What a note is about.
#[derive(Clone, Copy, Eq, PartialEq)]
pub(super) enum Topic {
    Comment,
    Prose,
    Title,
    Labels,
    NoLabels,
    IgnoredCode,
    MixedSeparators,
    LoneName,
    LateLabel,
}

/// Gives each kind of note once, for the first line that calls for it.
pub(super) struct Notes {
    show: Note,
    /// A row from the command line has no lines to name.
    names_lines: bool,
    given: Vec<Topic>,
}

impl Notes {
    pub(super) fn new(show: Note, names_lines: bool) -> Self {
        Self {
            show,
            names_lines,
            given: Vec::new(),
        }
    }

    pub(super) fn give(&mut self, topic: Topic, line: u64, text: impl Display) {
        if self.given.contains(&topic) {
            return;
        }
        self.given.push(topic);
        if self.names_lines {
            (self.show)(&format!("line {line}: {text}"));
        } else {
            (self.show)(&text.to_string());
        }
    }
}
