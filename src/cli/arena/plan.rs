//! The run that the flags describe. It is checked whole before anything is started.

use std::path::PathBuf;
use std::thread;
use std::time::Duration;

use anyhow::Result;

use super::file;
use super::flags::ArenaArgs;
use crate::arena::{CommandLine, MAX_ROW_LENGTH, Protocol, Role, Rows, RunKind, Schedule};
use crate::cli::args::{DealRange, StrategyName, name_of};
use crate::cli::connect::ServerFlags;
use crate::cli::usage::require;
use crate::play::{Deal, Strategy};

/// How many matches are played without `-n`. A comparison stops sooner if it reaches its verdict.
const USUAL_MATCHES: u32 = 1000;
const COMPARISON_MATCHES: u32 = 20_000;

/// How many matches are played at once when no program plays.
const USUAL_CONCURRENCY: u32 = 32;

pub(in crate::cli) struct Plan {
    pub(super) entrants: Entrants,
    pub(super) schedule: Schedule,
    /// How many matches may be played at once.
    pub(super) concurrency: usize,
    pub(super) output: Output,
}

/// Who is to play.
pub(super) struct Entrants {
    pub(super) kind: RunKind,
    pub(super) bots: Vec<Entrant>,
    pub(super) opponent: Entrant,
    pub(super) server: ServerFlags,
    /// How many copies each program has.
    pub(super) jobs: usize,
    pub(super) move_timeout: Duration,
}

/// A contestant that has not been started.
pub(super) struct Entrant {
    pub(super) name: String,
    pub(super) role: Role,
    pub(super) source: Source,
}

pub(super) enum Source {
    BuiltIn(Strategy),
    Program(CommandLine, Protocol),
}

/// What is to be made of the matches.
pub(super) struct Output {
    pub(super) is_json: bool,
    pub(super) shrinks: bool,
    pub(super) max_points_lost: Option<f64>,
    pub(super) record: Option<PathBuf>,
    /// Where the rows came from, so that the report can say how to see one again.
    pub(super) range: DealRange,
    pub(super) file: Option<PathBuf>,
}

impl Plan {
    pub(in crate::cli) fn new(args: ArenaArgs) -> Result<Self> {
        let kind = kind(&args)?;
        require!(
            !args.move_timeout.is_zero(),
            "--move-timeout must be more than 0"
        );
        if let Some(limit) = args.max_points_lost {
            require!(limit >= 0.0, "--max-points-lost must be 0 or more");
            require!(
                kind != RunKind::Ranking,
                "--max-points-lost is for one --bot, not a ranking"
            );
        }
        let (bots, opponent) = (bots(&args)?, opponent(&args)?);
        let all = bots.iter().chain([&opponent]);
        let protocols = Vec::from_iter(all.filter_map(|it| Some((it.role, it.protocol()?))));
        let concurrency = concurrency(&args, &protocols)?;
        let schedule = schedule(&args, kind, !protocols.is_empty())?;
        Ok(Self {
            concurrency: schedule.matches().min(concurrency.into()) as usize,
            schedule,
            entrants: Entrants {
                kind,
                bots,
                opponent,
                server: args.connection,
                jobs: args.jobs.into(),
                move_timeout: args.move_timeout.into(),
            },
            output: Output {
                is_json: args.json,
                shrinks: args.shrink,
                max_points_lost: args.max_points_lost,
                record: args.record,
                range: args.range,
                file: args.file,
            },
        })
    }

    /// How many threads should play the matches. Users' programs need a core too.
    pub(in crate::cli) fn threads(&self) -> usize {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        match self.entrants.processes() {
            0 => cores,
            _ => (cores - 1).clamp(1, self.concurrency),
        }
    }
}

impl Entrants {
    /// How many processes the programs have in all.
    pub(super) fn processes(&self) -> usize {
        let all = self.bots.iter().chain([&self.opponent]);
        all.filter_map(Entrant::protocol).count() * self.jobs
    }
}

impl Entrant {
    fn program(role: Role, command: &CommandLine, protocol: Protocol) -> Self {
        Self {
            name: command.text.clone(),
            role,
            source: Source::Program(command.clone(), protocol),
        }
    }

