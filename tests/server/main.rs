//! The real binary's server, through real sockets.

mod access;
mod batch;
mod client;
mod clients;
mod compression;
mod embedded;
mod limits;
mod monitoring;
mod play_match;
mod predict;
mod protocol;
#[cfg(unix)]
mod reload;
#[cfg(unix)]
mod shutdown;
#[cfg(unix)]
mod slow_links;
mod startup;
#[path = "../support/mod.rs"]
mod support;
mod timeouts;
#[cfg(unix)]
mod tokens;
mod unread_output;
