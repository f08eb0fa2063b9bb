//! The tower layers between the transport and tonic. Each has one job, and wraps the next.
//!
//! `routes.rs` lists them in order.

mod admit;
mod authenticate;
mod deadline;
mod drain;
mod observe;
mod recover;
mod require_grpc;

pub(super) use admit::{admit, admit_health};
pub(super) use authenticate::{authenticate, identify};
pub(super) use deadline::deadline;
pub(super) use drain::{await_at_shutdown, end_after_drain, end_at_shutdown};
pub(super) use observe::observe;
pub(super) use recover::recover;
pub(super) use require_grpc::require_grpc;
