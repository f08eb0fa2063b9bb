//! The two ends of a row.

use std::fmt;
use std::ops::{Index, IndexMut};
use std::str::FromStr;

/// An end of the row, and so a move.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Side {
    /// The first remaining number.
    Left,
    /// The last remaining number.
    Right,
}

impl Side {
    /// The opposite end.
    pub fn other(self) -> Self {
        match self {
            Self::Left => Self::Right,
            Self::Right => Self::Left,
        }
    }
}

/// Reads `left`, `right`, `l` or `r`, in any case and with any white space around it.
///
/// ```
/// assert_eq!("Left".parse(), Ok(coinrow::Side::Left));
/// assert_eq!(" r\n".parse(), Ok(coinrow::Side::Right));
/// assert!("middle".parse::<coinrow::Side>().is_err());
/// ```
impl FromStr for Side {
    type Err = BadSide;

    fn from_str(text: &str) -> Result<Self, BadSide> {
        let is = |word: &str| text.trim_ascii().eq_ignore_ascii_case(word);
        if is("l") || is("left") {
            Ok(Self::Left)
        } else if is("r") || is("right") {
            Ok(Self::Right)
        } else {
            Err(BadSide)
        }
    }
}

/// Text that does not name a [`Side`].
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("a side is left, right, l or r")]
#[non_exhaustive]
pub struct BadSide;

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Left => "left",
            Self::Right => "right",
        })
    }
}

/// One value for each [`Side`].
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct BySide<T> {
    /// The value for [`Side::Left`].
    pub left: T,
    /// The value for [`Side::Right`].
    pub right: T,
}

impl<T> BySide<T> {
    pub(crate) fn from_fn(mut value: impl FnMut(Side) -> T) -> Self {
        Self {
            left: value(Side::Left),
            right: value(Side::Right),
        }
    }
}

impl BySide<i64> {
    /// The side with the greater value. This is the one tie-break of every method and strategy:
    /// ties go left.
    pub(crate) fn best(self) -> Side {
        if self.left >= self.right {
            Side::Left
        } else {
            Side::Right
        }
    }
}

impl<T> Index<Side> for BySide<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Left => &self.left,
            Side::Right => &self.right,
        }
    }
}

impl<T> IndexMut<Side> for BySide<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        match side {
            Side::Left => &mut self.left,
            Side::Right => &mut self.right,
        }
    }
}
