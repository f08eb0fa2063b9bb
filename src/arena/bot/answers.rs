//! Cutting a program's output into moves, and counting them against the questions.

use std::mem;

use crate::arena::fault::{Fault, FaultKind};
use crate::game::Side;

const MAX_LINE_BYTES: usize = 1 << 10;

/// How much of a bad line a message shows.
const SHOWN_CHARACTERS: usize = 40;

/// The answers to the questions that are outstanding.
#[derive(Default)]
pub(super) struct Answers {
    expected: usize,
    moves: Vec<Side>,
    unfinished_line: Vec<u8>,
}

impl Answers {
    /// Notes that one more question has been sent.
    pub(super) fn expect_another(&mut self) {
        self.expected += 1;
    }

    /// How many have come.
    pub(super) fn count(&self) -> usize {
        self.moves.len()
    }

    /// Takes all of them, if all have come. Until then, nobody can tell which question each is for.
    pub(super) fn take_all(&mut self) -> Option<Vec<Side>> {
        if self.moves.len() < self.expected {
            return None;
        }
        self.expected = 0;
        Some(mem::take(&mut self.moves))
    }

    /// What the program has written of a line that it has not ended, if anything.
    pub(super) fn unfinished_line(&self) -> Option<String> {
        (!self.unfinished_line.is_empty()).then(|| excerpt(&self.unfinished_line))
    }

    /// Reads some more of the output.
    pub(super) fn push(&mut self, output: &[u8]) -> Result<(), Fault> {
        for piece in output.split_inclusive(|&byte| byte == b'\n') {
            let text = piece.strip_suffix(b"\n");
            self.unfinished_line.extend(text.unwrap_or(piece));
            if self.unfinished_line.len() > MAX_LINE_BYTES {
                let message = format!(
                    "the program wrote over {MAX_LINE_BYTES} bytes without ending its line"
                );
                return Err(Fault::new(FaultKind::EndlessLine, message));
            }
            if text.is_some() {
                self.end_line()?;
            }
        }
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), Fault> {
        let Ok(side) = String::from_utf8_lossy(&self.unfinished_line).parse() else {
            let message = format!(
                "the program answered \"{}\", not left or right; write anything else to standard error",
                excerpt(&self.unfinished_line)
            );
            return Err(Fault::new(FaultKind::NotAMove, message));
        };
        if self.moves.len() == self.expected {
            return Err(Fault::new(
                FaultKind::ExtraAnswer,
                "it wrote more moves than it was asked for, and nothing shows which ones are extra; write exactly one line for each line read",
            ));
        }
        self.unfinished_line.clear();
        self.moves.push(side);
        Ok(())
    }
}

fn excerpt(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line.trim_ascii());
    text.chars().take(SHOWN_CHARACTERS).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What two questions get from `output`, when it comes in pieces of `size` bytes.
    fn read(output: &str, size: usize) -> Result<Option<Vec<Side>>, FaultKind> {
        let mut answers = Answers::default();
        answers.expect_another();
        answers.expect_another();
        for piece in output.as_bytes().chunks(size) {
            answers.push(piece).map_err(|fault| fault.kind)?;
        }
        Ok(answers.take_all())
    }

    #[test]
    fn moves_are_given_out_only_when_their_count_is_right_however_they_arrive() {
        let long_line = "l".repeat(MAX_LINE_BYTES + 1) + "\n";
        for (output, expected) in [
            ("left\r\n R \n", Ok(Some(vec![Side::Left, Side::Right]))),
            ("left\n", Ok(None)),
            ("left\nright", Ok(None)),
            ("l\nr\nl\n", Err(FaultKind::ExtraAnswer)),
            ("l\n\nr\n", Err(FaultKind::NotAMove)),
            (&long_line, Err(FaultKind::EndlessLine)),
        ] {
            for size in 1..=output.len() {
                assert_eq!(read(output, size), expected, "{output:?} by {size}");
            }
        }
    }
}
