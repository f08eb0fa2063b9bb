//! The arena's flags, as they were given. `plan` checks them.

use std::path::PathBuf;
use std::str::FromStr;

use anyhow::Result;
use clap::value_parser;

use crate::arena::{CommandLine, Protocol};
use crate::cli::args::{DealRange, Layout, Lengths, StrategyName};
use crate::cli::connect::ServerFlags;
use crate::cli::text;

/// The flags for playing against the engine. clap drops a `requires` whose target is in conflict
/// with another flag, so the flags that need `--server` are listed too.
const ENGINE_FLAGS: [&str; 6] = [
    "opponent",
    "opponent_mistake_rate",
    "server",
    "TlsFlags",
    "token_file",
    "trust_network",
];

#[derive(clap::Args)]
#[command(
    after_help = "A bot reads a line with the numbers that remain, and writes a line with left or right.

The exit status is 0 if every match finished, 1 if a match or the run failed, 2 for a bad flag, 3 if the bot is shown to be worse than its baseline or passes --max-points-lost, and 130 or 143 if a signal stopped the run.

Examples:
  coinrow arena --bot 'python3 mybot.py'
  coinrow arena --bot ./new --baseline ./old
  coinrow arena --bot ./new --opponent-bot ./old --record games.jsonl
  coinrow arena --bot ./alice --bot ./bob --bot ./carol
  coinrow arena --bot ./new --file hard-rows.txt --max-points-lost 0
  coinrow arena --server http://127.0.0.1:50051 --matches 100000 --concurrency 1000"
)]
#[command(group = clap::ArgGroup::new("program").multiple(true))]
pub(in crate::cli) struct ArenaArgs {
    /// The command of the program to rate; it is split into words, but not run by a shell.
    /// Repeat this flag to rank several
    #[arg(long, value_name = "COMMAND", group = "program", conflicts_with_all = ["strategy", "mistake_rate"])]
    #[arg(help_heading = "Who is rated")]
    pub(super) bot: Vec<CommandLine>,
    /// The command of a program to compare with; a run on dealt rows stops once the answer is clear
    #[arg(long, value_name = "COMMAND", group = "program")]
    #[arg(help_heading = "Who is rated")]
    pub(super) baseline: Option<CommandLine>,
    /// The built-in strategy to rate, if there is no --bot
    #[arg(long, default_value = "greedy")]
    #[arg(help_heading = "Who is rated")]
    pub(super) strategy: StrategyName,
    /// How often that strategy takes the worse end, from 0 to 1, if it is optimal
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    #[arg(help_heading = "Who is rated")]
    pub(super) mistake_rate: f64,
    /// How the engine plays
    #[arg(long, value_name = "STRATEGY", default_value = "optimal")]
    #[arg(help_heading = "The opponent")]
    pub(super) opponent: StrategyName,
    /// How often the engine takes the worse end, from 0 to 1, if it is optimal
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    #[arg(help_heading = "The opponent")]
    pub(super) opponent_mistake_rate: f64,
    /// The command of a program to play against, instead of the engine
    #[arg(long, value_name = "COMMAND", group = "program")]
    #[arg(conflicts_with_all = ENGINE_FLAGS)]
    #[arg(help_heading = "The opponent")]
    pub(super) opponent_bot: Option<CommandLine>,
    /// How many matches to play; each seed is played from both seats [default: 1000, or with
    /// --baseline as many as a verdict needs up to 20000]
    #[arg(short = 'n', long, value_name = "N")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    #[arg(help_heading = "Rows")]
    pub(super) matches: Option<u32>,
    /// How many numbers to deal, or a range to draw that from, such as 2..20
    #[arg(long, value_name = "N", default_value = "20")]
    #[arg(help_heading = "Rows")]
    pub(super) length: Lengths,
    #[command(flatten, next_help_heading = "Rows")]
    pub(super) range: DealRange,
    /// The first seed; the rest count up from it
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(help_heading = "Rows")]
    pub(super) seed: u64,
    /// Play each row of this file from both seats, instead of dealt rows; - is standard input
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["matches", "length", "min", "max"])]
    #[arg(help_heading = "Rows")]
    pub(super) file: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Rows")]
    pub(super) layout: Layout,
    /// How each question is written for the programs
    #[arg(long, default_value = "plain", requires = "program")]
    #[arg(help_heading = "Programs")]
    pub(super) protocol: Protocol,
    /// The baseline's protocol, if it differs
    #[arg(
        long,
        value_name = "PROTOCOL",
        requires = "baseline",
        hide_possible_values = true
    )]
    #[arg(help_heading = "Programs")]
    pub(super) baseline_protocol: Option<Protocol>,
    /// The opponent's protocol, if it differs
    #[arg(
        long,
        value_name = "PROTOCOL",
        requires = "opponent_bot",
        hide_possible_values = true
    )]
    #[arg(conflicts_with_all = ENGINE_FLAGS)]
    #[arg(help_heading = "Programs")]
    pub(super) opponent_protocol: Option<Protocol>,
    /// How long a program may think about one move
    #[arg(long, value_name = "TIME", default_value = "5s", requires = "program")]
    #[arg(help_heading = "Programs")]
    pub(super) move_timeout: humantime::Duration,
    /// How many copies of each program to run
    #[arg(
        short,
        long,
        value_name = "N",
        default_value_t = 1,
        requires = "program"
    )]
    #[arg(value_parser = value_parser!(u16).range(1..=128))]
    #[arg(help_heading = "Programs")]
    pub(super) jobs: u16,
    /// How many matches to play at once; by default each copy of a program plays one at a time,
    /// and more than that needs --protocol json
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(help_heading = "Programs")]
    pub(super) concurrency: Option<u32>,
    /// Exit 3 if the bot loses more than this many points a match, on average
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    #[arg(help_heading = "Output")]
    pub(super) max_points_lost: Option<f64>,
    /// Search for a smaller mistake than any that was played; this starts the bot twice more, asks
    /// it about made-up rows, and kills it
    #[arg(long, requires = "bot", conflicts_with_all = ["strategy", "mistake_rate"])]
    #[arg(help_heading = "Output")]
    pub(super) shrink: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    #[arg(help_heading = "Output")]
    pub(super) json: bool,
    /// Write each finished match to this new file, as a line of JSON
    #[arg(long, value_name = "FILE")]
    #[arg(help_heading = "Output")]
    pub(super) record: Option<PathBuf>,
    #[command(flatten)]
    pub(super) connection: ServerFlags,
}

impl FromStr for CommandLine {
    type Err = anyhow::Error;

    fn from_str(command: &str) -> Result<Self> {
        Self::new(command, text::relay)
    }
}
