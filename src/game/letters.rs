//! Moves as letters, such as `LRL`.

use super::Side;

/// A character that stands for no move.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("{0:?} is not a move; use L and R, as in LRL")]
pub(crate) struct BadLetter(char);

pub(crate) fn write(moves: &[Side]) -> String {
    let letter = |side: &Side| match side {
        Side::Left => 'L',
        Side::Right => 'R',
    };
    moves.iter().map(letter).collect()
}

/// Reads letters in either case. Commas and spaces between them make no difference.
pub(crate) fn read(letters: &str) -> Result<Vec<Side>, BadLetter> {
    let side = |letter: char| match letter {
        'L' | 'l' => Ok(Side::Left),
        'R' | 'r' => Ok(Side::Right),
        _ => Err(BadLetter(letter)),
    };
    let letters = letters
        .chars()
        .filter(|letter| !matches!(letter, ',' | ' '));
    letters.map(side).collect()
}
