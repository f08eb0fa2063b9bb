//! `coinrow health`.

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, ensure};
use humantime::Duration;
use tokio::time::timeout;
use tonic_health::pb::health_check_response::ServingStatus;

use super::address::reachable;
use super::connect::TlsFlags;
use super::usage::require;
use crate::{client, server};

#[derive(clap::Args)]
#[command(
    after_help = "Without --server, it asks the server at COINROW_LISTEN, or else at 127.0.0.1:50051.

Examples:
  coinrow health
  coinrow health --server https://game.example:50051 --tls-ca ca.pem"
)]
pub(super) struct HealthArgs {
    /// How long to wait for the answer
    #[arg(long, value_name = "TIME", default_value = "5s")]
    timeout: Duration,
    /// Ask the server at this address, such as http://127.0.0.1:50051, or https://… for TLS
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    #[command(flatten)]
    tls: TlsFlags,
}

pub(super) async fn run(args: HealthArgs) -> Result<ExitCode> {
    require!(!args.timeout.is_zero(), "--timeout must be more than 0");
    let server = args.server.clone().map_or_else(own_address, Ok)?;
    // Reuse the health check made on connecting. A busy server could close the connection as idle
    // before a second call.
    let check = async {
        let (_, health) = args
            .tls
            .connect(&server, client::Settings::default())
            .await?;
        let refused = |status| anyhow!("the health check failed: {}", client::Error::from(status));
        let status = ServingStatus::try_from(health.map_err(refused)?);
        anyhow::Ok(status.unwrap_or(ServingStatus::Unknown))
    };
    let status = timeout(args.timeout.into(), check).await.ok();
    let status =
        status.with_context(|| format!("the server did not answer within {}", args.timeout))??;
    ensure!(
        status == ServingStatus::Serving,
        "the server is {}",
        status.as_str_name()
    );
    // The exit status is the answer, even if nobody reads this.
    writeln!(io::stdout(), "{}", status.as_str_name()).ok();
    Ok(ExitCode::SUCCESS)
}

/// Where a server that was started with this environment can be reached.
fn own_address() -> Result<String> {
    let Some(listen) = env::var_os("COINROW_LISTEN") else {
        return Ok(server::Settings::usual().listen.to_string());
    };
    let listen = listen.to_string_lossy();
    require!(
        !listen.is_empty(),
        "COINROW_LISTEN is empty; give it a value, or unset it"
    );
    Ok(match listen.parse() {
        Ok(address) => reachable(address).to_string(),
        // A host name is kept, because the server's certificate may be issued for that name.
        Err(_) => listen.into(),
    })
}
