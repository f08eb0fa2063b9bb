//! Predicting, reviewing and playing on a server, with the same types as the local engine.
//!
//! A [`Match`] resumes by itself if its stream is lost, and [`Client::predict`] and
//! [`Client::review`] try again, so a program needs no code for a restart of the server.
//!
//! ```no_run
//! use coinrow::client::Client;
//! use coinrow::{Row, Setup, Side};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::connect("http://127.0.0.1:50051").await?;
//! let (mut game, _) = client.start(Setup::new(Row::new(vec![3, 9])?)).await?;
//! let moves = game.take(Side::Right).await?;
//! assert_eq!(moves[0].number, 9);
//! # Ok(()) }
//! ```
//!
//! Play with [`Client::start`], [`Match::take`] and [`Match::summary`]. Each has a variant that
//! uses protobuf messages instead: [`Client::start_match`], [`Match::play`] and [`Match::result`].
//! You need those only for hints, or for a row that the server deals.

mod backoff;
#[cfg(feature = "cli")]
mod batch;
mod calls;
mod connect;
mod credentials;
mod error;
mod match_call;
mod meter;
mod proxy;
mod remote_match;
#[cfg(all(test, feature = "cli"))]
mod tests;
mod wait;

pub use crate::net::{BadToken, Token};
#[cfg(feature = "cli")]
pub(crate) use batch::Batch;
pub use connect::{Client, Settings};
#[cfg(feature = "cli")]
pub(crate) use connect::{Health, exposes_token, uri};
#[cfg(feature = "cli")]
pub(crate) use credentials::{Expiry, TokenFile};
pub use error::Error;
pub use remote_match::Match;
