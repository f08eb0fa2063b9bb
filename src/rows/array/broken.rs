//! Refusing all of an array that cannot be read, so that no part of it is taken for a row.

use anyhow::Result;

use super::syntax;
use crate::rows::entry::Item;
use crate::rows::lines::Lines;
use crate::rows::words::before_comment;

/// An array that has been refused, and may go on.
pub(in crate::rows) struct Broken {
    /// The line that it starts on, and how far that is indented.
    line: u64,
    indent: usize,
    /// How many of its brackets are open.
    depth: usize,
}

impl Broken {
    pub(super) fn new(line: u64, indent: usize, depth: usize) -> Self {
        Self {
            line,
            indent,
            depth,
        }
    }

    /// Refuses the rest of the current line. If a line break is known to be inside the array, as
    /// `wraps` says, the lines up to its end are passed over too.
    pub(super) fn refuse(
        &mut self,
        lines: &mut Lines,
        mut problem: String,
        mut wraps: bool,
    ) -> Result<Item> {
        loop {
            let last = self.pass_line(lines)?;
            wraps |= matches!(last, Some('[' | '{' | '(' | ','));
            let goes_on = self.is_open() && wraps || matches!(last, Some('=' | '+'));
            if !goes_on || !lines.next_line()? {
                break;
            }
        }
        if lines.number > self.line {
            problem += &format!("; nothing is read up to line {}", lines.number);
        }
        Ok(Item::failed(self.line, problem))
    }

    pub(in crate::rows) fn is_open(&self) -> bool {
        self.depth > 0
    }

    /// Whether a later line could be a part of it. Only another array that starts as far left is not.
    pub(in crate::rows) fn may_include(&self, text: &str) -> bool {
        indent(text) > self.indent || syntax::start(text.trim_start()).is_none()
    }

    /// Refuses a later line. Each has an error of its own, so that a conversation gets its reply.
    pub(in crate::rows) fn refuse_part(&mut self, lines: &mut Lines) -> Result<Item> {
        self.pass_line(lines)?;
        let problem = format!(
            "this could be a part of the array that starts on line {}",
            self.line
        );
        Ok(Item::failed(lines.number, problem))
    }

    /// Counts the brackets in the rest of the line, and returns its last character before any comment.
    fn pass_line(&mut self, lines: &mut Lines) -> Result<Option<char>> {
        loop {
            let code = before_comment(lines.rest()).trim_end();
            let opened = self.depth + code.matches(['[', '{', '(']).count();
            self.depth = opened.saturating_sub(code.matches([']', '}', ')']).count());
            let last = code.chars().next_back();
            if !lines.next_piece()? {
                return Ok(last);
            }
        }
    }
}

pub(super) fn indent(text: &str) -> usize {
    text.len() - text.trim_start().len()
}
