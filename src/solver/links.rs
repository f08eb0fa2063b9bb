//! How the numbers fuse as seen from one end, for every place that end can be.
//!
//! Let `A(k)` be `alt` of the `k` numbers from a place. The place has a *link* if `A(k) > 0` for
//! some even `k`: the opponent could be left behind by stopping there.
//!
//! - Its *reach* is the place after the fewest such numbers. The link holds in any window that
//!   extends that far.
//! - Its *worth* is the least `A(k)` over odd `k` short of the reach: the one number that those `k`
//!   fuse into.
//! - Its *next* is the place after the first `k` that gives the worth.
//!
//! Along `place, next(place), ...` worths strictly fall and reaches strictly grow.
//! `docs/long-matches.md` works an example.

use std::{hint, iter};

use super::{pages, signed};

/// The links of a row, read from one end. Places count from that end, up to the row's length.
#[derive(Clone, Debug)]
pub(super) struct Links {
    places: Vec<Place>,
}

#[derive(Clone, Copy, Debug)]
struct Place {
    /// `alt` of the numbers before this place.
    sum: i64,
    next: u32,
    reach: u32,
}

/// The reach of a place without a link, which no window extends to.
const NO_REACH: u32 = u32::MAX;

impl Links {
    /// The memory that each number takes.
    #[cfg(feature = "server")]
    pub(super) const BYTES_PER_NUMBER: usize = size_of::<Place>();

    /// Links every place, in linear time.
    pub(super) fn new(numbers: impl ExactSizeIterator<Item = i64>) -> Self {
        let unlinked = |sum| Place {
            sum,
            next: 0,
            reach: NO_REACH,
        };
        let length = numbers.len();
        let mut places = pages::with_capacity(length + 1);
        let mut sum = 0;
        places.push(unlinked(sum));
        places.extend(numbers.enumerate().map(|(place, number)| {
            sum += signed(place, number);
            unlinked(sum)
        }));
        // Taking two places at a time makes the sign of each a compile-time constant.
        for pair in (0..length / 2).rev() {
            if 2 * pair + 3 <= length {
                link::<-1>(&mut places, 2 * pair + 1);
            }
            link::<1>(&mut places, 2 * pair);
        }
        Self { places }
    }

    pub(super) fn length(&self) -> usize {
        self.places.len() - 1
    }

    /// `alt` of the numbers from one place up to another.
    pub(super) fn alt(&self, from: usize, to: usize) -> i64 {
        signed(from, self.places[to].sum - self.places[from].sum)
    }

    /// Whether `place` has a link in a window that ends at `limit`.
    pub(super) fn holds(&self, place: usize, limit: usize) -> bool {
        self.places[place].reach as usize <= limit
    }

    /// The *next* place, for a place that has a link.
    pub(super) fn next(&self, place: usize) -> usize {
        self.places[place].next as usize
    }

    /// The worth of a place that has a link.
    pub(super) fn worth(&self, place: usize) -> i64 {
        self.alt(place, self.next(place))
    }

    /// `from, next(from), ...` for as long as their links hold in a window that ends at `limit`.
    pub(super) fn chain(&self, from: usize, limit: usize) -> impl Iterator<Item = usize> {
        let linked = move |place: usize| self.holds(place, limit).then_some(place);
        iter::successors(linked(from), move |&place| linked(self.next(place)))
    }
}

/// Links one place, given the links after it. `SIGN` is 1 at an even place and -1 at an odd one.
///
/// The new link spans every place that this scan jumps over, so no later scan visits them. All the
/// scans together therefore take linear time.
#[inline(always)]
fn link<const SIGN: i64>(places: &mut [Place], place: usize) {
    let height = |at: u32| SIGN * places[at as usize].sum;
    let start = height(place as u32);
    let mut next = place as u32 + 1;
    let mut reach = place as u32 + 2;
    let mut lowest = height(next);
    while height(reach) <= start {
        // Skip to the reach of the link here. Before that, `A` is no higher at any even step, and
        // its least value at an odd step is at that link's `next`.
        let inner = places[reach as usize];
        if inner.reach == NO_REACH {
            return;
        }
        let candidate = height(inner.next);
        next = hint::select_unpredictable(candidate < lowest, inner.next, next);
        lowest = lowest.min(candidate);
        reach = inner.reach;
    }
    places[place].next = next;
    places[place].reach = reach;
}
