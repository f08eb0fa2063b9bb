//! The library, through its public API.

mod matches;
#[allow(dead_code, reason = "each target uses a part")]
#[path = "../support/rows.rs"]
mod rows;
mod solvers;
