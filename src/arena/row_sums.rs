//! The sums over all the matches on one row. The statistics take them as one piece of evidence.

use super::round::Round;
use super::stats::{ConfidenceSequence, Losses};
use crate::game::Player;

/// A figure that is added up over some matches.
#[derive(Clone, Copy, Default)]
pub(super) struct Sum {
    total: i128,
    matches: u64,
}

#[derive(Default)]
pub(super) struct RowSums {
    pub(super) score: Sum,
    pub(super) points_lost: Sum,
    pub(super) baselines_points_lost: Sum,
    pub(super) opponents_points_lost: Sum,
    /// The bot's figures minus the baseline's, in the matches that both finished.
    pub(super) score_difference: Sum,
    pub(super) points_lost_difference: Sum,
    /// The bot's score minus its opponent's. Only whole pairs count, since one seat is the better.
    pub(super) lead: Sum,
    /// The lead from the first seat, until the second has been played.
    first_lead: Option<i64>,
}

impl Sum {
    fn add(&mut self, value: i64) {
        self.total += i128::from(value);
        self.matches += 1;
    }

    /// Both must be over the same matches.
    pub(super) fn minus(self, other: Self) -> Self {
        Self {
            total: self.total - other.total,
            ..self
        }
    }

    pub(super) fn add_to_losses(self, losses: &mut Losses) {
        losses.add_row(self.total as f64, self.matches as f64);
    }

    /// A test's bound is for a row's two matches, so it gets the mean of the row's copies.
    pub(super) fn add_to_test(self, test: &mut ConfidenceSequence) {
        if self.matches > 0 {
            let copies = self.matches.div_ceil(2) as f64;
            test.add_row(self.total as f64 / copies, self.matches as f64 / copies);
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
                .add(theirs.accuracy[seat].points_lost);
        }
        let Ok(ours) = round.bot.as_ref().map(|played| played.summary) else {
            return;
        };
        let points_lost = ours.accuracy[seat].points_lost;
        self.score.add(ours.scores[seat]);
        self.points_lost.add(points_lost);
        self.opponents_points_lost
            .add(ours.accuracy[seat.other()].points_lost);
        if let Some(theirs) = baseline {
            self.score_difference
                .add(ours.scores[seat] - theirs.scores[seat]);
            self.points_lost_difference
                .add(points_lost - theirs.accuracy[seat].points_lost);
        }
        let lead = ours.scores[seat] - ours.scores[seat.other()];
        match (seat, first_lead) {
            (Player::First, _) => self.first_lead = Some(lead),
            (Player::Second, Some(first_lead)) => {
                self.lead.add(first_lead);
                self.lead.add(lead);
            }
            (Player::Second, None) => {}
        }
    }
}
