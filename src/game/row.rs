//! A row of numbers, checked so that no score can overflow.

use std::sync::Arc;

use multiversion::multiversion;

/// A non-empty row of numbers, small enough that no score, margin or lead overflows.
///
/// Clones share the numbers. Rows with the same numbers are equal, and hashing one reads them all.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Row {
    numbers: Arc<Vec<i64>>,
    /// The sums of the numbers at even places and at odd places.
    pub(super) sums: [i64; 2],
}

impl Row {
    /// The most that a row's magnitudes may sum to. It leaves room in an `i64` for the sum or
    /// difference of any three leads.
    pub const MAX_MAGNITUDE: u64 = 1 << 61;

    /// Plies and places are stored in 32 bits, with one value to spare.
    const MAX_LENGTH: usize = u32::MAX as usize - 1;

    /// Checks `numbers` and makes them a row.
    ///
    /// # Errors
    ///
    /// It fails if there are no numbers, if there are 2^32 − 1 or more, or if their magnitudes sum
    /// to more than [`Self::MAX_MAGNITUDE`].
    pub fn new(numbers: Vec<i64>) -> Result<Self, RowError> {
        if numbers.is_empty() {
            return Err(RowError::Empty);
        }
        if numbers.len() > Self::MAX_LENGTH {
            return Err(RowError::TooLong(numbers.len()));
        }
        let (magnitude, sums) = add_up(&numbers);
        if magnitude > Self::MAX_MAGNITUDE.into() {
            return Err(RowError::TooLarge(magnitude));
        }
        let numbers = Arc::new(numbers);
        Ok(Self { numbers, sums })
    }

    /// The numbers, left to right.
    pub fn numbers(&self) -> &[i64] {
        &self.numbers
    }

    /// The sum of the numbers, which is also the sum of the two final scores.
    pub(crate) fn total(&self) -> i64 {
        self.sums[0] + self.sums[1]
    }
}

/// The same as [`Row::new`].
///
/// ```
/// let row: coinrow::Row = vec![1, 5, 2].try_into()?;
/// assert_eq!(row.numbers(), [1, 5, 2]);
/// # Ok::<(), coinrow::RowError>(())
/// ```
impl TryFrom<Vec<i64>> for Row {
    type Error = RowError;

    fn try_from(numbers: Vec<i64>) -> Result<Self, RowError> {
        Self::new(numbers)
    }
}

/// The sum of the magnitudes, and the sums at even and at odd places. Those two wrap if the first
/// is too large. The magnitudes are added in 32-bit halves, so that the compiler can use SIMD.
#[multiversion(targets("x86_64+avx2"))]
fn add_up(numbers: &[i64]) -> (u128, [i64; 2]) {
    let mut high = 0;
    let mut low = 0;
    let mut total = 0_i64;
    let mut odd = 0_i64;
    for (place, &number) in numbers.iter().enumerate() {
        high += number.unsigned_abs() >> 32;
        low += number.unsigned_abs() & 0xffff_ffff;
        total = total.wrapping_add(number);
        odd = odd.wrapping_add(number & -(place as i64 & 1));
    }
    (
        (u128::from(high) << 32) + u128::from(low),
        [total.wrapping_sub(odd), odd],
    )
}

/// Why some numbers are not a [`Row`].
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum RowError {
    /// There are none.
    #[error("the row is empty; it needs at least 1 number")]
    Empty,
    /// There are this many, which is too many for a 32-bit ply.
    #[error("the row has {0} numbers; the limit is {limit}", limit = Row::MAX_LENGTH)]
    TooLong(usize),
    /// Their magnitudes sum to this, which is past [`Row::MAX_MAGNITUDE`].
    #[error("the magnitudes sum to {0}; the limit is 2^61 ({limit})", limit = Row::MAX_MAGNITUDE)]
    TooLarge(u128),
}
