//! Whether the gaps between ranked bots are statistically significant.

use super::lineup::Contestant;
use super::schedule::Schedule;
use super::scoreboard::Scoreboard;
use super::stats::{ConfidenceSequence, score_bound};

/// Each bot's score minus the next one's. They must all have finished the whole schedule.
pub(crate) fn gaps(
    ranked: &[&Scoreboard],
    schedule: &Schedule,
    opponent: &Contestant,
) -> Vec<ConfidenceSequence> {
    let bound = score_bound(schedule, opponent);
    // The order comes from these same scores, so any two of the bots could have been neighbours.
    let pairs = ranked.len() * ranked.len().saturating_sub(1) / 2;
    let gap = |[ahead, behind]: &[&Scoreboard; 2]| {
        let mut test = ConfidenceSequence::one_of(pairs, bound);
        let [ahead, behind] = [ahead, behind].map(|it| it.row_scores.iter().flatten());
        for (ours, theirs) in ahead.zip(behind) {
            ours.minus(*theirs).add_to_test(&mut test);
        }
        test
    };
    ranked.array_windows().map(gap).collect()
}
