//! The servers that are compared, each in a process of its own.

use std::process::Command;
use std::sync::LazyLock;

use tokio::runtime::Runtime;

use crate::support::client::{self, Client};
use crate::support::process::Server;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

/// A server, and one connection to it.
pub struct Peer {
    pub server: Server,
    pub client: Client,
    /// It is "coinrow", or one of the modes of [`crate::echo::serve`].
    pub mode: &'static str,
    idle_memory: usize,
}

impl Peer {
    pub fn new(mode: &'static str) -> Self {
        let server = match mode {
            "coinrow" => Server::start(&["--max-row-length=10000000", "--memory-budget=16GiB"]),
            _ => {
                Server::spawn(Command::new(std::env::current_exe().unwrap()).args(["--echo", mode]))
            }
        };
        Self::of(server, mode)
    }

    pub fn of(server: Server, mode: &'static str) -> Self {
        Self {
            client: RUNTIME.block_on(client::connect(&server)),
            idle_memory: server.memory(),
            server,
            mode,
        }
    }

    /// The most memory that the server has used beyond what it started with.
    pub fn growth(&self) -> usize {
        self.server.peak_memory() - self.idle_memory
    }
}
