//! `coinrow health`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use humantime::Duration;
use tokio::time::timeout;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::connect::Connection;
use crate::{client, server};

#[derive(clap::Args)]
#[command(
    after_help = "Without --server, it asks the server at the default address, 127.0.0.1:50051.

Examples:
  coinrow health
  coinrow health --server https://game.example:50051 --tls-ca ca.pem"
)]
pub(super) struct Args {
    /// How long to wait for the answer
    #[arg(long, value_name = "TIME", default_value = "5s")]
    timeout: Duration,
    #[command(flatten)]
    connection: Connection,
}

pub(super) async fn run(mut args: Args) -> Result<ExitCode> {
    args.connection
        .server
        .get_or_insert_with(|| server::Settings::default().listen.to_string());
    let check = async {
        let client = args.connection.open(client::Settings::default()).await?;
        let mut health = HealthClient::new(client.context("no server was named")?.channel);
        let answer = health.check(HealthCheckRequest::default()).await;
        anyhow::Ok(answer.map_err(client::Error::from)?.get_ref().status())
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
