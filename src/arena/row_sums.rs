//! The sums over all the matches on one row. The statistics treat each row as one observation.

use super::round::Round;
use super::stats::{ConfidenceSequence, PointsLost};
use crate::game::{ByPlayer, Player};

/// A figure that is added up over some matches.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    total: i128,
    matches: ByPlayer<u64>,
}

#[derive(Default)]
pub(super) struct RowSums {
    pub(super) score: Sum,
    pub(super) points_lost: Sum,
    pub(super) baselines_points_lost: Sum,
    pub(super) opponents_points_lost: Sum,
    /// The bot's figures minus the baseline's, in the matches that both finished.
    pub(super) score_difference: Sum,
    /// The bot's score minus its opponent's. One seat has an advantage, so a row counts only if it
    /// was finished from both seats.
    pub(super) lead: Sum,
    /// The lead from the first seat, until the second has been played.
    first_lead: Option<i64>,
}

impl Sum {
    fn add(&mut self, seat: Player, value: i64) {
        self.total += i128::from(value);
        self.matches[seat] += 1;
    }

    /// The difference of two sums, which must be over the same matches.
    pub(super) fn minus(self, other: Self) -> Self {
        Self {
            total: self.total - other.total,
            ..self
        }
    }

    pub(super) fn add_to_points_lost(self, losses: &mut PointsLost) {
        losses.add_row(
            self.total as f64,
            (self.matches.first + self.matches.second) as f64,
        );
    }

    /// The total and the count of matches, each divided by how many times the row was repeated. It
    /// is `None` if no match was counted.
    pub(super) fn per_copy(self) -> Option<(f64, f64)> {
        let ByPlayer { first, second } = self.matches;
        let copies = first.max(second) as f64;
        (copies > 0.0).then(|| (self.total as f64 / copies, (first + second) as f64 / copies))
    }

    pub(super) fn add_to_test(self, test: &mut ConfidenceSequence) {
        if let Some((total, matches)) = self.per_copy() {
            test.add_row(total, matches);
        }
    }
}

impl RowSums {
    pub(super) fn add(&mut self, round: &Round) {
        let seat = round.fixture.seat;
        let first_lead = self.first_lead.take();
        let baseline = round.baseline.as_ref().and_then(|it| it.as_ref().ok());
        let baseline = baseline.map(|played| played.summary);
        if let Some(theirs) = baseline {
            self.baselines_points_lost
                .add(seat, theirs.accuracy[seat].points_lost);
        }
        let Ok(ours) = round.bot.as_ref().map(|played| played.summary) else {
            return;
        };
        let points_lost = ours.accuracy[seat].points_lost;
        self.score.add(seat, ours.scores[seat]);
        self.points_lost.add(seat, points_lost);
        self.opponents_points_lost
            .add(seat, ours.accuracy[seat.other()].points_lost);
        if let Some(theirs) = baseline {
            self.score_difference
                .add(seat, ours.scores[seat] - theirs.scores[seat]);
        }
        let lead = ours.scores[seat] - ours.scores[seat.other()];
        match (seat, first_lead) {
            (Player::First, _) => self.first_lead = Some(lead),
            (Player::Second, Some(first_lead)) => {
                self.lead.add(Player::First, first_lead);
                self.lead.add(seat, lead);
            }
            (Player::Second, None) => {}
        }
    }
}
