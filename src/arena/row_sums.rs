//! The sums over all the matches on one row. The statistics treat each row as one observation.

use super::stats::{Comparison, PointsLost};
use crate::analysis::Summary;
use crate::game::{ByPlayer, Player};

/// A figure that is added up over some matches.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    total: i128,
    matches: ByPlayer<u64>,
}

/// One bot's sums on a row.
#[derive(Default)]
pub(super) struct RowSums {
    pub(super) score: Sum,
    pub(super) points_lost: Sum,
    pub(super) opponents_points_lost: Sum,
    /// The bot's score minus the baseline's, in the matches that both finished.
    pub(super) score_difference: Sum,
    /// The bot's score minus its opponent's.
    pub(super) lead: Sum,
}

impl Sum {
    fn add(&mut self, seat: Player, value: i64) {
        self.total += i128::from(value);
        self.matches[seat] += 1;
    }

    pub(super) fn has_both_seats_alike(self) -> bool {
        self.matches.first == self.matches.second
    }

    /// The difference of two sums, which must be over the same matches.
    pub(super) fn minus(self, other: Self) -> Self {
        Self {
            total: self.total - other.total,
            ..self
        }
    }

    pub(super) fn add_to(self, losses: &mut PointsLost) {
        losses.add_row(
            self.total as f64,
            (self.matches.first + self.matches.second) as f64,
        );
    }

    /// The total for one copy of the row, in units small enough for any order to be exact. The
    /// scale is a multiple of every count of copies up to 16.
    pub(super) fn sort_key(&self) -> i128 {
        self.total * 720_720 / i128::from(self.matches.first.max(1))
    }

    /// The total and the count of matches, each divided by how many times the row was repeated. It
    /// is `None` if no match was counted.
    pub(super) fn per_copy(self) -> Option<(f64, f64)> {
        let ByPlayer { first, second } = self.matches;
        let copies = first.max(second) as f64;
        (copies > 0.0).then(|| (self.total as f64 / copies, (first + second) as f64 / copies))
    }

    pub(super) fn add_to_comparison(self, comparison: &mut Comparison) {
        if let Some((total, matches)) = self.per_copy() {
            comparison.add_row(total, matches);
        }
    }
}

impl RowSums {
    /// Adds a match that the bot finished from `seat`.
    pub(super) fn add(&mut self, seat: Player, ours: Summary, baselines: Option<Summary>) {
        self.score.add(seat, ours.scores[seat]);
        self.points_lost.add(seat, ours.accuracy[seat].points_lost);
        self.opponents_points_lost
            .add(seat, ours.accuracy[seat.other()].points_lost);
        if let Some(theirs) = baselines {
            self.score_difference
                .add(seat, ours.scores[seat] - theirs.scores[seat]);
        }
        let lead = ours.scores[seat] - ours.scores[seat.other()];
        self.lead.add(seat, lead);
    }
}
