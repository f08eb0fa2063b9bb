//! What the solvers' leads mean for the players: margins, points lost, predictions and reviews.

mod advice;
mod graded;
mod predict;

pub use advice::{Advice, MoveValue};
pub(crate) use graded::GradedGame;
pub use graded::{Accuracy, Move, Review, Summary, review};
pub use predict::{Method, PredictError, PredictOptions, Prediction, predict};
