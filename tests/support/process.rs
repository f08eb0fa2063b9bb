//! A server in a process of its own.

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

/// How long anything that should happen may take to.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// What a plain connection is charged.
pub const CONNECTION_BYTES: usize = 48 << 10;

/// The real binary, clear of any settings in the environment.
pub fn coinrow() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_coinrow"));
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().contains("COINROW_") || name.to_string_lossy().contains("COLOR") {
            command.env_remove(name);
        }
    }
    command
}

/// `coinrow serve` on free ports, with these further flags.
pub fn serve(flags: &[&str]) -> Command {
    let mut command = coinrow();
    command
        .env("COINROW_LISTEN", "127.0.0.1:0")
        .env("COINROW_METRICS_LISTEN", "127.0.0.1:0");
    command.arg("serve").args(flags);
    command
}

/// A running server, killed when dropped.
pub struct Server {
    pub address: String,
    metrics: Option<String>,
    child: Child,
    log: NamedTempFile,
}

impl Server {
    pub fn start(flags: &[&str]) -> Self {
        Self::spawn(&mut serve(flags))
    }

    /// Any server whose first line ends with its address, and whose second may name its metrics.
    pub fn spawn(command: &mut Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        Self::spawn_with_log(command.stderr(log.reopen().unwrap()), log)
    }

    /// A server whose standard error is a pipe that nobody reads.
    pub fn with_unread_log(flags: &[&str]) -> Self {
        Self::spawn_with_log(
            serve(flags).stderr(Stdio::piped()),
            NamedTempFile::new().unwrap(),
        )
    }

    fn spawn_with_log(command: &mut Command, log: NamedTempFile) -> Self {
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map(Result::unwrap);
        let first = lines
            .next()
            .unwrap_or_else(|| panic!("{:?}", fs::read_to_string(&log)));
        let second = lines.next().unwrap();
        Self {
            address: first.rsplit(' ').next().unwrap().into(),
            metrics: second.split('/').nth(2).map(Into::into),
            child,
            log,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    pub fn scrape(&self, path: &str) -> String {
        let mut socket = TcpStream::connect(self.metrics.as_ref().unwrap()).unwrap();
        write!(socket, "GET {path} HTTP/1.1\r\nhost: coinrow\r\n\r\n").unwrap();
        let mut page = String::new();
        socket.read_to_string(&mut page).unwrap();
        page
    }

    /// The value of a series, named without its `coinrow_`; 0 if it has none yet.
    pub fn metric(&self, series: &str) -> u64 {
        let (page, prefix) = (self.scrape("/metrics"), format!("coinrow_{series} "));
        page.lines()
            .find_map(|line| line.strip_prefix(&prefix))
            .map_or(0, |value| value.parse().unwrap())
    }

    pub fn budget_used(&self) -> usize {
        self.metric("memory_budget_used_bytes") as usize
    }

    /// Waits until no match is live and nothing is charged. The clients must have gone.
    pub async fn becomes_empty(&self) {
        eventually(|| self.metric("live_matches") == 0 && self.budget_used() == 0).await;
    }

    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    pub async fn exit(&mut self) -> ExitStatus {
        eventually(|| self.child.try_wait().unwrap().is_some()).await;
        self.child.wait().unwrap()
    }

    /// Resident bytes now. Linux only.
    pub fn memory(&self) -> usize {
        status_bytes(self.child.id(), "VmRSS:")
    }

    /// The most resident bytes so far. Linux only.
    pub fn peak_memory(&self) -> usize {
        status_bytes(self.child.id(), "VmHWM:")
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

/// A size from a process's status. It is 0 once the process has ended.
pub fn status_bytes(process: u32, field: &str) -> usize {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix(field));
    line.map_or(0, |line| {
        line.trim_end_matches("kB").trim().parse::<usize>().unwrap() << 10
    })
}

/// Waits until `condition` holds.
pub async fn eventually(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < PATIENCE, "it never happened");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}