    /// `flag` is the one that gave the mistake rate.
    fn built_in(role: Role, strategy: StrategyName, rate: f64, flag: &'static str) -> Result<Self> {
        let name = match rate {
            0.0 => name_of(&strategy),
            rate => format!("{} with mistake rate {rate}", name_of(&strategy)),
        };
        let source = Source::BuiltIn(strategy.with_rate(rate, flag)?);
        Ok(Self { name, role, source })
    }

    /// How it is asked for moves, if it is a program.
    fn protocol(&self) -> Option<Protocol> {
        match self.source {
            Source::BuiltIn(_) => None,
            Source::Program(_, protocol) => Some(protocol),
        }
    }
}

fn kind(args: &ArenaArgs) -> Result<RunKind> {
    let has_several = args.bot.len() > 1;
    require!(
        !has_several || args.baseline.is_none(),
        "--baseline cannot be used with several --bot; give it as another --bot"
    );
    Ok(match &args.baseline {
        Some(_) => RunKind::Comparison,
        None if has_several => RunKind::Ranking,
        None => RunKind::Rating,
    })
}

fn bots(args: &ArenaArgs) -> Result<Vec<Entrant>> {
    let program = |command: &CommandLine| Entrant::program(Role::Bot, command, args.protocol);
    let mut bots = Vec::from_iter(args.bot.iter().map(program));
    if bots.is_empty() {
        let (strategy, rate) = (args.strategy, args.mistake_rate);
        bots.push(Entrant::built_in(
            Role::Bot,
            strategy,
            rate,
            "--mistake-rate",
        )?);
    }
    if let Some(command) = &args.baseline {
        let protocol = args.baseline_protocol.unwrap_or(args.protocol);
        bots.push(Entrant::program(Role::Baseline, command, protocol));
    }
    Ok(bots)
}

fn opponent(args: &ArenaArgs) -> Result<Entrant> {
    if let Some(command) = &args.opponent_bot {
        let protocol = args.opponent_protocol.unwrap_or(args.protocol);
        return Ok(Entrant::program(Role::Opponent, command, protocol));
    }
    let (strategy, rate) = (args.opponent, args.opponent_mistake_rate);
    Entrant::built_in(Role::Opponent, strategy, rate, "--opponent-mistake-rate")
}

/// `protocols` has one entry for each program.
fn concurrency(args: &ArenaArgs, protocols: &[(Role, Protocol)]) -> Result<u32> {
    let usual = if protocols.is_empty() {
        USUAL_CONCURRENCY
    } else {
        1
    };
    let concurrency = args.concurrency.unwrap_or(usual).max(args.jobs.into());
    for (role, protocol) in protocols {
        // The plain protocol does not say which match a row is from.
        require!(
            *protocol == Protocol::Json || concurrency == u32::from(args.jobs),
            "--concurrency {concurrency} would interleave matches on one process of the {role}, which the plain protocol cannot tell apart; run more copies with --jobs, or use --protocol json"
        );
    }
    Ok(concurrency)
}

fn schedule(args: &ArenaArgs, kind: RunKind, has_program: bool) -> Result<Schedule> {
    let max_length = if has_program {
        MAX_ROW_LENGTH
    } else {
        Deal::MAX_LENGTH as usize
    };
    let rows = match &args.file {
        Some(path) => file::read(path, &args.layout, max_length)?,
        None => {
            require!(
                !args.layout.is_given(),
                "--format and --columns need --file"
            );
            let deal = args.range.mixed_deal(args.length)?;
            let longest = deal.longest().length();
            require!(
                longest <= max_length,
                "--length {longest} is too long for a program; the limit is {max_length}"
            );
            let matches = args.matches.unwrap_or(match kind {
                RunKind::Comparison => COMPARISON_MATCHES,
                RunKind::Rating | RunKind::Ranking => USUAL_MATCHES,
            });
            Rows::Dealt { deal, matches }
        }
    };
    Ok(Schedule {
        rows,
        first_seed: args.seed,
    })
}
