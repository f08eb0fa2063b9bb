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

/// Every diagonal, for a match or for display.
#[derive(Debug)]
pub(crate) struct Table {
    /// Diagonals from the longest windows (one cell) down to the empty ones.
    cells: Vec<i64>,
}

impl Table {
    /// The most numbers worth keeping a whole table for: it then takes 1 MiB.
    pub(crate) const MAX_LENGTH: usize = 512;

    pub(crate) fn new(numbers: &[i64]) -> Self {
        let mut cells = vec![0; Self::cell_count(numbers.len())];
        for length in 1..=numbers.len() {
            let windows = numbers.len() - length + 1;
            let (longer, shorter) = cells.split_at_mut(triangle(windows));
            fill(numbers, shorter, &mut longer[triangle(windows - 1)..]);
        }
        Self { cells }
    }

    /// How many cells the table of `length` numbers has.
    pub(crate) fn cell_count(length: usize) -> usize {
        triangle(length + 1)
    }

    /// The lead on a window, given how many numbers lie outside it on each side.
    pub(crate) fn lead(&self, gone: BySide<usize>) -> i64 {
        self.cells[triangle(gone.left + gone.right) + gone.left]
    }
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
    let mut shorter = vec![T::default(); numbers.len() + 1];
    let mut longer = shorter.clone();
    for windows in (2..=numbers.len()).rev() {
        fill(numbers, &shorter, &mut longer[..windows]);
        mem::swap(&mut shorter, &mut longer);
    }
    BySide {
        left: shorter[1].into(),
        right: shorter[0].into(),
    }
}

/// Fills `diagonal` from the one before it, which starts `shorter`.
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

/// `1 + 2 + ... + n`.
fn triangle(n: usize) -> usize {
    n * (n + 1) / 2
}
