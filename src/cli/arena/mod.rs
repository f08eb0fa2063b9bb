//! `coinrow arena`.

mod comparison;
mod file;
mod flags;
mod json;
mod mistakes;
mod page;
mod ranking;
mod rating;
mod report;

use std::io::{self, Write};
use std::pin::pin;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::progress::Progress;
use super::signals::Signals;
use super::{render, text};
use crate::arena::{
    Contestant, FaultKind, Lineup, Program, Recorder, Report, Role, Schedule, Verdict, shrink,
};
pub(super) use flags::ArenaArgs;

/// The exit status when the bot is shown to be worse than its baseline, or loses too many points.
const WORSE: u8 = 3;

/// How long the arena waits for a program to exit before it says so.
const QUIET_WAIT: Duration = Duration::from_secs(2);

/// How long a step that a signal has told to stop may go on after a second signal.
const LAST_WAIT: Duration = Duration::from_secs(2);

pub(super) async fn run(args: ArenaArgs) -> Result<ExitCode> {
    args.check()?;
    let schedule = args.schedule()?;
    let recorder = args.record.as_deref().map(Recorder::create).transpose()?;
    let mut signals = Signals::watch()?;
    let status = play_and_report(&args, schedule, recorder, &mut signals).await;
    let Some(signal_status) = signals.exit_status() else {
        return status;
    };
    status.or_else(|error| text::report_error(error).map(|()| ExitCode::FAILURE))?;
    Ok(signal_status.into())
}

async fn play_and_report(
    args: &ArenaArgs,
    schedule: Schedule,
    mut recorder: Option<Recorder>,
    signals: &mut Signals,
) -> Result<ExitCode> {
    let arena = tokio::select! {
        arena = args.arena(schedule) => Arc::new(arena?),
        () = signals.next() => bail!("the run was stopped before its first match"),
    };
    let lineup = &arena.lineup;
    for (Contestant { role, .. }, program) in lineup.programs() {
        let Some(fault) = program.disqualification() else {
            continue;
        };
        text::report_error(format!("the {role}: {}", fault.message)).ok();
        // Only a ranking can go on without one of its bots.
        if *role != Role::Bot || !lineup.is_ranking() {
            end_programs(lineup, signals).await?;
            return Ok(ExitCode::FAILURE);
        }
    }
    let most = arena.max_concurrency();
    if arena.concurrency > most {
        text::report_note(format!(
            "playing {most} matches at once, which is as many as memory allows"
        ));
    }

    let progress = Progress::of_matches(arena.schedule.matches());
    let interrupt = CancellationToken::new();
    // As a task, it runs beside the matches, and need not wake another thread for each of them.
    let playing = tokio::spawn({
        let (arena, interrupt) = (Arc::clone(&arena), interrupt.clone());
        async move { (arena.play(&mut recorder, &interrupt).await, recorder) }
    });
    let (run, recorder) = until_signal(signals, &interrupt, playing).await??;
    progress.stop();
    end_programs(lineup, signals).await?;

    let mut faults = lineup
        .programs()
        .filter_map(|(_, it)| it.disqualification());
    let has_extra_answer = faults.any(|fault| fault.kind == FaultKind::ExtraAnswer);
    if let Some(recorder) = recorder.filter(|_| has_extra_answer) {
        recorder.discard();
    }
    let mut report = run?;
    report.finish();
    if args.shrink && signals.exit_status().is_none() {
        let searches = shrink_mistakes(&mut report, arena.schedule.matches() + 1, &interrupt);
        until_signal(signals, &interrupt, searches).await?;
    }
    print(&report, args)?;
    exit_status(&report, args.max_points_lost)
}

/// Runs `work`, and cancels `stop` at a signal. Work can be stuck, as on a pipe that nobody reads,
/// so a second signal ends the wait for it.
async fn until_signal<T>(
    signals: &mut Signals,
    stop: &CancellationToken,
    work: impl Future<Output = T>,
) -> Result<T> {
    let signalled_twice = async {
        signals.next().await;
        stop.cancel();
        signals.next().await;
        sleep(LAST_WAIT).await;
    };
    tokio::select! {
        output = work => Ok(output),
        () = signalled_twice => bail!("the run was stopped with no report"),
    }
}

/// Lets the programs exit by themselves, unless a signal comes.
async fn end_programs(lineup: &Lineup, signals: &mut Signals) -> Result<()> {
    let kill = CancellationToken::new();
    let end = async |(contestant, program): (&Contestant, &Program)| {
        let name = page::name(lineup, contestant);
        let mut shutdown = pin!(program.shutdown(&kill));
        let was_killed = match timeout(QUIET_WAIT, &mut shutdown).await {
            Ok(was_killed) => was_killed,
            Err(_) => {
                text::report_note(format!(
                    "waiting up to a minute for {name} to exit; Ctrl-C kills it"
                ));
                shutdown.await
            }
        };
        if let kills @ 1.. = program.kills() {
            let times = render::count(kills, "time");
            text::report_note(format!("{name} was killed {times} after a fault"));
        }
        if was_killed {
            text::report_note(format!(
                "{name} was killed, because it had not exited after the end of its input"
            ));
        }
    };
    until_signal(signals, &kill, join_all(lineup.programs().map(end))).await?;
    Ok(())
}

/// Searches for each bot's smallest mistake, in matches whose numbers start at `first_number`.
async fn shrink_mistakes(report: &mut Report, first_number: u64, interrupt: &CancellationToken) {
    for standing in &mut report.standings {
        let bot = &report.lineup.bots[standing.bot];
        if let (Some(program), Some(start)) = (bot.program(), standing.smallest_mistake())
            && bot.role == Role::Bot
            && !interrupt.is_cancelled()
        {
            standing.shrunk = Some(shrink(program, start, first_number, interrupt).await);
            text::report_note(format!(
                "the search's own processes of {} were killed, so that they save nothing",
                page::name(&report.lineup, bot)
            ));
        }
    }
}

/// Writes the report. A broken pipe is ignored, because a build may depend on the exit status.
fn print(report: &Report, args: &ArenaArgs) -> Result<()> {
    let mut out = anstream::stdout();
    let written = match args.json {
        true => render::json(&mut out, &json::of(report)),
        false => {
            let mut page = page::Page::default();
            report::write(&mut page, report, args);
            out.write_all(page.0.as_bytes())
        }
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the report"),
    }
}

fn exit_status(report: &Report, max_points_lost: Option<f64>) -> Result<ExitCode> {
    let first = &report.standings[0];
    if let Some((culprit, fault)) = &first.voided_by
        && !report.lineup.is_ranking()
    {
        let message = &fault.message;
        bail!("the {culprit} gave an extra answer, so the run has no result: {message}");
    }
    if !report.standings.iter().all(|it| it.is_complete()) {
        return Ok(ExitCode::FAILURE);
    }
    if let Some((lost, limit)) = first.tally.points_lost.per_match().zip(max_points_lost)
        && lost.mean > limit
    {
        let mean = lost.mean;
        text::report_error(format!(
            "the bot loses {mean} points a match, which is above --max-points-lost {limit}"
        ))
        .ok();
        return Ok(WORSE.into());
    }
    Ok(match report.verdict() {
        Verdict::Worse => WORSE.into(),
        _ => ExitCode::SUCCESS,
    })
}
