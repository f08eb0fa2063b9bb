//! What the tests and the benchmarks share: the real binary, clients for it, and rows.
#![allow(dead_code, reason = "each target uses a part")]

pub mod certificates;
pub mod client;
pub mod process;
pub mod raw;
pub mod rows;
