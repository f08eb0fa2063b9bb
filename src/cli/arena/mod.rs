//! `coinrow arena`.

mod json;
mod report;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use clap::value_parser;
use futures_util::FutureExt;

use super::args::{DealRange, StrategyName, name_of};
use super::connect::ServerFlags;
use super::progress::Progress;
use super::{INTERRUPTED, render, text};
use crate::arena::{
    Arena, Bot, Contestant, Ending, Finding, MAX_ROW_LENGTH, Program, Recorder, Terms, Verdict,
};
use crate::client;

/// The exit status when the bot is shown to be worse than its baseline.
const WORSE: u8 = 3;

/// How long a match tries to resume after its stream is lost.
const RESUME_FOR: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(
    after_help = "A bot reads a line with the numbers that remain, and writes a line with left or right.

The exit status is 1 if any match failed, 3 if the bot is worse than its baseline, and otherwise 0.

Examples:
  coinrow arena --bot 'python3 mybot.py'
  coinrow arena --bot ./new --baseline ./old
  coinrow arena --bot ./new --record games.jsonl
  coinrow arena --server http://127.0.0.1:50051 --matches 100000 --concurrency 1000"
)]
#[command(group = clap::ArgGroup::new("program").multiple(true))]
pub(super) struct ArenaArgs {
    /// How many matches to play; each seed is played from both seats
    #[arg(short = 'n', long, value_name = "N", default_value_t = 1000)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    matches: u32,
    /// The command of the program to rate; it is split as a shell would, but not run by one
    #[arg(long, value_name = "COMMAND", group = "program", conflicts_with_all = ["strategy", "mistake_rate"])]
    bot: Option<String>,
    /// The command of a program to compare with; the run stops once the answer is clear
    #[arg(long, value_name = "COMMAND", group = "program")]
    baseline: Option<String>,
    /// How many copies of each program to run
    #[arg(
        short,
        long,
        value_name = "N",
        default_value_t = 1,
        requires = "program"
    )]
    #[arg(value_parser = value_parser!(u16).range(1..=128))]
    jobs: u16,
    /// How long a program may think about one move
    #[arg(long, value_name = "TIME", default_value = "5s", requires = "program")]
    move_timeout: humantime::Duration,
    /// The built-in strategy to rate, if there is no --bot
    #[arg(long, default_value = "greedy")]
    strategy: StrategyName,
    /// How often that strategy takes the worse end, from 0 to 1, if it is optimal
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    mistake_rate: f64,
    /// How the engine plays
    #[arg(long, value_name = "STRATEGY", default_value = "optimal")]
    opponent: StrategyName,
    /// How often the engine takes the worse end, from 0 to 1, if it is optimal
    #[arg(long, value_name = "RATE", default_value_t = 0.0)]
    opponent_mistake_rate: f64,
    /// How many numbers to deal
    #[arg(long, value_name = "N", default_value_t = 20)]
    length: u32,
    #[command(flatten)]
    range: DealRange,
    /// The first seed; the rest count up from it
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many matches to play at once, as far as about 1 GiB of memory allows
    #[arg(short, long, value_name = "N", default_value_t = 32)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    concurrency: u32,
    /// Write each finished match to this new file, as a line of JSON
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    connection: ServerFlags,
}

pub(super) async fn run(args: ArenaArgs) -> Result<ExitCode> {
    let arena = args.arena().await?;
    let most = arena.max_concurrency();
    if arena.concurrency > most {
        text::report_note(format!(
            "playing {most} matches at once, which is as many as memory allows"
        ));
    }
    let progress = Progress::of_matches(args.matches.into());
    let interrupt = tokio::signal::ctrl_c().map(drop);
    let finding = arena.run(interrupt, || progress.bar().inc(1)).await?;
    drop(progress);
    let found = match finding {
        Finding::Report(report) => report,
        Finding::OutOfStep { name, fault } => {
            if args.json {
                render::json(&mut io::stdout(), &json::of_out_of_step(&name, &fault)).ok();
            }
            bail!("{name}: {}", fault.message);
        }
    };

    let mut out = anstream::stdout();
    let written = match args.json {
        true => render::json(&mut out, &json::of(&found)),
        false => report::write(&mut out, &found),
    };
    // The exit status may guard a build, so it stands even if nobody reads the report.
    if let Err(error) = written.and_then(|()| out.flush()) {
        ensure!(error.kind() == io::ErrorKind::BrokenPipe, error);
    }
    Ok(ExitCode::from(if found.ending == Ending::Interrupted {
        INTERRUPTED
    } else if found.tallies.iter().any(|tally| tally.failed > 0) {
        1
    } else if found
        .comparison
        .is_some_and(|it| it.verdict() == Verdict::Worse)
    {
        WORSE
    } else {
        0
    }))
}

impl ArenaArgs {
    async fn arena(&self) -> Result<Arena> {
        let settings = client::Settings {
            resume_for: RESUME_FOR,
            ..Default::default()
        };
        let terms = Terms {
            deal: self.range.deal(self.length)?,
            opponent: self
                .opponent
                .with_rate(self.opponent_mistake_rate, "--opponent-mistake-rate")?,
            server: self.connection.open(settings).await?,
        };
        let mut contestants = vec![match &self.bot {
            Some(command) => self.program("--bot", command).await?,
            None => {
                let strategy = self
                    .strategy
                    .with_rate(self.mistake_rate, "--mistake-rate")?;
                (
                    strategy_name(self.strategy, self.mistake_rate),
                    Contestant::BuiltIn(strategy),
                )
            }
        }];
        if let Some(command) = &self.baseline {
            contestants.push(self.program("--baseline", command).await?);
        }
        let opponent = strategy_name(self.opponent, self.opponent_mistake_rate);
        Ok(Arena {
            terms,
            contestants,
            first_seed: self.seed,
            matches: self.matches,
            concurrency: self.concurrency.max(self.jobs.into()).min(self.matches) as usize,
            recorder: self
                .record
                .as_deref()
                .map(|path| Recorder::create(path, opponent))
                .transpose()?,
        })
    }

    async fn program(&self, flag: &'static str, command: &str) -> Result<(String, Contestant)> {
        ensure!(
            self.length <= MAX_ROW_LENGTH,
            "--length {} is too long for a program; the limit is {MAX_ROW_LENGTH}",
            self.length
        );
        ensure!(
            !self.move_timeout.is_zero(),
            "--move-timeout must be more than 0"
        );
        let program = Program::new(command, text::relay).context(flag)?;
        let bot = Bot::start(&program, self.jobs.into(), self.move_timeout.into())
            .await
            .context(flag)?;
        Ok((command.into(), Contestant::Program(bot)))
    }
}

fn strategy_name(strategy: StrategyName, mistake_rate: f64) -> String {
    match mistake_rate {
        0.0 => name_of(&strategy),
        rate => format!("{} with mistake rate {rate}", name_of(&strategy)),
    }
}
