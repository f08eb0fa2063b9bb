//! What clients share, and how it is divided among them: the memory budget and the threads.

mod budget;
mod call;
mod client;
mod connection;
mod cost;
mod pool;
mod sizing;
mod trim;

pub(crate) use budget::{Budget, Class, OverBudget};
pub(crate) use call::Call;
pub(crate) use client::{ClientAccount, Limits, MAX_ID_BYTES, MAX_NAME_BYTES, Named, Resources};
pub(crate) use connection::{ConnectionCharge, Holdings};
pub(crate) use cost::{
    CALL_BYTES, CONNECTION_BYTES, Cost, HEALTH_CALL_BYTES, REFLECTION_CALL_BYTES, TLS_BYTES,
    connection_growth,
};
pub(crate) use pool::Pool;
pub(crate) use sizing::{USUAL_BUDGET, default_budget, log_budget};
pub(crate) use trim::return_freed_memory;
