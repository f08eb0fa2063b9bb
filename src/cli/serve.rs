//! `coinrow serve`.

use std::io::{self, Write};
use std::net::{SocketAddr, ToSocketAddrs};
use std::process::ExitCode;
use std::time;

use anyhow::Result;
use bytesize::ByteSize;
use humantime::Duration;
use tokio_util::sync::CancellationToken;
use tracing::level_filters::LevelFilter;

use super::access::Access;
use super::address::reachable;
use super::logging::{self, LogFormat};
use super::signals::Signals;
#[cfg(unix)]
use crate::server::Credentials;
use crate::server::{Server, Settings};

/// The longest waits for the log to be written: at the end of a shutdown, and at any other time.
const LAST_FLUSH: time::Duration = time::Duration::from_secs(2);
const BRIEF_FLUSH: time::Duration = time::Duration::from_millis(200);

#[derive(clap::Args)]
pub(super) struct ServeArgs {
    /// Where to serve gRPC; port 0 picks a free one
    #[arg(long, env = "COINROW_LISTEN", value_name = "ADDR")]
    #[arg(value_parser = address, default_value_t = Settings::usual().listen)]
    listen: SocketAddr,
    /// How long open calls get to finish at shutdown
    #[arg(long, env = "COINROW_SHUTDOWN_GRACE", value_name = "TIME")]
    #[arg(default_value_t = Settings::usual().shutdown_grace.into())]
    shutdown_grace: Duration,
    #[command(flatten)]
    limits: LimitFlags,
    #[command(flatten)]
    access: Access,
    #[command(flatten)]
    monitoring: Monitoring,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitFlags {
    /// The most numbers in a row
    #[arg(long, env = "COINROW_MAX_ROW_LENGTH", value_name = "N")]
    #[arg(default_value_t = Settings::usual().max_row_length)]
    max_row_length: usize,
    /// What connections and calls may be charged, such as 64MiB; the process needs more
    /// [default: 1GiB or what fits in memory]
    #[arg(long, env = "COINROW_MEMORY_BUDGET", value_name = "SIZE")]
    memory_budget: Option<ByteSize>,
    /// How long a call may go without an accepted request, such as 30s
    #[arg(long, env = "COINROW_IDLE_TIMEOUT", value_name = "TIME")]
    #[arg(default_value_t = Settings::usual().idle_timeout.into())]
    idle_timeout: Duration,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Monitoring")]
struct Monitoring {
    /// Serve Prometheus metrics here, at /metrics
    #[arg(long, env = "COINROW_METRICS_LISTEN", value_name = "ADDR")]
    #[arg(value_parser = address)]
    metrics_listen: Option<SocketAddr>,
    /// How to write logs, which go to standard error
    #[arg(
        long,
        env = "COINROW_LOG_FORMAT",
        value_name = "FORMAT",
        default_value = "text"
    )]
    log_format: LogFormat,
    /// How much to log: off, error, warn, info (each match) or debug (each call)
    #[arg(
        long,
        env = "COINROW_LOG_LEVEL",
        value_name = "LEVEL",
        default_value = "info"
    )]
    log_level: LevelFilter,
}

pub(super) async fn run(args: ServeArgs) -> Result<ExitCode> {
    let settings = args.settings()?;
    logging::start(args.monitoring.log_format, args.monitoring.log_level)?;
    // Each connection takes a file descriptor, and the usual soft limit is only 1,024.
    if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
        tracing::warn!(%error, "cannot raise the limit on open files");
    }
    let mut signals = Signals::watch()?;
    let server = Server::bind(settings.clone()).await?;
    #[cfg(unix)]
    reload_on_hangup(args.access, server.credentials())?;
    logging::flush(BRIEF_FLUSH);
    // A server carries on even if nobody reads its output.
    announce(&server, &settings).ok();

    let shutdown = CancellationToken::new();
    let signalled_twice = async {
        signals.next().await;
        // The line of a match is under a sixteenth of what the match is charged.
        logging::make_room(settings.memory_budget / 16);
        shutdown.cancel();
        signals.next().await;
    };
    let limit = tokio::select! {
        () = server.run(shutdown.cancelled()) => LAST_FLUSH,
        () = signalled_twice => {
            tracing::warn!("signalled again; not waiting for open calls");
            BRIEF_FLUSH
        }
    };
    logging::flush(limit);
    Ok(ExitCode::SUCCESS)
}

impl ServeArgs {
    pub(super) fn memory_budget(&self) -> u64 {
        let default = || Settings::default().memory_budget as u64;
        self.limits
            .memory_budget
            .map_or_else(default, |it| it.as_u64())
    }

    fn settings(&self) -> Result<Settings> {
        Ok(Settings {
            listen: self.listen,
            metrics_listen: self.monitoring.metrics_listen,
            max_row_length: self.limits.max_row_length,
            memory_budget: self.memory_budget().try_into()?,
            idle_timeout: self.limits.idle_timeout.into(),
            shutdown_grace: self.shutdown_grace.into(),
            ..self.access.read()?
        })
    }
}

fn address(text: &str) -> Result<SocketAddr, String> {
    let first = text.to_socket_addrs().ok().and_then(|mut all| all.next());
    first.ok_or_else(|| "expected a host and a port, such as 127.0.0.1:50051".into())
}

fn announce(server: &Server, settings: &Settings) -> io::Result<()> {
    let address = server.address();
    let mut lines = format!("coinrow is listening on {address}\n");
    if let Some(metrics) = server.metrics_address() {
        lines += &format!("Metrics are at http://{metrics}/metrics\n");
    }
    let address = reachable(address);
    let transport = if settings.tls.is_some() {
        "-cacert ca.pem"
    } else {
        "-plaintext"
    };
    // grpcurl expands the variable itself, which keeps the token out of the list of processes.
    let token = if settings.requires_token() {
        " -expand-headers -H 'authorization: Bearer ${COINROW_TOKEN}'"
    } else {
        ""
    };
    let call = format!(r#"-d '{{"nums":[1,5,233,7]}}' {address} game.v1.GameService/Predict"#);
    writeln!(
        io::stdout(),
        "{lines}Try: grpcurl {transport}{token} {call}"
    )
}

/// Reloads the certificates and tokens at every SIGHUP from now on.
#[cfg(unix)]
fn reload_on_hangup(access: Access, credentials: Credentials) -> io::Result<()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut hangups = signal(SignalKind::hangup())?;
    tokio::spawn(async move {
        while hangups.recv().await.is_some() {
            tokio::task::block_in_place(|| access.reload(&credentials));
        }
    });
    Ok(())
}
