//! An exact engine and gRPC server for the coins-in-a-row game: two players take turns removing a
//! number from either end of a row, each maximising their own sum.
//!
//! ```
//! use coinrow::{Position, PredictOptions, Row, Session, Setup, Side, predict};
//!
//! // Who wins with perfect play, and how?
//! let row = Row::new(vec![1, 5, 233, 7])?;
//! let prediction = predict(&Position::new(row.clone()), PredictOptions::default())?;
//! assert_eq!((prediction.final_scores.first, prediction.final_scores.second), (234, 12));
//! assert_eq!(prediction.advice.map(|it| it.best_move), Some(Side::Left));
//!
//! // Take the 7 instead. The move is graded, and the engine replies.
//! let (mut session, _) = Session::start(Setup::new(row))?;
//! let moves = session.play(Side::Right, None)?;
//! assert_eq!(moves[0].points_lost, 222);
//! assert_eq!(moves[1].number, 233);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! - [`predict`] solves a [`Position`] on a [`Row`], in linear time.
//! - [`review`] grades the moves of a game.
//! - [`Session`] plays a match, with no runtime needed.
//!
//! # Features
//!
//! The engine above needs no cargo feature. Three features, all on by default, add the rest:
//!
//! - `client` adds the module `client`, for playing on a server.
//! - `server` adds the module `server`, for running one inside your own program.
//! - `cli` adds both, and builds the `coinrow` command.
//!
//! Either of the first two also adds `pb`, which has the protobuf messages, and re-exports the
//! `tonic` and `prost` that they are built on.

#![cfg_attr(docsrs, feature(doc_cfg))]

// Each module imports only from those above it.
mod game;

mod solver;

mod analysis;

mod play;

#[cfg(any(feature = "client", feature = "server"))]
mod proto;

#[cfg(any(feature = "client", feature = "server"))]
mod net;

#[cfg(feature = "client")]
pub mod client;

#[cfg(feature = "server")]
pub mod server;

#[cfg(feature = "cli")]
mod id;

#[cfg(feature = "cli")]
mod record;

#[cfg(feature = "cli")]
mod rows;

#[cfg(feature = "cli")]
mod arena;

// Public only so that the binary can reach it; not part of the library's API.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use analysis::{
    Accuracy, Advice, Method, Move, MoveValue, PredictError, PredictOptions, Prediction, Review,
    Summary, predict, review,
};
pub use game::{
    BadSide, ByPlayer, BySide, Outcome, Player, Position, Row, RowError, Side, TooManyMoves,
};
pub use play::{BadMistakeRate, Deal, DealError, MistakeRate, Rejection, Session, Setup, Strategy};
pub use solver::ParityPlan;
#[cfg(any(feature = "client", feature = "server"))]
pub use {prost, proto::pb, tonic};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
