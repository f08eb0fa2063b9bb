//! Rows dealt from a seed.

use std::ops::RangeInclusive;

use super::dice::{self, Purpose};
use crate::game::Row;

/// Deals rows of numbers that are drawn uniformly from a range.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Deal {
    length: u32,
    range: RangeInclusive<i64>,
}

impl Deal {
    /// The most numbers in a deal, so that the row fits in one response.
    pub(crate) const MAX_LENGTH: u32 = 100_000;

    /// Checks that every seed would deal a valid row of 1 to 100,000 numbers.
    ///
    /// # Errors
    ///
    /// It fails if `length` is outside those limits, if `range` is empty, or if the magnitudes of a
    /// row could sum to more than [`Row::MAX_MAGNITUDE`].
    pub fn new(length: u32, range: RangeInclusive<i64>) -> Result<Self, DealError> {
        let min = *range.start();
        let max = *range.end();
        if !(1..=Self::MAX_LENGTH).contains(&length) {
            return Err(DealError::Length(length));
        }
        if min > max {
            return Err(DealError::EmptyRange { min, max });
        }
        let magnitude = min.unsigned_abs().max(max.unsigned_abs());
        if magnitude > Row::MAX_MAGNITUDE / u64::from(length) {
            return Err(DealError::TooLarge { length, magnitude });
        }
        Ok(Self { length, range })
    }

    /// Like [`Self::new`], but `min` defaults to 1 and `max` to 100.
    #[cfg(feature = "server")]
    pub(crate) fn within(
        length: u32,
        min: Option<i64>,
        max: Option<i64>,
    ) -> Result<Self, DealError> {
        Self::new(length, min.unwrap_or(1)..=max.unwrap_or(100))
    }

    #[cfg(feature = "cli")]
    pub(crate) fn length(&self) -> usize {
        self.length as usize
    }

    /// The row for a seed, the same on every platform and in every release.
    pub fn row(&self, seed: u64) -> Row {
        let min = *self.range.start();
        let choices = u128::from(self.range.end().abs_diff(min)) + 1;
        let draw = |index: u64| u128::from(dice::draw(seed, Purpose::Deal, index));
        // With 128 random bits for each number, even the widest range has negligible bias.
        let number =
            |place: u64| min + ((draw(2 * place) << 64 | draw(2 * place + 1)) % choices) as i64;
        Row::new((0..self.length.into()).map(number).collect()).expect("`new` checked every seed")
    }
}

/// Deals rows whose length is also drawn uniformly from a range.
#[cfg(feature = "cli")]
#[derive(Clone, Debug)]
pub(crate) struct MixedDeal {
    shortest: u32,
    longest: Deal,
}

#[cfg(feature = "cli")]
impl MixedDeal {
    /// Rows like those of `longest`, with `shortest` numbers or more.
    pub(crate) fn new(shortest: u32, longest: Deal) -> Result<Self, DealError> {
        if !(1..=longest.length).contains(&shortest) {
            return Err(DealError::Length(shortest));
        }
        Ok(Self { shortest, longest })
    }

    pub(crate) fn longest(&self) -> &Deal {
        &self.longest
    }

    /// The row for a seed. It is the row that a [`Deal`] of its length gives.
    pub(crate) fn row(&self, seed: u64) -> Row {
        let choices = u64::from(self.longest.length - self.shortest) + 1;
        let extra = dice::draw(seed, Purpose::Length, 0) % choices;
        let deal = Deal {
            length: self.shortest + extra as u32,
            range: self.longest.range.clone(),
        };
        deal.row(seed)
    }
}

/// Why a [`Deal`] is impossible.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum DealError {
    /// It asks for this many numbers.
    #[error("{0} numbers cannot be dealt; the limits are 1 and {limit}", limit = Deal::MAX_LENGTH)]
    Length(u32),
    /// Its range holds no number.
    #[error("min {min} is above max {max}")]
    EmptyRange {
        /// The start of the range.
        min: i64,
        /// The end of the range.
        max: i64,
    },
    /// Its magnitudes could sum past [`Row::MAX_MAGNITUDE`].
    #[error(
        "min and max allow {length} numbers of magnitude {magnitude}; the limit for their sum is \
         2^61"
    )]
    TooLarge {
        /// How many numbers it asks for.
        length: u32,
        /// The largest magnitude in its range.
        magnitude: u64,
    },
}
