//! `coinrow arena`.

mod failures;
mod file;
mod flags;
mod json;
mod mistakes;
mod ranking;
mod report;
mod result;
mod words;

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::progress::{Progress, count_match};
use super::signals::Signals;
use super::{render, text};
use crate::arena::{Arena, Ending, Report, RunOutcome, Scoreboard, Verdict};
pub(super) use flags::ArenaArgs;

/// The exit status when the bot is shown to be worse than its baseline.
const WORSE: u8 = 3;

/// Enough for the most copies of three programs, each of which takes about eight files.
const OPEN_FILES: u64 = 4096;

pub(super) async fn run(args: ArenaArgs) -> Result<ExitCode> {
    args.check()?;
    // If this fails and it matters, starting a program says so.
    rlimit::increase_nofile_limit(OPEN_FILES).ok();
    let schedule = Arc::new(args.schedule()?);
    let recorder = args.recorder()?;
    let mut signals = Signals::watch()?;
    if args.bot.len() > 1 {
        return ranking::run(&args, &schedule, recorder, &mut signals).await;
    }
    let start = async {
        let bot = args.rated(args.bot.first().map(String::as_str)).await?;
        args.arena(bot, &schedule, recorder).await
    };
    let arena = tokio::select! {
        arena = start => arena?,
        status = signals.next() => return Ok(status.into()),
    };
    let lineup = Arc::clone(&arena.lineup);
    let context = report::Context {
        lineup: &lineup,
        range: &args.range,
        has_file: args.file.is_some(),
    };
    let progress = Progress::of_matches(schedule.matches());
    let (outcome, signal_status) = play(arena, &mut signals).await?;
    progress.stop();
    let Some(outcome) = outcome else {
        return Ok(signal_status.unwrap_or(1).into());
    };
    print(|out| match &outcome {
        _ if args.json => render::json(out, &json::of(&outcome, &lineup)),
        RunOutcome::Report(report) => report::write(out, report, &context),
        RunOutcome::ExtraAnswer(..) => Ok(()),
    })?;
    match outcome {
        RunOutcome::Report(report) => Ok(exit_status(&report, signal_status).into()),
        RunOutcome::ExtraAnswer(role, fault) => {
            bail!(
                "the {role} gave an extra answer, so the run has no result: {}",
                fault.message
            )
        }
    }
}

/// Plays a run, and returns its outcome with the exit status for any signal that came. A program
/// may be slow to exit, so a second signal ends the wait for it, with no outcome.
async fn play(arena: Arena, signals: &mut Signals) -> Result<(Option<RunOutcome>, Option<u8>)> {
    let most = arena.max_concurrency();
    if arena.concurrency > most {
        text::report_note(format!(
            "playing {most} matches at once, which is as many as memory allows"
        ));
    }
    let lineup = Arc::clone(&arena.lineup);
    let interrupt = CancellationToken::new();
    let on_match = |scoreboard: &Scoreboard| count_match(scoreboard.failed());
    // As a task, it runs beside the matches, and need not wake another thread for each of them.
    let mut playing = tokio::spawn(arena.run(interrupt.clone(), on_match));
    let (outcome, signal_status) = tokio::select! {
        outcome = &mut playing => (outcome??, None),
        status = signals.next() => {
            interrupt.cancel();
            let second_signal = async {
                if timeout(Duration::from_secs(1), signals.next()).await.is_err() {
                    text::report_note("waiting for the run to end; press Ctrl-C again to stop with no report");
                    signals.next().await;
                }
            };
            tokio::select! {
                outcome = playing => (outcome??, Some(status)),
                () = second_signal => return Ok((None, Some(status))),
            }
        }
    };
    for role in lineup.killed() {
        text::report_note(format!(
            "the {role} was killed, because it had not exited within --move-timeout of the end of its input"
        ));
    }
    Ok((Some(outcome), signal_status))
}

/// Writes a report. A broken pipe is ignored, because a build may depend on the exit status.
fn print(write: impl FnOnce(&mut anstream::Stdout) -> io::Result<()>) -> Result<()> {
    let mut out = anstream::stdout();
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => bail!(error),
        _ => Ok(()),
    }
}

fn exit_status(report: &Report, signal_status: Option<u8>) -> u8 {
    match signal_status {
        Some(status) if report.ending == Ending::Interrupted => status,
        _ if report.scoreboard.failed() > 0 => 1,
        _ if report.scoreboard.verdict() == Some(Verdict::Worse) => WORSE,
        _ => 0,
    }
}
