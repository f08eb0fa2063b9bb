//! An exact engine and gRPC server for the coins-in-a-row game: two players take turns removing a
//! number from either end of a row, each maximising their own sum.
//!
//! - [`predict`] solves a [`Position`] on a [`Row`], in linear time.
//! - [`review`] grades the moves of a game.
//! - [`Session`] plays a match, with no runtime needed.
//!
//! The engine above needs no cargo feature. Three features, all on by default, add the rest:
//!
//! - `client` adds the module `client`, for playing on a server.
//! - `server` adds the module `server`, for running one inside your own program.
//! - `cli` adds both, and builds the `coinrow` command.
//!
//! Either of the first two also adds `pb`, which has the protobuf messages, and re-exports the
//! `tonic` and `prost` that they are built on.

// Each module imports only from those above it.
mod game;

mod solver;

mod analysis;

mod play;

#[cfg(feature = "_wire")]
mod proto;

#[cfg(feature = "_wire")]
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
#[cfg(feature = "_wire")]
pub use {prost, proto::pb, tonic};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
