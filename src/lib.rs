//! x

mod analysis;
mod game;
mod play;
mod solver;

pub use analysis::{
    Accuracy, Advice, Method, Move, MoveValue, PredictError, PredictOptions, Prediction, Review,
    Summary, predict, review,
};
pub use game::{ByPlayer, BySide, Outcome, Player, Position, Row, RowError, Side, TooManyMoves};
pub use play::{BadMistakeRate, Deal, DealError, MistakeRate, Rejection, Session, Setup, Strategy};
pub use solver::ParityPlan;
