//! The DP table: the lead of every window, in quadratic time.
//!
//! A *diagonal* holds the leads of all windows of one length, by start. Each is an element-wise
//! function of the one before, so the compiler vectorises it:
//!
//! ```text
//! numbers    1    5    233    7
//! length 1   1    5    233    7
//! length 2     4    228   226
//! length 3      229  -221          229 = max(1 - 228, 233 - 4)
//! length 4        222
//! ```

use std::mem;
use std::ops::Sub;

use multiversion::multiversion;

use crate::game::BySide;

/// A match keeps one diagonal in this many, and works out the cells between when they are needed.
const STRIDE: usize = 4;

/// The table of a match.
#[derive(Clone, Debug)]
pub(crate) struct Table {
    /// The diagonals of the lengths 0, `STRIDE`, `2 * STRIDE` and so on, one after another.
    cells: Vec<i64>,
    length: usize,
}

impl Table {
    /// The most numbers that a table is kept or returned for.
    pub(crate) const MAX_LENGTH: usize = 512;

    pub(super) fn new(numbers: &[i64]) -> Self {
        let length = numbers.len();
        let mut cells = Vec::with_capacity(Self::kept_cells(length));
        for_each_diagonal(numbers, |window, diagonal| {
            if window.is_multiple_of(STRIDE) {
                cells.extend(diagonal);
            }
        });
        Self { cells, length }
    }

    /// How many cells are kept for a row of `length` numbers.
    pub(super) fn kept_cells(length: usize) -> usize {
        cells_before(length / STRIDE + 1, length)
    }

    /// The opponent's lead after each move on `window`, which starts at `start` and is not empty.
    pub(super) fn replies(&self, start: usize, window: &[i64]) -> BySide<i64> {
        let kept = (window.len() - 1) / STRIDE;
        let steps = (window.len() - 1) % STRIDE;
        let mut leads = [0; STRIDE + 1];
        let below = &self.cells[cells_before(kept, self.length) + start..][..steps + 2];
        leads[..steps + 2].copy_from_slice(below);
        for count in (2..steps + 2).rev() {
            let right_ends = &window[window.len() - count..];
            for i in 0..count {
                leads[i] = (window[i] - leads[i + 1]).max(right_ends[i] - leads[i]);
            }
        }
        BySide {
            left: leads[1],
            right: leads[0],
        }
    }
}

/// How many cells the first `count` kept diagonals have, on a row of `length` numbers.
fn cells_before(count: usize, length: usize) -> usize {
    count * (length + 1) - STRIDE * count * count.saturating_sub(1) / 2
}

/// The whole table: row `i` has the leads of the windows that start at `i`, shortest first.
pub(crate) fn by_start(numbers: &[i64]) -> Vec<Vec<i64>> {
    let mut rows: Vec<_> = (1..=numbers.len()).rev().map(Vec::with_capacity).collect();
    for_each_diagonal(numbers, |window, diagonal| {
        if window > 0 {
            rows.iter_mut()
                .zip(diagonal)
                .for_each(|(row, &lead)| row.push(lead));
        }
    });
    rows
}

/// The opponent's lead after each move, keeping only two diagonals. `numbers` must not be empty.
pub(crate) fn replies(numbers: &[i64]) -> BySide<i64> {
    // No cell, and no candidate for one, exceeds the sum of the magnitudes. Where that fits in 32
    // bits, a vector holds twice the cells, and AVX2 has a `max` for them.
    if numbers.iter().map(|n| n.abs()).sum::<i64>() <= i32::MAX.into() {
        last_pair(&numbers.iter().map(|&n| n as i32).collect::<Vec<i32>>())
    } else {
        last_pair(numbers)
    }
}

fn last_pair<T: Cell>(numbers: &[T]) -> BySide<i64> {
    let mut replies = BySide::default();
    for_each_diagonal(numbers, |_, diagonal| {
        if let [right, left] = *diagonal {
            replies.left = left.into();
            replies.right = right.into();
        }
    });
    replies
}

/// Calls `visit` with each window length and its diagonal, from length 0 to the whole row.
fn for_each_diagonal<T: Cell>(numbers: &[T], mut visit: impl FnMut(usize, &[T])) {
    let mut shorter = vec![T::default(); numbers.len() + 1];
    let mut longer = shorter.clone();
    visit(0, &shorter);
    for window in 1..=numbers.len() {
        let diagonal = &mut longer[..numbers.len() + 1 - window];
        fill(numbers, &shorter, diagonal);
        visit(window, diagonal);
        mem::swap(&mut shorter, &mut longer);
    }
}

/// Fills `diagonal` from the previous diagonal, which is at the start of `shorter`.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn fill<T: Cell>(numbers: &[T], shorter: &[T], diagonal: &mut [T]) {
    let after_left = numbers.iter().zip(&shorter[1..]);
    let after_right = numbers[numbers.len() - diagonal.len()..]
        .iter()
        .zip(shorter);
    for (cell, (left, right)) in diagonal.iter_mut().zip(after_left.zip(after_right)) {
        *cell = (*left.0 - *left.1).max(*right.0 - *right.1);
    }
}

trait Cell: Copy + Default + Into<i64> + Ord + Sub<Output = Self> {}
impl Cell for i32 {}
impl Cell for i64 {}
