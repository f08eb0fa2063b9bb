//! The arena's flags, and the run that they describe.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use anyhow::Result;
use clap::value_parser;

use super::file;
use crate::arena::{
    Arena, CommandLine, Contestant, Lineup, MAX_ROW_LENGTH, Mover, Program, Protocol, Role, Rows,
    Schedule,
};
use crate::cli::args::{DealRange, Layout, Lengths, StrategyName, name_of};
use crate::cli::connect::ServerFlags;
use crate::cli::usage::require;
use crate::cli::{progress, text};
use crate::client;
use crate::play::Deal;

/// How long a match tries to resume after its stream is lost.
const RESUME_FOR: Duration = Duration::from_secs(10);

/// How many matches are played at once when no program plays.
const USUAL_CONCURRENCY: u32 = 32;

/// The open files that a copy of a program takes, and those that are left for all else.
const FILES_PER_COPY: u64 = 10;
const OTHER_FILES: u64 = 1024;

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
    baseline: Option<CommandLine>,
    /// The built-in strategy to rate, if there is no --bot
    #[arg(long, default_value = "greedy")]
    #[arg(help_heading = "Who is rated")]
    strategy: StrategyName,
    /// How often that strategy takes the worse end, from 0 to 1, if it is optimal
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    #[arg(help_heading = "Who is rated")]
    mistake_rate: f64,
    /// How the engine plays
    #[arg(long, value_name = "STRATEGY", default_value = "optimal")]
    #[arg(help_heading = "The opponent")]
    opponent: StrategyName,
    /// How often the engine takes the worse end, from 0 to 1, if it is optimal
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    #[arg(help_heading = "The opponent")]
    opponent_mistake_rate: f64,
    /// The command of a program to play against, instead of the engine
    #[arg(long, value_name = "COMMAND", group = "program")]
    #[arg(conflicts_with_all = ENGINE_FLAGS)]
    #[arg(help_heading = "The opponent")]
    opponent_bot: Option<CommandLine>,
    /// How many matches to play; each seed is played from both seats
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    #[arg(help_heading = "Rows")]
    matches: u32,
    /// How many numbers to deal, or a range to draw that from, such as 2..20
    #[arg(long, value_name = "N", default_value = "20")]
    #[arg(help_heading = "Rows")]
    length: Lengths,
    #[command(flatten, next_help_heading = "Rows")]
    pub(super) range: DealRange,
    /// The first seed; the rest count up from it
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(help_heading = "Rows")]
    seed: u64,
    /// Play each row of this file from both seats, instead of dealt rows; - is standard input
    #[arg(short, long, value_name = "FILE", conflicts_with_all = ["matches", "length", "min", "max"])]
    #[arg(help_heading = "Rows")]
    pub(super) file: Option<PathBuf>,
    #[command(flatten, next_help_heading = "Rows")]
    layout: Layout,
    /// How each question is written for the programs
    #[arg(long, default_value = "plain", requires = "program")]
    #[arg(help_heading = "Programs")]
    protocol: Protocol,
    /// The baseline's protocol, if it differs
    #[arg(
        long,
        value_name = "PROTOCOL",
        requires = "baseline",
        hide_possible_values = true
    )]
    #[arg(help_heading = "Programs")]
    baseline_protocol: Option<Protocol>,
    /// The opponent's protocol, if it differs
    #[arg(
        long,
        value_name = "PROTOCOL",
        requires = "opponent_bot",
        hide_possible_values = true
    )]
    #[arg(conflicts_with_all = ENGINE_FLAGS)]
    #[arg(help_heading = "Programs")]
    opponent_protocol: Option<Protocol>,
    /// How long a program may think about one move
    #[arg(long, value_name = "TIME", default_value = "5s", requires = "program")]
    #[arg(help_heading = "Programs")]
    move_timeout: humantime::Duration,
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
    jobs: u16,
    /// How many matches to play at once; by default each copy of a program plays one at a time,
    /// and more than that needs --protocol json
    #[arg(short, long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    #[arg(help_heading = "Programs")]
    concurrency: Option<u32>,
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
    connection: ServerFlags,
}

impl FromStr for CommandLine {
    type Err = anyhow::Error;

    fn from_str(command: &str) -> Result<Self> {
        Self::new(command, text::relay)
    }
}

impl ArenaArgs {
    /// Refuses the flags that clap cannot check by itself.
    pub(super) fn check(&self) -> Result<()> {
        require!(
            self.bot.len() < 2 || self.baseline.is_none(),
            "--baseline cannot be used with several --bot; give it as another --bot"
        );
        require!(
            !self.move_timeout.is_zero(),
            "--move-timeout must be more than 0"
        );
        require!(
            self.file.is_some() || !self.layout.is_given(),
            "--format and --columns need --file"
        );
        if let Some(limit) = self.max_points_lost {
            require!(limit >= 0.0, "--max-points-lost must be 0 or more");
            require!(
                self.bot.len() < 2,
                "--max-points-lost is for one --bot, not a ranking"
            );
        }
        for (role, _) in self.commands() {
            // The plain protocol does not say which match a row is from.
            require!(
                self.protocol(role) == Protocol::Json || self.concurrency() == u32::from(self.jobs),
                "--concurrency {0} would interleave matches on one process of the {role}, which the plain protocol cannot tell apart; run more copies with --jobs, or use --protocol json",
                self.concurrency()
            );
        }
        Ok(())
    }

