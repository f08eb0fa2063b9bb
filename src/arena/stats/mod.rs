//! The arena's statistics: intervals, the test behind a verdict, and the best score to be had.

mod best_response;
mod bounds;
mod confidence_sequence;
mod points_lost;
#[cfg(test)]
mod tests;

pub(super) use best_response::{MAX_SOLVED_LENGTH, best_score};
pub(super) use bounds::score_bound;
pub(crate) use confidence_sequence::{ConfidenceSequence, RowCounts, Verdict};
pub(crate) use points_lost::{Estimate, PointsLost};
