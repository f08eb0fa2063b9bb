//! One answer in linear time, after Tomasz Idziaszek's work on the coins-in-a-row game.
//!
//! A *peak*, three neighbours `x <= m >= y`, can be fused into the one number `x - m + y` without
//! changing the lead: whoever takes an outer one, the other takes `m`, and the first takes the
//! rest. Fusing peaks, in any order, until none is left yields a [valley](super::valley).

use std::iter;

use multiversion::multiversion;

use super::valley;
use crate::game::BySide;

/// How many numbers are swept together, so that their sums stay in the first-level cache.
const BLOCK: usize = 2048;

/// How many sums a sweep judges at a time: a mask's 64, less the few whose neighbours it lacks.
const STRIDE: usize = 60;

/// The opponent's lead after each move. `numbers` must not be empty.
pub(crate) fn replies(numbers: &[i64]) -> BySide<i64> {
    let [left, interior @ .., right] = numbers else {
        return BySide::default();
    };
    // Both replies contain the interior, so it is reduced once.
    let interior = reduce(interior);
    BySide {
        left: lead_beside(*right, interior.iter().copied().rev()),
        right: lead_beside(*left, interior.iter().copied()),
    }
}

/// The lead on `outer` followed by a valley, in which only `outer` can set off more fusing.
fn lead_beside(mut outer: i64, mut inner: impl DoubleEndedIterator<Item = i64> + Clone) -> i64 {
    loop {
        let mut rest = inner.clone();
        match (rest.next(), rest.next()) {
            (Some(m), Some(y)) if outer <= m && m >= y => (outer, inner) = (outer - m + y, rest),
            _ => return valley::lead(iter::once(outer).chain(inner)),
        }
    }
}

/// Fuses every peak, and returns the valley that is left.
fn reduce(numbers: &[i64]) -> Vec<i64> {
    let mut stack = Vec::new();
    let (blocks, rest) = numbers.as_chunks::<BLOCK>();
    for block in blocks {
        // A stack alone stalls on a mispredicted branch at almost every number of a random row.
        // Sweeps have no such branch, and go on while each drops at least a quarter.
        let mut sums = [0; BLOCK + 1];
        let mut sum = 0;
        for (&[even, odd], sums) in block
            .as_chunks()
            .0
            .iter()
            .zip(sums[1..].chunks_exact_mut(2))
        {
            sums[0] = sum + even;
            sum += even - odd;
            sums[1] = sum;
        }
        let (mut before, mut kept) = (usize::MAX, sums.len());
        while kept < before - before / 4 {
            (before, kept) = (kept, sweep(&mut sums[..kept]));
        }
        for sums in sums[..kept].windows(3).step_by(2) {
            push(&mut stack, sums[1] - sums[0]);
            push(&mut stack, sums[1] - sums[2]);
        }
    }
    for &number in rest {
        push(&mut stack, number);
    }
    stack
}

/// Appends a number to a valley, fusing the peaks that it makes.
fn push(stack: &mut Vec<i64>, mut y: i64) {
    while let [.., x, m] = stack[..]
        && x <= m
        && m >= y
    {
        y += x - m;
        stack.truncate(stack.len() - 2);
    }
    stack.push(y);
}

/// Fuses many peaks at once. Moves the sums that stay to the front, and returns their count.
///
/// `sums[k]` is `alt` of the first `k` numbers, so a number lies between two sums, and fusing a
/// peak just drops the two sums around its middle. Peaks that share a neighbour can all be fused,
/// since fusing one only lowers that neighbour. So a sweep is a mask and a compaction.
#[multiversion(targets("x86_64+avx512f+bmi1+bmi2", "x86_64+avx2+bmi1+bmi2"))]
fn sweep(sums: &mut [i64]) -> usize {
    const EVEN_BITS: u64 = 0x5555_5555_5555_5555;
    // A peak's middle is never the first number, so the first sum is safe, as is the last.
    let (mut read, mut kept) = (0, 0);
    let mut dropped_ahead = 0;
    while let Some(window) = sums[read..].first_chunk::<66>() {
        let falls = (0..64).fold(0, |mask, k| {
            mask | u64::from(window[k] > window[k + 2]) << k
        });
        // Bit k set: number k is at most number k + 1. Clear: it is at least that.
        let rises = falls ^ !EVEN_BITS;
        let before_peaks = rises & !(rises >> 1) & ((1 << STRIDE) - 1);
        let dropped = dropped_ahead | before_peaks << 1 | before_peaks << 2;
        dropped_ahead = dropped >> STRIDE;
        let mut keep = !dropped & ((1 << STRIDE) - 1);
        while keep != 0 {
            sums[kept] = sums[read + keep.trailing_zeros() as usize];
            kept += 1;
            keep &= keep - 1;
        }
        read += STRIDE;
    }
    for (k, read) in (read..sums.len()).enumerate() {
        sums[kept] = sums[read];
        kept += usize::from(k >= 2 || dropped_ahead >> k & 1 == 0);
    }
    kept
}