    /// Connects to any server, and starts the programs.
    pub(super) async fn arena(&self, schedule: Schedule) -> Result<Arena> {
        // If this fails and it matters, starting a program says so.
        let copies = self.copies() as u64;
        rlimit::increase_nofile_limit(OTHER_FILES + FILES_PER_COPY * copies).ok();
        Ok(Arena {
            lineup: self.lineup().await?.into(),
            concurrency: schedule.matches().min(self.concurrency().into()) as usize,
            schedule,
            on_round: progress::count_match,
            on_retirement: |Contestant { name, .. }| {
                text::report_note(format!("{name} is out, because its matches are failing"));
            },
        })
    }

    /// How many matches may be played at once.
    pub(in crate::cli) fn concurrency(&self) -> u32 {
        let default = if self.has_program() {
            1
        } else {
            USUAL_CONCURRENCY
        };
        self.concurrency.unwrap_or(default).max(self.jobs.into())
    }

    pub(super) fn schedule(&self) -> Result<Schedule> {
        let max_length = if self.has_program() {
            MAX_ROW_LENGTH
        } else {
            Deal::MAX_LENGTH as usize
        };
        let rows = match &self.file {
            Some(path) => file::read(path, &self.layout, max_length)?,
            None => {
                let deal = self.range.mixed_deal(self.length)?;
                let longest = deal.longest().length();
                require!(
                    longest <= max_length,
                    "--length {longest} is too long for a program; the limit is {max_length}"
                );
                Rows::Dealt {
                    deal,
                    matches: self.matches,
                }
            }
        };
        Ok(Schedule {
            rows,
            first_seed: self.seed,
        })
    }

    pub(in crate::cli) fn has_program(&self) -> bool {
        self.commands().next().is_some()
    }

    /// The command of each program.
    fn commands(&self) -> impl Iterator<Item = (Role, &CommandLine)> {
        let bots = self.bot.iter().map(|it| (Role::Bot, it));
        let baseline = self.baseline.iter().map(|it| (Role::Baseline, it));
        let opponent = self.opponent_bot.iter().map(|it| (Role::Opponent, it));
        bots.chain(baseline).chain(opponent)
    }

    /// How many processes the programs have in all.
    fn copies(&self) -> usize {
        self.commands().count() * usize::from(self.jobs)
    }

    async fn lineup(&self) -> Result<Lineup> {
        let strategy = self.built_in(Role::Bot)?;
        let mut opponent = self.built_in(Role::Opponent)?;
        let settings = client::Settings {
            resume_for: RESUME_FOR,
            ..Default::default()
        };
        let server = self.connection.open(settings).await?;
        let mut bots = Vec::from_iter(self.bot.is_empty().then_some(strategy));
        for (role, command) in self.commands() {
            let program = self.program(role, command.clone()).await;
            match role {
                Role::Opponent => opponent = program,
                _ => bots.push(program),
            }
        }
        Ok(Lineup {
            bots,
            opponent,
            server,
        })
    }

    fn protocol(&self, role: Role) -> Protocol {
        let own = match role {
            Role::Bot => None,
            Role::Baseline => self.baseline_protocol,
            Role::Opponent => self.opponent_protocol,
        };
        own.unwrap_or(self.protocol)
    }

    async fn program(&self, role: Role, mut command: CommandLine) -> Contestant {
        let name = command.text.clone();
        command.label = match role {
            _ if self.copies() == 1 => None,
            Role::Bot if self.bot.len() > 1 => Some(name.clone()),
            _ => Some(role.to_string()),
        };
        let (jobs, timeout) = (self.jobs.into(), self.move_timeout.into());
        let program = Program::start(command, self.protocol(role), jobs, self.copies(), timeout);
        Contestant::new(name, role, Mover::Program(program.await.into()))
    }

    fn built_in(&self, role: Role) -> Result<Contestant> {
        let (strategy, mistake_rate, flag) = match role {
            Role::Opponent => (
                self.opponent,
                self.opponent_mistake_rate,
                "--opponent-mistake-rate",
            ),
            _ => (self.strategy, self.mistake_rate, "--mistake-rate"),
        };
        let name = match mistake_rate {
            0.0 => name_of(&strategy),
            rate => format!("{} with mistake rate {rate}", name_of(&strategy)),
        };
        let mover = Mover::BuiltIn(strategy.with_rate(mistake_rate, flag)?);
        Ok(Contestant::new(name, role, mover))
    }
}
