//! The arena's statistics: intervals, the test behind a verdict, and the best score to be had.

mod best_response;
mod betting;
mod bounds;
mod comparison;
mod points_lost;
mod sign_flip;
#[cfg(test)]
mod tests;

pub(super) use best_response::{MAX_SOLVED_LENGTH, best_score};
pub(super) use bounds::score_bound;
pub(crate) use comparison::{Comparison, RowCounts, Verdict};
pub(crate) use points_lost::{Estimate, PointsLost};
