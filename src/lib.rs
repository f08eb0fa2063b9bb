//! An exact engine and gRPC server for the coins-in-a-row game: two players take turns removing a
//! number from either end of a row, each maximising their own sum.
//!
//! - [`predict`] solves a [`Position`] on a [`Row`], in linear time.
//! - [`review`] grades the moves of a game.
//! - [`Session`] plays a match, with no runtime needed.
//! - [`server`] serves all three over gRPC, and [`pb`] has the messages and a client.

// Each module imports only from those above it.
mod game;

mod solver;

mod analysis;

mod play;

mod wire;

mod limits;

mod service;

pub mod server;

// Public only so that the binary can reach it; not part of the library's API.
#[doc(hidden)]
pub mod cli;

pub use analysis::{
    Accuracy, Advice, Method, Move, MoveValue, PredictError, PredictOptions, Prediction, Review,
    Summary, predict, review,
};
pub use game::{ByPlayer, BySide, Outcome, Player, Position, Row, RowError, Side, TooManyMoves};
pub use play::{BadMistakeRate, Deal, DealError, MistakeRate, Rejection, Session, Setup, Strategy};
pub use solver::ParityPlan;
pub use wire::pb;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
