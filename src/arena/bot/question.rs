//! The line that asks a program for a move.

use crate::game::History;

/// The numbers that remain, with spaces between them.
pub(super) fn line(game: &History) -> Vec<u8> {
    let numbers = game.position().remaining();
    let mut line = Vec::with_capacity(4 * numbers.len());
    let mut digits = itoa::Buffer::new();
    for &number in numbers {
        line.extend(digits.format(number).as_bytes());
        line.push(b' ');
    }
    line.pop();
    line.push(b'\n');
    line
}
