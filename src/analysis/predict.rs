//! How a position ends under perfect play.

use std::iter;

use super::Advice;
use crate::game::{ByPlayer, Outcome, Position, Side};
use crate::solver::table::{self, Table};
use crate::solver::{Oracle, ParityPlan, fusion, parity, recursion, short};

/// Solves a position.
///
/// ```
/// use coinrow::{Outcome, Position, PredictOptions, Row, predict};
///
/// let position = Position::new(Row::new(vec![1, 5, 233, 7])?);
/// let prediction = predict(&position, PredictOptions::default())?;
/// assert_eq!(prediction.outcome, Outcome::FirstWins);
/// assert_eq!((prediction.final_scores.first, prediction.final_scores.second), (234, 12));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// It fails if too many numbers remain for the [`Method`], or for
/// [`PredictOptions::include_table`]. With the default options it never fails.
pub fn predict(position: &Position, options: PredictOptions) -> Result<Prediction, PredictError> {
    let numbers = position.remaining();
    options.check(numbers.len())?;
    let advice = Advice::new(position, || match options.method {
        Method::Recursion => recursion::replies(numbers),
        Method::Table => table::replies(numbers),
        Method::Linear => short::replies(numbers).unwrap_or_else(|| fusion::replies(numbers)),
    });
    let taken = position.scores();
    let margin = match advice {
        Some(advice) => advice.values[advice.best_move].margin,
        None => taken.first - taken.second,
    };
    let total = position.row().total();
    let final_scores = ByPlayer {
        first: (total + margin) / 2,
        second: (total - margin) / 2,
    };
    let line = (options.include_line && advice.is_some()).then(|| best_line(position.clone()));
    let table = options.include_table.then(|| table::by_start(numbers));
    Ok(Prediction {
        outcome: Outcome::of(final_scores),
        margin,
        final_scores,
        advice,
        parity: parity::plan(position),
        line: line.unwrap_or_default(),
        table: table.unwrap_or_default(),
    })
}

/// A way to solve a row. All give the same answers.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub enum Method {
    /// The plain recursion, in exponential time. At most 24 remaining numbers.
    Recursion,
    /// The DP table, in quadratic time. At most 10,000 remaining numbers.
    Table,
    /// Linear time and memory.
    #[default]
    Linear,
}

/// How to solve a position, and what to return beyond the answer.
#[derive(Clone, Copy, Debug, Default, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct PredictOptions {
    /// How to value the two moves.
    pub method: Method,
    /// Whether to fill in [`Prediction::line`].
    pub include_line: bool,
    /// Whether to fill in [`Prediction::table`]. At most 512 remaining numbers.
    pub include_table: bool,
}

/// How a position ends under perfect play.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// Who wins.
    pub outcome: Outcome,
    /// The first player's final score minus the second's.
    pub margin: i64,
    /// Both final scores, counting points already taken.
    pub final_scores: ByPlayer<i64>,
    /// Both moves' values, unless the game is over.
    pub advice: Option<Advice>,
    /// Stone Game's plan, when an even, non-zero count of numbers remains.
    pub parity: Option<ParityPlan>,
    /// On request: best moves from here to the end.
    pub line: Vec<Side>,
    /// On request: `table[i][k]` is the lead on the remaining numbers `i` to `i + k`, inclusive.
    pub table: Vec<Vec<i64>>,
}

/// Options that are too costly for the count of numbers that remain.
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum PredictError {
    /// [`Method::Recursion`] was asked for on this many numbers.
    #[error("{0} numbers remain; the recursion's limit is {MAX_RECURSION_LENGTH}")]
    RecursionTooLong(usize),
    /// [`Method::Table`] was asked for on this many numbers.
    #[error("{0} numbers remain; the table method's limit is {MAX_TABLE_LENGTH}")]
    TableTooLong(usize),
    /// The table of this many numbers was asked for.
    #[error("{0} numbers remain; a returned table's limit is {limit}", limit = Table::MAX_LENGTH)]
    TableTooLarge(usize),
}

const MAX_RECURSION_LENGTH: usize = 24;
const MAX_TABLE_LENGTH: usize = 10_000;

impl PredictOptions {
    pub(crate) fn check(self, remaining: usize) -> Result<(), PredictError> {
        match self.method {
            Method::Recursion if remaining > MAX_RECURSION_LENGTH => {
                Err(PredictError::RecursionTooLong(remaining))
            }
            Method::Table if remaining > MAX_TABLE_LENGTH => {
                Err(PredictError::TableTooLong(remaining))
            }
            _ if self.include_table && remaining > Table::MAX_LENGTH => {
                Err(PredictError::TableTooLarge(remaining))
            }
            _ => Ok(()),
        }
    }
}

fn best_line(mut position: Position) -> Vec<Side> {
    let mut oracle = Oracle::new(position.remaining());
    let best_moves = iter::from_fn(|| {
        let side = Advice::new(&position, || oracle.replies(position.remaining()))?.best_move;
        position.take(side);
        oracle.advance(side);
        Some(side)
    });
    best_moves.collect()
}
