//! Random numbers that depend on a seed and an index alone, so that a match can resume anywhere.
//!
//! Clients rely on these exact values, so they can never change. That is why the generator, Steele,
//! Lea and Flood's SplitMix64, is written here and not taken from a crate.

/// What a number is drawn for. Each purpose has a sequence of its own.
#[derive(Clone, Copy)]
pub(super) enum Purpose {
    Deal = 0,
    Move = 1,
    #[cfg(feature = "cli")]
    Length = 2,
}

/// The number at `index` of a purpose's sequence.
pub(super) fn draw(seed: u64, purpose: Purpose, index: u64) -> u64 {
    split_mix(split_mix(seed, purpose as u64), index)
}

/// Output `index` of SplitMix64 started from `seed`.
fn split_mix(seed: u64, index: u64) -> u64 {
    let z = seed.wrapping_add((index + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}
