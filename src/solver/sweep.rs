//! [Fusing](super::fusion) most of a block's peaks without a branch on the numbers.
//!
//! A stack stalls on a mispredicted branch at almost every number of a random row. A sweep works
//! on running sums instead: `sums[k]` is `alt` of the first `k` numbers. A number lies between two
//! sums, and fusing a peak just drops the two around its middle. Peaks that share a neighbour can
//! all be fused, since fusing one only lowers that neighbour. A sweep is a mask and a compaction.
//! AVX2 would compact a fifth faster, but only with `unsafe`.

use multiversion::multiversion;

use super::signed;

/// How many numbers are swept together, so that their sums stay in the first-level cache.
pub(super) const BLOCK: usize = 2048;

/// How many sums are tested at a time: a mask's 64 bits, minus a few that lack their neighbours.
const STRIDE: usize = 60;

/// Sweeps until a sweep drops under a quarter of the sums. Returns the numbers left, in `buffer`.
pub(super) fn shrink<'a>(block: &[i64; BLOCK], buffer: &'a mut Vec<i64>) -> &'a [i64] {
    buffer.resize(BLOCK + 1, 0);
    let sums = &mut buffer[..];
    let mut sum = 0;
    sums[0] = sum;
    for (&[even, odd], pair) in block.as_chunks().0.iter().zip(sums[1..].as_chunks_mut().0) {
        *pair = [sum + even, sum + (even - odd)];
        sum = pair[1];
    }
    let mut before = usize::MAX;
    let mut kept = sums.len();
    while kept < before - before / 4 {
        before = kept;
        kept = sweep(&mut sums[..kept]);
    }
    for k in 0..kept - 1 {
        sums[k] = signed(k, sums[k + 1] - sums[k]);
    }
    &sums[..kept - 1]
}

/// Moves the sums that stay to the front, and returns their count. The first and last always stay.
#[multiversion(targets("x86_64+avx512f+bmi1+bmi2", "x86_64+avx2+bmi1+bmi2"))]
fn sweep(sums: &mut [i64]) -> usize {
    const ODD_BITS: u64 = 0xaaaa_aaaa_aaaa_aaaa;
    const STRIDE_BITS: u64 = (1 << STRIDE) - 1;
    let mut read = 0;
    let mut kept = 0;
    let mut dropped_ahead = 0;
    while let Some(window) = sums[read..].first_chunk::<66>() {
        let greater = |k: usize| u64::from(window[k] > window[k + 2]) << k;
        // Bit k set: number k is at most number k + 1. Clear: it is at least that.
        let rises = (0..64).fold(0, |mask, k| mask | greater(k)) ^ ODD_BITS;
        let before_peaks = rises & !(rises >> 1) & STRIDE_BITS;
        let dropped = dropped_ahead | before_peaks << 1 | before_peaks << 2;
        dropped_ahead = dropped >> STRIDE;
        let mut keep = !dropped & STRIDE_BITS;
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
