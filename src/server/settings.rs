//! How a server is set up.

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use super::limits::{USUAL_BUDGET, default_budget};
use super::named_tokens::NamedTokens;
use super::transport::Tls;
use crate::net::Token;

/// How a server is set up. Start from the default and change what you need.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// Where to serve gRPC. By default 127.0.0.1:50051.
    pub listen: SocketAddr,
    /// Where to serve Prometheus metrics, over plain HTTP. By default nowhere.
    pub metrics_listen: Option<SocketAddr>,
    /// The most numbers in a row. By default 1,000,000.
    pub max_row_length: usize,
    /// The memory limit for all connections and calls, in bytes. The process needs more. By default
    /// 1 GiB, or on Linux what fits the cgroup and the machine if that is less.
    pub memory_budget: usize,
    /// How long a call may go without an accepted request. By default 10 minutes.
    pub idle_timeout: Duration,
    /// How long open calls get to finish at shutdown. By default 10 seconds.
    pub shutdown_grace: Duration,
    /// TLS for gRPC. By default none.
    pub tls: Option<Tls>,
    /// A bearer token for clients to share. By default none.
    ///
    /// If this or `clients` is set, every call must carry one, except a health call.
    pub token: Option<Token>,
    /// Bearer tokens that each name a client. By default none.
    pub clients: NamedTokens,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            memory_budget: default_budget(),
            ..Self::usual()
        }
    }
}

impl Settings {
    /// The defaults, without a look at the machine.
    pub(crate) fn usual() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 50051).into(),
            metrics_listen: None,
            max_row_length: 1_000_000,
            memory_budget: USUAL_BUDGET,
            idle_timeout: Duration::from_mins(10),
            shutdown_grace: Duration::from_secs(10),
            tls: None,
            token: None,
            clients: NamedTokens::default(),
        }
    }

    /// Refuses settings under which nothing could be served, or a deadline would overflow.
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let idle_timeouts = Duration::from_millis(1)..=Duration::from_hours(365 * 24);
        let problem = if self.max_row_length == 0 {
            "the maximum row length must be at least 1"
        } else if !(16 << 10..=isize::MAX as usize).contains(&self.memory_budget) {
            "the memory budget must be at least 16KiB and fit the address space"
        } else if !idle_timeouts.contains(&self.idle_timeout) {
            "the idle timeout must be from 1ms to 365days"
        } else {
            return Ok(());
        };
        Err(problem)
    }

    pub(crate) fn requires_token(&self) -> bool {
        self.token.is_some() || self.clients.0.is_some()
    }
}
