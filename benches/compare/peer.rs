//! The servers that are compared, each in a process of its own.

use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs};

use tokio::runtime::Runtime;

use crate::support::client::{self, Client};
use crate::support::process::Server;

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());

const LIMITS: [&str; 2] = ["--max-row-length=10000000", "--memory-budget=16GiB"];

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
            "coinrow" => Server::start(&LIMITS),
            _ => Server::spawn(Command::new(env::current_exe().unwrap()).args(["--echo", mode])),
        };
        Self::of(server, mode)
    }

    /// Stock tonic in the mode given, our transport alone, any other build, and then this build.
    pub fn contenders(stock_mode: &'static str) -> (Vec<&'static str>, Vec<Self>) {
        let has_floor = stock_mode != "decode";
        let all = [
            ("stock tonic", Some(Self::new(stock_mode))),
            ("our transport alone", has_floor.then(|| Self::new("floor"))),
            ("the other build", Self::other_build()),
            ("coinrow", Some(Self::new("coinrow"))),
        ];
        let present = all
            .into_iter()
            .filter_map(|(name, peer)| Some((name, peer?)));
        present.unzip()
    }

    /// The build that `BASELINE_BINARY` names, such as the last release, if it names one.
    fn other_build() -> Option<Self> {
        let mut command = Command::new(env::var_os("BASELINE_BINARY")?);
        command.args(["serve", "--listen=127.0.0.1:0"]).args(LIMITS);
        Some(Self::of(Server::spawn(&mut command), "coinrow"))
    }

    pub fn of(server: Server, mode: &'static str) -> Self {
        Self {
            client: RUNTIME.block_on(client::connect(&server)),
            idle_memory: server.memory(),
            server,
            mode,
        }
    }

    /// How long the server's threads have run for. A thread that has ended is left out.
    pub fn cpu_time(&self) -> Duration {
        let threads = fs::read_dir(format!("/proc/{}/task", self.server.id())).unwrap();
        let stats = threads
            .filter_map(|thread| fs::read_to_string(thread.ok()?.path().join("schedstat")).ok());
        stats
            .map(|stat| Duration::from_nanos(stat.split(' ').next().unwrap().parse().unwrap()))
            .sum()
    }

    /// The most memory that the server has used beyond what it started with.
    pub fn growth(&self) -> usize {
        self.server.peak_memory() - self.idle_memory
    }
}
