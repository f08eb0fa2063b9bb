//! The library, through its public API.

mod matches;
mod solvers;
#[path = "../support/mod.rs"]
mod support;
