//! The two players, and which of them wins.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Index, IndexMut};

/// A seat at the game.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Player {
    /// Moves at even plies, starting with ply 0.
    First,
    /// Moves at odd plies.
    Second,
}

impl Player {
    /// The opponent.
    pub fn other(self) -> Self {
        match self {
            Self::First => Self::Second,
            Self::Second => Self::First,
        }
    }

    /// Turns this player's advantage into the first player's, or back.
    pub(crate) fn view(self, advantage: i64) -> i64 {
        match self {
            Self::First => advantage,
            Self::Second => -advantage,
        }
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::First => "first",
            Self::Second => "second",
        })
    }
}

/// One value for each [`Player`].
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
pub struct ByPlayer<T> {
    /// The value for [`Player::First`].
    pub first: T,
    /// The value for [`Player::Second`].
    pub second: T,
}

impl<T> Index<Player> for ByPlayer<T> {
    type Output = T;

    fn index(&self, player: Player) -> &T {
        match player {
            Player::First => &self.first,
            Player::Second => &self.second,
        }
    }
}

impl<T> IndexMut<Player> for ByPlayer<T> {
    fn index_mut(&mut self, player: Player) -> &mut T {
        match player {
            Player::First => &mut self.first,
            Player::Second => &mut self.second,
        }
    }
}

/// How a game ends.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Outcome {
    /// The first player scores more.
    FirstWins,
    /// The second player scores more.
    SecondWins,
    /// The scores are equal.
    Draw,
}

impl Outcome {
    pub(crate) fn of(final_scores: ByPlayer<i64>) -> Self {
        match final_scores.first.cmp(&final_scores.second) {
            Ordering::Greater => Self::FirstWins,
            Ordering::Less => Self::SecondWins,
            Ordering::Equal => Self::Draw,
        }
    }

    /// The player who scores more, if either does.
    pub fn winner(self) -> Option<Player> {
        match self {
            Self::FirstWins => Some(Player::First),
            Self::SecondWins => Some(Player::Second),
            Self::Draw => None,
        }
    }
}
