//! `coinrow arena`.

mod comparison;
mod failures;
mod file;
mod finish;
mod flags;
mod json;
mod mistakes;
mod page;
mod plan;
mod programs;
mod ranking;
mod rating;
mod report;
mod status;

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Result, bail};
use tokio_util::sync::CancellationToken;

use super::progress::{self, Progress};
use super::signals::Signals;
use super::text;
use crate::arena::{Arena, Contestant, Lineup, Recorder, Retirement, Role, RunKind, pace};
use finish::{Finish, Played};
pub(super) use flags::ArenaArgs;
pub(super) use plan::Plan;

pub(super) async fn run(plan: Plan) -> Result<ExitCode> {
    let create = |path| Recorder::create(path, plan.entrants.bots.len());
    let recorder = plan.output.record.as_deref().map(create).transpose()?;
    let mut signals = Signals::watch()?;
    let status = start_and_play(plan, recorder, &mut signals).await;
    let Some(signal_status) = signals.exit_status() else {
        return status;
    };
    status.or_else(|error| text::report_error(error).map(|()| ExitCode::FAILURE))?;
    Ok(signal_status.into())
}

async fn start_and_play(
    plan: Plan,
    recorder: Option<Recorder>,
    signals: &mut Signals,
) -> Result<ExitCode> {
    let lineup = tokio::select! {
        lineup = programs::start(plan.entrants) => Arc::new(lineup?),
        () = signals.next() => bail!("the run was stopped before its first match"),
    };
    let arena = Arc::new(Arena {
        lineup: Arc::clone(&lineup),
        schedule: plan.schedule,
        concurrency: plan.concurrency,
        on_round: progress::count_match,
        on_retirement: note_retirement,
    });
    let played = match report_start_failures(&lineup) {
        true => Some(play(&arena, recorder, signals).await?),
        false => None,
    };

    let mut finish = Finish::close(&lineup, signals).await?;
    let Some(played) = played else {
        finish.wait_for_programs().await?;
        return Ok(ExitCode::FAILURE);
    };
    let first_unused_match = arena.schedule.matches() + 1;
    finish
        .report(played, &plan.output, first_unused_match)
        .await
}

/// Names each program that could not start, and returns whether the run can go on.
fn report_start_failures(lineup: &Lineup) -> bool {
    for (Contestant { role, .. }, program) in lineup.programs() {
        if let Some(fault) = program.disqualification() {
            text::report_error(format!("the {role}: {}", fault.message)).ok();
            if (*role, lineup.kind) != (Role::Bot, RunKind::Ranking) {
                return false;
            }
        }
    }
    true
}

/// Plays the matches until their end or a signal.
async fn play(
    arena: &Arc<Arena>,
    mut recorder: Option<Recorder>,
    signals: &mut Signals,
) -> Result<Played> {
    let most = arena.max_concurrency();
    if arena.concurrency > most {
        text::report_note(format!(
            "playing {most} matches at once, which is as many as memory allows"
        ));
    }
    let _progress = Progress::of_matches(arena.schedule.matches());
    let interrupt = CancellationToken::new();
    // As a task, it runs beside the matches, and need not wake another thread for each of them.
    let playing = tokio::spawn({
        let (arena, interrupt) = (Arc::clone(arena), interrupt.clone());
        async move {
            let (report, result) = arena.play(&mut recorder, &interrupt).await;
            Played {
                report,
                error: result.err(),
                recorder,
            }
        }
    });
    let note_slow = |slow: &Contestant, share: f64| {
        text::report_note(format!(
            "{} is slowing the run, which waits for its moves {:.0}% of the time",
            page::name(&arena.lineup, slow),
            100.0 * share
        ));
    };
    tokio::select! {
        played = signals.run(&interrupt, playing) => Ok(played??),
        never = pace::watch(&arena.lineup, note_slow) => match never {},
    }
}

fn note_retirement(Contestant { name, .. }: &Contestant, reason: Retirement) {
    let reason = match reason {
        Retirement::ExtraAnswer => "it gave an extra answer",
        Retirement::Timeouts => "it keeps timing out",
        Retirement::Failing => "its matches are failing",
        Retirement::OpponentFailing => "the opponent keeps failing against it",
    };
    text::report_note(format!("{name} is out, because {reason}"));
}
