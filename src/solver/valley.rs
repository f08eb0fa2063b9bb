//! The one shape on which greed is optimal.

/// The lead on numbers that fall and then rise, where taking the larger end is always best.
///
/// That takes them in order of size, so this is also `alt` of the numbers sorted largest first.
pub(super) fn lead(mut valley: impl DoubleEndedIterator<Item = i64>) -> i64 {
    let (mut lead, mut sign) = (0, 1);
    let mut take = |number: i64| {
        lead += sign * number;
        sign = -sign;
    };
    let (mut left, mut right) = (valley.next(), valley.next_back());
    while let (Some(l), Some(r)) = (left, right) {
        if l >= r {
            take(l);
            left = valley.next();
        } else {
            take(r);
            right = valley.next_back();
        }
    }
    left.or(right).into_iter().for_each(take);
    lead
}
