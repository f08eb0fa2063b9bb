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

use std::iter;

use super::signed;

/// The links of a row, read from one end. Places count from that end, up to the row's length.
#[derive(Debug)]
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
        let mut places = Vec::with_capacity(length + 1);
        let mut sum = 0;
        places.push(unlinked(sum));
        places.extend(numbers.enumerate().map(|(place, number)| {
            sum += signed(place, number);
            unlinked(sum)
        }));
        let mut links = Self { places };
        for place in (0..length.saturating_sub(1)).rev() {
            links.link(place);
        }
        links
    }

    /// Links one place, given the links after it.
    ///
    /// A place jumped over here lies under the new link, where no later scan lands, so all the
    /// scans together take linear time.
    fn link(&mut self, place: usize) {
        let mut next = place + 1;
        let mut reach = place + 2;
        let mut worth = self.alt(place, next);
        while self.alt(place, reach) <= 0 {
            // `A` is no higher at any even step short of the reach of the link here, and is least
            // at its next.
            let inner = self.places[reach];
            if inner.reach == NO_REACH {
                return;
            }
            let candidate = self.alt(place, inner.next as usize);
            if candidate < worth {
                worth = candidate;
                next = inner.next as usize;
            }
            reach = inner.reach as usize;
        }
        self.places[place].next = next as u32;
        self.places[place].reach = reach as u32;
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

    /// The next of a place that has a link.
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
