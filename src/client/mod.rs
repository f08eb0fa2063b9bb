//! Playing on a server.
//!
//! A [`Match`] resumes by itself if its stream is lost, so a bot needs no code for that.
//!
//! ```no_run
//! use coinrow::client::Client;
//! use coinrow::{Row, Setup, Side};
//!
//! # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let client = Client::connect("http://127.0.0.1:50051").await?;
//! let (mut game, _) = client.start_match(Setup::new(Row::new(vec![3, 9])?)).await?;
//! let response = game.play(Side::Right).await?;
//! assert_eq!(response.moves[0].number(), 9);
//! # Ok(()) }
//! ```

mod backoff;
mod connect;
mod error;
mod remote_match;

pub use crate::net::{BadToken, Token};
pub use connect::{Authorization, Client, Settings};
pub use error::Error;
pub use remote_match::Match;
