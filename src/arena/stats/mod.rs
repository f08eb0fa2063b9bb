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
pub(crate) use comparison::{Comparison, RowCounts};
pub(crate) use points_lost::{Estimate, PointsLost};

/// What a comparison shows of the first of its two contestants.
#[derive(Clone, Copy, Debug, Default, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Verdict {
    Better,
    Worse,
    #[default]
    Undecided,
}
