//! Several bots, each in a run of its own on the same rows, and the table that ranks them.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::words::{points, range, say};
use super::{ArenaArgs, failures, json};
use crate::arena::{
    ConfidenceSequence, Ending, Fault, FaultKind, Lineup, Recorder, Role, RunOutcome, Schedule,
    Scoreboard, Verdict, gaps,
};
use crate::cli::progress::Progress;
use crate::cli::render::{self, BAD, FAINT, STRONG, count, wrap};
use crate::cli::signals::Signals;
use crate::cli::text::printable;

/// A bot and its run, or why it could not be started.
struct Entry<'a> {
    command: &'a str,
    run: Result<(RunOutcome, Arc<Lineup>), Fault>,
}

impl Entry<'_> {
    /// Its figures, if it finished every match. Other bots are not ranked.
    fn scoreboard(&self) -> Option<&Scoreboard> {
        let Ok((RunOutcome::Report(report), _)) = &self.run else {
            return None;
        };
        let is_whole = report.ending == Ending::Complete && report.scoreboard.failed() == 0;
        is_whole.then_some(&report.scoreboard)
    }

    fn score(&self) -> f64 {
        let score = self.scoreboard().map(Scoreboard::ranked_score);
        score.unwrap_or(f64::NEG_INFINITY)
    }

    /// Why it is not ranked.
    fn problem(&self) -> String {
        let report = match &self.run {
            Err(fault) => return format!("failed: {}", fault.message),
            Ok((RunOutcome::OutOfStep(role, fault), _)) => {
                return format!(
                    "failed, because the {role} was out of step: {}",
                    fault.message
                );
            }
            Ok((RunOutcome::Report(report), _)) => report,
        };
        let failed = count(report.scoreboard.failed(), "match");
        let first_failure = report.scoreboard.tallies().find_map(|(role, tally)| {
            Some((role, &tally.failures.values().next()?.first.what.fault))
        });
        match first_failure {
            Some((Role::Bot, fault)) => format!("failed {failed}: {}", fault.message),
            Some((role, fault)) => {
                format!("had {failed} fail through the {role}: {}", fault.message)
            }
            None => "was interrupted".into(),
        }
    }
}

pub(super) async fn run(
    args: &ArenaArgs,
    schedule: &Arc<Schedule>,
    recorder: Option<Arc<Mutex<Recorder>>>,
    signals: &mut Signals,
) -> Result<ExitCode> {
    let progress = Progress::of_matches(schedule.matches() * args.bot.len() as u64);
    let mut entries = Vec::new();
    let mut signal_status = None;
    for command in &args.bot {
        let run = match args.rated(Some(command)).await {
            Ok(bot) => {
                let arena = tokio::select! {
                    arena = args.arena(bot, schedule, recorder.clone()) => arena?,
                    status = signals.next() => return Ok(status.into()),
                };
                let lineup = Arc::clone(&arena.lineup);
                let outcome;
                (outcome, signal_status) = super::play(arena, signals).await?;
                let Some(outcome) = outcome else { break };
                Ok((outcome, lineup))
            }
            Err(error) => Err(Fault::new(FaultKind::Crash, format!("{error:#}"))),
        };
        entries.push(Entry { command, run });
        if signal_status.is_some() {
            break;
        }
    }
    progress.stop();

    entries.sort_by(|one, other| other.score().total_cmp(&one.score()));
    let ranked: Vec<&Scoreboard> = entries.iter().map_while(Entry::scoreboard).collect();
    let gaps = match entries.first().map(|best| &best.run) {
        Some(Ok((_, lineup))) => gaps(&ranked, schedule, &lineup.opponent),
        _ => Vec::new(),
    };
    super::print(|out| {
        if args.json {
            let reports = entries.iter().map(|entry| match &entry.run {
                Ok((outcome, lineup)) => json::of(outcome, lineup),
                Err(fault) => json::unrated(entry.command, fault),
            });
            return render::json(out, &json::ranking(reports.collect(), &gaps));
        }
        write_table(out, &ranked, &gaps)?;
        for scoreboard in &ranked {
            let is_interleaved = args.concurrency() > args.jobs.into();
            let subject = printable(&scoreboard.bot.name);
            failures::write_repeats(out, &subject, &scoreboard.bot, is_interleaved)?;
        }
        for entry in &entries[ranked.len()..] {
            let problem = printable(format!("{} {}", entry.command, entry.problem()));
            writeln!(out, "\n{BAD}{}{BAD:#}", wrap(&problem, ""))?;
        }
        Ok(())
    })?;
    let has_failure = ranked.len() < args.bot.len();
    Ok(signal_status.unwrap_or(has_failure.into()).into())
}

fn write_table(
    out: &mut impl Write,
    ranked: &[&Scoreboard],
    gaps: &[ConfidenceSequence],
) -> io::Result<()> {
    let is_clear = |gap: &ConfidenceSequence| gap.verdict() == Verdict::Better;
    let name = |place: usize| printable(&ranked[place].bot.name);
    let answer = match gaps.first() {
        _ if ranked.is_empty() => return say(out, STRONG, "No bot finished all its matches."),
        None => format!("Only {} finished all its matches.", name(0)),
        Some(gap) if is_clear(gap) => {
            format!("{} is first, clearly ahead of {}.", name(0), name(1))
        }
        Some(_) => format!(
            "It is undecided whether {} or {} is first.",
            name(0),
            name(1)
        ),
    };
    say(out, STRONG, &answer)?;

    let mut lines =
        vec![["score", "points lost", "95% interval", "ahead of next"].map(String::from)];
    for (place, scoreboard) in ranked.iter().enumerate() {
        let lost = scoreboard.bot.losses.per_match();
        lines.push([
            format!("{:.2}", scoreboard.ranked_score()),
            points(lost.mean),
            range(lost).unwrap_or("-".into()),
            match gaps.get(place) {
                Some(gap) if is_clear(gap) => format!("by {}", points(gap.per_match().mean)),
                Some(_) => "undecided".into(),
                None => String::new(),
            },
        ]);
    }
    let widths = [0, 1, 2, 3].map(|column| lines.iter().map(|line| line[column].len()).max());
    let cells = |line: &[String; 4]| -> String {
        let padded =
            |(cell, width): (&String, Option<usize>)| format!("{cell:>0$}  ", width.unwrap_or(0));
        line.iter().zip(widths).map(padded).collect()
    };
    writeln!(out, "\n{FAINT}rank  {}bot{FAINT:#}", cells(&lines[0]))?;
    for (place, line) in lines[1..].iter().enumerate() {
        writeln!(out, "{:4}  {}{}", place + 1, cells(line), name(place))?;
    }
    let matches = count(ranked[0].bot.finished, "match");
    say(
        out,
        FAINT,
        &format!("Each bot played the same {matches}. The figures are means for one match."),
    )?;
    if !gaps.iter().all(is_clear) {
        say(
            out,
            FAINT,
            "Where it is undecided, the order may be luck, and more rows may settle it.",
        )?;
    }
    Ok(())
}
