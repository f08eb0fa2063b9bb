//! One answer for a short row of small numbers, from the [table](super::table)'s recurrence.
//!
//! A whole diagonal fits in a few vector registers, and no branch depends on the numbers. On such
//! rows, fusion spends most of its time on branches that the processor has mispredicted.

use std::array;

use multiversion::multiversion;

use crate::game::BySide;

const MAX_LENGTH: usize = 32;

/// With every magnitude below this, no cell overflows 32 bits.
const MAGNITUDE_LIMIT: u64 = (1 << 31) / MAX_LENGTH as u64;

/// The opponent's lead after each move, if the row is short and its numbers are small.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn replies(numbers: &[i64]) -> Option<BySide<i64>> {
    if numbers.len() > MAX_LENGTH
        || numbers.iter().fold(0, |all, it| all | it.unsigned_abs()) >= MAGNITUDE_LIMIT
    {
        return None;
    }
    // Zeros follow the row, so that every diagonal has the same length.
    let mut padded = [0_i32; 2 * MAX_LENGTH];
    for (cell, &number) in padded.iter_mut().zip(numbers) {
        *cell = number as i32;
    }
    let mut leads = [0_i32; MAX_LENGTH];
    for right_ends in padded.array_windows::<MAX_LENGTH>().take(numbers.len() - 1) {
        let after_left: [i32; MAX_LENGTH] =
            array::from_fn(|i| leads.get(i + 1).copied().unwrap_or(0));
        leads = array::from_fn(|i| (padded[i] - after_left[i]).max(right_ends[i] - leads[i]));
    }
    Some(BySide {
        left: leads[1].into(),
        right: leads[0].into(),
    })
}
