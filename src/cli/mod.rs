//! The command line: one module for each subcommand, and what they share.

mod access;
mod address;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod arena;
mod args;
mod bulk;
mod connect;
mod deal;
mod health;
mod job;
mod logging;
mod play;
mod predict;
mod progress;
mod render;
mod review;
mod serve;
mod signals;
mod stdout;
mod text;
mod token;
mod usage;
mod variables;

use std::ffi::{OsStr, OsString};
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use tokio::runtime;

use crate::client;
use crate::net::diagnosis::causes;

/// An exact engine for the coins-in-a-row game: two players take turns removing a number from
/// either end of a row, each maximising their own sum.
#[derive(Parser)]
#[command(name = "coinrow", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the gRPC server
    Serve(serve::ServeArgs),
    /// Say who wins a row, or each row of a file
    Predict(predict::PredictArgs),
    /// Play a match against the engine
    Play(play::PlayArgs),
    /// Grade the moves of a game
    Review(review::ReviewArgs),
    /// Rate a bot over many matches, compare two, or rank several
    Arena(Box<arena::ArenaArgs>),
    /// Print the rows that a run of seeds deals
    Deal(deal::DealArgs),
    /// Ask whether a server is serving, and exit 0 only if it is
    Health(health::HealthArgs),
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  source <(coinrow completions bash)")]
    Completions {
        /// The shell to complete for
        shell: Shell,
    },
}

/// Runs the command that the process was given.
pub fn run() -> ExitCode {
    let cli =
        Cli::try_parse_from(escape_negative_values(std::env::args_os())).unwrap_or_else(|error| {
            let mut command = Cli::command();
            command.build();
            variables::blame_variable(error, &command).exit()
        });
    execute(cli.command).unwrap_or_else(|error| {
        let kind = error.downcast_ref::<io::Error>().map(io::Error::kind);
        if kind == Some(io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        let is_about_token = error
            .downcast_ref()
            .is_some_and(client::Error::is_about_token);
        text::report_error(token::with_advice(&causes(error.as_ref()), is_about_token)).ok();
        match usage::is_to_blame(&error) {
            true => usage::BAD_USAGE.into(),
            false => ExitCode::FAILURE,
        }
    })
}

fn execute(command: Command) -> anyhow::Result<ExitCode> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    match &command {
        Command::Serve(args) => allocator::tune_for_budget(Some(args.memory_budget())),
        // Each batch's rows are freed together, and would be faulted in afresh for the next.
        Command::Predict(args) if args.connection.server.is_some() => {
            allocator::tune_for_budget(None)
        }
        _ => {}
    }
    let exit = match command {
        Command::Serve(args) => block_on(Workers::All, serve::run(args)),
        Command::Predict(args) => block_on(Workers::of(&args.connection), predict::run(args)),
        Command::Play(args) => block_on(Workers::None, play::run(args)),
        Command::Review(args) => block_on(Workers::of(&args.connection), review::run(args)),
        Command::Arena(args) => {
            let plan = arena::Plan::new(*args)?;
            block_on(Workers::Count(plan.threads()), arena::run(plan))
        }
        Command::Deal(args) => deal::run(args),
        Command::Health(args) => block_on(Workers::None, health::run(args)),
        Command::Completions { shell } => completions(shell),
    }?;
    Ok(stdout::flush_at_exit(exit)?)
}

/// The worker threads that a command's runtime needs. Each takes much address space.
enum Workers {
    None,
    Count(usize),
    /// One for each core.
    All,
}

impl Workers {
    /// Workers keep a connection alive while the main thread waits for input.
    fn of(connection: &connect::ServerFlags) -> Self {
        match connection.server {
            Some(_) => Self::All,
            None => Self::None,
        }
    }
}

fn block_on(
    workers: Workers,
    command: impl Future<Output = anyhow::Result<ExitCode>>,
) -> anyhow::Result<ExitCode> {
    let mut builder = match workers {
        Workers::None => runtime::Builder::new_current_thread(),
        Workers::Count(_) | Workers::All => runtime::Builder::new_multi_thread(),
    };
    if let Workers::Count(count) = workers {
        builder.worker_threads(count);
    }
    let runtime = builder.enable_all().build()?;
    let result = runtime.block_on(command);
    // A long job whose caller is gone must not hold up the exit.
    runtime.shutdown_background();
    result
}

fn completions(shell: Shell) -> anyhow::Result<ExitCode> {
    // clap_complete panics if a write fails, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "coinrow", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

/// clap takes `-5` for a number, but `-5,3` and `-1.txt` for flags. So a flag's value is joined to
/// it with `=`, and a row gets a space in front.
fn escape_negative_values(args: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut escaped: Vec<OsString> = Vec::new();
    for arg in args {
        let text = arg.to_str().unwrap_or_default();
        let is_like_flag = matches!(text.as_bytes(), [b'-', b'0'..=b'9', ..]);
        match escaped.last_mut() {
            Some(flag) if is_like_flag && takes_value(flag) => flag.push(format!("={text}")),
            _ if is_like_flag && text.parse::<f64>().is_err() => {
                escaped.push(format!(" {text}").into())
            }
            _ => escaped.push(arg),
        }
    }
    escaped
}

fn takes_value(flag: &OsStr) -> bool {
    let flag = flag.to_str().unwrap_or_default();
    let is_it = |arg: &clap::Arg| {
        let names = [
            arg.get_long().map(|it| format!("--{it}")),
            arg.get_short().map(|it| format!("-{it}")),
        ];
        arg.get_action().takes_values() && names.contains(&Some(flag.into()))
    };
    let is_flag = flag
        .trim_start_matches('-')
        .starts_with(char::is_alphabetic)
        && flag.starts_with('-');
    is_flag
        && Cli::command()
            .get_subcommands()
            .any(|it| it.get_arguments().any(is_it))
}
