//! Starting a run's programs and ending them, with notes on what became of each.

use std::sync::Once;
use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use tokio_util::sync::CancellationToken;

use super::page::name;
use super::plan::{Entrant, Entrants, Source};
use crate::arena::{Contestant, End, Exiting, Lineup, Mover, Program, Role, RunKind, StartUps};
use crate::cli::render::count;
use crate::cli::text::report_note;
use crate::client::Settings;

/// How long a match tries to resume after its stream is lost.
const RESUME_FOR: Duration = Duration::from_secs(10);

/// The open files that a copy of a program takes, and those that are left for all else.
const FILES_PER_COPY: u64 = 10;
const OTHER_FILES: u64 = 1024;

/// Connects to any server, and starts the programs.
pub(super) async fn start(entrants: Entrants) -> Result<Lineup> {
    let processes = entrants.processes();
    // If this fails and it matters, starting a program says so.
    rlimit::increase_nofile_limit(OTHER_FILES + FILES_PER_COPY * processes as u64).ok();
    let settings = Settings {
        resume_for: RESUME_FOR,
        ..Settings::default()
    };
    let server = entrants.server.open(settings).await?;
    let (kind, start_ups) = (entrants.kind, StartUps::default());
    let start = async |Entrant { name, role, source }: Entrant| {
        let mover = match source {
            Source::BuiltIn(strategy) => Mover::BuiltIn(strategy),
            Source::Program(mut command, protocol) => {
                command.label = match (role, kind) {
                    _ if processes == 1 => None,
                    (Role::Bot, RunKind::Ranking) => Some(name.clone()),
                    _ => Some(role.to_string()),
                };
                let (jobs, timeout) = (entrants.jobs, entrants.move_timeout);
                let program = Program::start(command, protocol, jobs, &start_ups, timeout);
                Mover::Program(program.await.into())
            }
        };
        Contestant::new(name, role, mover)
    };
    let mut bots = Vec::new();
    for bot in entrants.bots {
        bots.push(start(bot).await);
    }
    Ok(Lineup {
        kind,
        bots,
        opponent: start(entrants.opponent).await,
        server,
    })
}

/// Closes the input of every program, and finds out which gave extra answers.
pub(super) async fn close<'a>(lineup: &'a Lineup, hurry: &CancellationToken) -> Vec<Exiting<'a>> {
    join_all(lineup.programs().map(|(_, program)| program.close(hurry))).await
}

/// Lets the programs that were closed exit by themselves, unless `kill` is cancelled.
pub(super) async fn wait(lineup: &Lineup, closed: Vec<Exiting<'_>>, kill: &CancellationToken) {
    let wait = async |((contestant, program), exiting): ((&Contestant, &Program), Exiting<'_>)| {
        let (name, once) = (name(lineup, contestant), Once::new());
        let note = || {
            report_note(format!(
                "waiting up to a minute for {name} to exit; Ctrl-C kills it"
            ))
        };
        let ends = exiting.wait(kill, || once.call_once(note)).await;
        if let kills @ 1.. = program.kills() {
            let times = count(kills, "time");
            report_note(format!("{name} was killed {times} after a fault"));
        }
        for reason in ends.into_iter().filter_map(why_killed) {
            report_note(format!("{name} was killed, because {reason}"));
        }
    };
    join_all(lineup.programs().zip(closed).map(wait)).await;
}

fn why_killed(end: End) -> Option<&'static str> {
    match end {
        End::Exited => None,
        End::MissedEndOfInput => Some(
            "it kept writing moves after the end of its input; leave its loop when a read fails",
        ),
        End::Stuck => Some("it had not answered its last question"),
        End::Killed => Some("it had not exited after the end of its input"),
    }
}
