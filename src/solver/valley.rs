//! Valleys: rows that fall and then rise. Greedy play is optimal on them.

use std::array;
use std::ops::Range;

use multiversion::multiversion;

use super::signed;

/// How many numbers are taken at a time. It is even, so each batch starts with the same player.
const BATCH: usize = 16;

/// The lead on a valley, where taking the larger end is always best.
///
/// That takes the numbers in order of size, so this is also `alt` of them sorted largest first.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn lead(mut valley: &[i64]) -> i64 {
    let alt = |run: &[i64]| -> i64 { run.as_chunks().0.iter().map(|[even, odd]| even - odd).sum() };
    let mut lead = 0;
    while let Some((front, back)) = valley
        .first_chunk::<BATCH>()
        .zip(valley.last_chunk::<BATCH>())
    {
        let from_left = if front[BATCH - 1] > back[BATCH - 1] {
            lead += alt(front);
            BATCH
        } else if back[0] > front[0] {
            lead -= alt(back);
            0
        } else {
            // The two sides interleave. The larger of each two opposite numbers is in the batch.
            lead += sorted_alt(array::from_fn(|k| front[k].max(back[k])));
            let is_left = |mask: u32, k: usize| mask | u32::from(front[k] >= back[k]) << k;
            (0..BATCH).fold(0, is_left).trailing_ones() as usize
        };
        valley = &valley[from_left..][..valley.len() - BATCH];
    }
    let mut taken = 0;
    while let Some((&left, &right)) = valley.first().zip(valley.last()) {
        lead += signed(taken, left.max(right));
        valley = if left >= right {
            &valley[1..]
        } else {
            &valley[..valley.len() - 1]
        };
        taken += 1;
    }
    lead
}

/// `alt` of a short valley's numbers, largest first. Batcher's bitonic merge sorts them with no
/// branch on the numbers, which the processor would often mispredict.
#[inline(always)]
fn sorted_alt(mut valley: [i64; BATCH]) -> i64 {
    for gap in [BATCH / 2, BATCH / 4, BATCH / 8] {
        let before = valley;
        valley = array::from_fn(|k| match k & gap {
            0 => before[k].max(before[k ^ gap]),
            _ => before[k].min(before[k ^ gap]),
        });
    }
    valley
        .as_chunks()
        .0
        .iter()
        .map(|[a, b]| (a - b).abs())
        .sum()
}

/// Where the numbers less than `level` lie in a valley. If there are none, it is `0..0`.
pub(super) fn below(valley: &[i64], level: i64) -> Range<usize> {
    let is_below = |&number: &i64| number < level;
    let Some(start) = valley.iter().position(is_below) else {
        return 0..0;
    };
    start..start + valley[start..].partition_point(is_below)
}
