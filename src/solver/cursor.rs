//! The lead of a shrinking window, kept up to date in amortised logarithmic time per move.
//!
//! Fusing every peak of a window leaves a valley, which the [links](super::links) spell out:
//!
//! ```text
//! top                            top
//!   \                           /
//!  left arm                right arm      each arm: the worths along a chain of links
//!       \                   /
//!       bottom   core   bottom            core: what lies between the arms, if its count is odd
//! ```
//!
//! The lead is `alt` of both arms merged, largest first, and then the core. A move changes the top
//! of one arm and the bottom of the other, and each link joins and leaves an arm at most once.

use super::links::Links;
use super::signed;
use crate::game::{BySide, Side};

/// A window, its two arms, and their merged alternating sum.
#[derive(Clone, Debug)]
pub(super) struct Cursor {
    arms: BySide<Arm>,
    /// `alt` of both arms' worths together, largest first.
    merged: i64,
}

/// The chain of links from one edge of the window, in that side's places.
///
/// Its members cover the numbers from the edge to [`Arm::end`] in runs of odd length, so `alt` of
/// consecutive members' worths is `alt` of the numbers they cover.
#[derive(Clone, Debug)]
struct Arm {
    /// How many numbers lie outside the window on this side.
    edge: usize,
    /// The members' places, bottom first, after `dropped` stale ones. The top is at the edge.
    places: Vec<u32>,
    dropped: usize,
}

impl Cursor {
    /// The most memory that each number takes: a place in either arm.
    #[cfg(feature = "server")]
    pub(super) const BYTES_PER_NUMBER: usize = 2 * size_of::<u32>();

    /// A cursor on the window of the whole row.
    pub(super) fn new(links: &BySide<Links>) -> Self {
        let empty = |_| Arm {
            edge: 0,
            places: Vec::new(),
            dropped: 0,
        };
        let mut cursor = Self {
            arms: BySide::from_fn(empty),
            merged: 0,
        };
        cursor.climb(links, Side::Left);
        cursor.climb(links, Side::Right);
        cursor
    }

    pub(super) fn lead(&self, links: &BySide<Links>) -> i64 {
        let BySide { left, right } = &self.arms;
        let core_start = left.end(&links.left);
        let core_end = links.left.length() - right.end(&links.right);
        if (core_start + core_end).is_multiple_of(2) {
            return self.merged;
        }
        let members = left.members().len() + right.members().len();
        self.merged + signed(members, links.left.alt(core_start, core_end))
    }

    /// Removes the number at `side` from the window, which must not be empty.
    pub(super) fn shorten(&mut self, links: &BySide<Links>, side: Side) {
        self.pop_top(links, side);
        self.arms[side].edge += 1;
        self.drop_bottom(links, side.other());
        self.climb(links, side);
    }

    /// Removes the member at the edge, if the arm has any.
    fn pop_top(&mut self, links: &BySide<Links>, side: Side) {
        if let Some(top) = self.arms[side].top() {
            let other = &self.arms[side.other()];
            let other_links = &links[side.other()];
            let worth = links[side].worth(top);
            let below = other.count_up_to(other_links, worth);
            self.merged = other.pivot(other_links, below, worth) - self.merged;
            self.arms[side].places.pop();
        }
    }

    /// Removes the innermost member if its reach has just left the window. Reaches strictly grow
    /// towards the bottom, so no other member's has.
    fn drop_bottom(&mut self, links: &BySide<Links>, side: Side) {
        let arm = &self.arms[side];
        let other = &self.arms[side.other()];
        let [bottom, ours_above @ ..] = arm.members() else {
            return;
        };
        let bottom = *bottom as usize;
        if links[side].holds(bottom, self.limit(links, side)) {
            return;
        }
        // Its own term goes, and the terms after it, all from the other arm, change sign.
        let worth = links[side].worth(bottom);
        let other_links = &links[side.other()];
        let (theirs_above, split) = other.split(other_links, other.count_up_to(other_links, worth));
        let after = other_links.alt(split, other.end(other_links));
        self.merged -= signed(ours_above.len() + theirs_above, worth - 2 * after);
        self.arms[side].dropped += 1;
    }

    /// Adds the members from the edge down to the arm's present top.
    fn climb(&mut self, links: &BySide<Links>, side: Side) {
        let top = self.arms[side].top();
        let height = self.arms[side].places.len();
        let chain = links[side].chain(self.arms[side].edge, self.limit(links, side));
        let new = chain.take_while(|&place| Some(place) != top);
        self.arms[side].places.extend(new.map(|place| place as u32));
        self.arms[side].places[height..].reverse();
        let arm = &self.arms[side];
        let other = &self.arms[side.other()];
        if other.members().is_empty() {
            self.merged = links[side].alt(arm.edge, arm.end(&links[side]));
            return;
        }
        // The new members' worths increase, so one pass along the other arm ranks them all.
        let other_links = &links[side.other()];
        let mut below = 0;
        for &place in &arm.places[height..] {
            let worth = links[side].worth(place as usize);
            below = other.count_up_to_from(other_links, worth, below);
            self.merged = other.pivot(other_links, below, worth) - self.merged;
        }
    }

    /// Where the window ends, in `side`'s places.
    fn limit(&self, links: &BySide<Links>, side: Side) -> usize {
        links[side].length() - self.arms[side.other()].edge
    }
}

impl Arm {
    fn members(&self) -> &[u32] {
        &self.places[self.dropped..]
    }

    fn top(&self) -> Option<usize> {
        self.members().last().map(|&top| top as usize)
    }

    /// The place after the last number that the members cover.
    fn end(&self, links: &Links) -> usize {
        let bottom = self.members().first();
        bottom.map_or(self.edge, |&bottom| links.next(bottom as usize))
    }

    /// How many members are worth at most `worth`.
    fn count_up_to(&self, links: &Links, worth: i64) -> usize {
        let is_below = |place: &u32| links.worth(*place as usize) <= worth;
        match self.members() {
            // A scan waits for all its cache misses at once, where a search waits for each in turn.
            few if few.len() <= 16 => few.iter().filter(|place| is_below(place)).count(),
            many => many.partition_point(is_below),
        }
    }

    /// [`Self::count_up_to`] by exponential search, given that the answer is at least `known`.
    fn count_up_to_from(&self, links: &Links, worth: i64, mut known: usize) -> usize {
        let members = self.members();
        let mut step = 1;
        let is_below = |&place: &u32| links.worth(place as usize) <= worth;
        while members.get(known + step - 1).is_some_and(is_below) {
            known += step;
            step *= 2;
        }
        known + members[known..members.len().min(known + step - 1)].partition_point(is_below)
    }

    /// How many members lie above the lowest `below`, and the place after the numbers they cover.
    fn split(&self, links: &Links, below: usize) -> (usize, usize) {
        let members = self.members();
        let lowest_above = members.get(below);
        let split = lowest_above.map_or(self.edge, |&place| links.next(place as usize));
        (members.len() - below, split)
    }

    /// The merged sum with a member of `worth` at the top of the opposite arm, plus the merged sum
    /// without it. `below` of this arm's members are worth no more than it.
    ///
    /// The terms before it, all from this arm, are in both sums. Those after it cancel.
    fn pivot(&self, links: &Links, below: usize, worth: i64) -> i64 {
        let (above, split) = self.split(links, below);
        2 * links.alt(self.edge, split) + signed(above, worth)
    }
}
