//! A match against the engine, as a state machine without clocks or I/O.

mod deal;
mod dice;
mod session;
mod strategy;

#[cfg(feature = "cli")]
pub(crate) use deal::MixedDeal;
pub use deal::{Deal, DealError};
pub use session::{Rejection, Session, Setup};
pub use strategy::{BadMistakeRate, MistakeRate, Strategy};
#[cfg(feature = "cli")]
pub(crate) use strategy::{Policy, PositionFeatures};
