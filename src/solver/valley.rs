//! The one shape on which greed is optimal.

use std::ops::Range;

use super::signed;

/// The lead on numbers that fall and then rise, where taking the larger end is always best.
///
/// That takes them in order of size, so this is also `alt` of the numbers sorted largest first.
pub(super) fn lead(mut valley: impl DoubleEndedIterator<Item = i64>) -> i64 {
    let (mut lead, mut taken) = (0, 0);
    // Takes the larger of two ends and holds the other. Says whether the held end has changed.
    let mut turns = |held: &mut i64, other: i64| {
        lead += signed(taken, other.max(*held));
        taken += 1;
        let has_turned = other < *held;
        *held = other.min(*held);
        has_turned
    };
    let Some(mut held) = valley.next() else {
        return 0;
    };
    while valley.rfind(|&right| turns(&mut held, right)).is_some()
        && valley.any(|left| turns(&mut held, left))
    {}
    lead + signed(taken, held)
}

/// Where the numbers less than `level` lie in a valley that has no peak.
pub(super) fn below(valley: &[i64], level: i64) -> Range<usize> {
    // Searching by pairs tells the falling side from the rising one.
    let is_above = |&[near, far]: &[i64; 2]| near > far && far >= level;
    let mut start = 2 * valley.as_chunks().0.partition_point(is_above);
    start += usize::from(valley.get(start).is_some_and(|&number| number >= level));
    start..start + valley[start..].partition_point(|&number| number < level)
}
