//! Several bots, each in a run of its own on the same rows, and the table that ranks them.

use std::io::{self, Write};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;

use super::words::{points, range, say};
use super::{ArenaArgs, json};
use crate::arena::{
    ConfidenceSequence, Contestant, Ending, Fault, FaultKind, Lineup, Recorder, Role, RunOutcome,
    Schedule, Scoreboard, Verdict, gaps,
};
use crate::cli::progress::Progress;
use crate::cli::render::{self, BAD, FAINT, STRONG, count};
use crate::cli::signals::Signals;
use crate::cli::text::printable;

struct Entry<'a> {
    command: &'a str,
    run: Run,
}

enum Run {
    Played(RunOutcome, Arc<Lineup>),
    CouldNotStart(Fault),
    /// A signal stopped the ranking before this bot had a result.
    Skipped,
}

impl Entry<'_> {
    /// Its figures, if it finished every match. Other bots are not ranked.
    fn scoreboard(&self) -> Option<&Scoreboard> {
        let Run::Played(RunOutcome::Report(report), _) = &self.run else {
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
            Run::Skipped => return "was interrupted".into(),
            Run::CouldNotStart(fault) => return format!("failed: {}", fault.message),
            Run::Played(RunOutcome::ExtraAnswer(Role::Bot, fault), _) => {
                return format!("failed with an extra answer: {}", fault.message);
            }
            Run::Played(RunOutcome::ExtraAnswer(role, fault), _) => {
                return format!(
                    "has no result, because the {role} gave an extra answer: {}",
                    fault.message
                );
            }
            Run::Played(RunOutcome::Report(report), _) => report,
        };
        let failed = count(report.scoreboard.failed(), "match");
        let first_failure = report.scoreboard.tallies().find_map(|(role, tally)| {
            Some((role, &tally.failures.values().next()?.first.what.fault))
        });
        match first_failure {
            Some((Role::Bot, fault)) => format!("failed {failed}: {}", fault.message),
            Some((role, fault)) => {
                format!(
                    "has no result, because the {role} failed {failed}: {}",
                    fault.message
                )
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
        let mut run = Run::Skipped;
        if signal_status.is_none() {
            (run, signal_status) = play(args, command, schedule, recorder.clone(), signals).await?;
        }
        entries.push(Entry { command, run });
    }
    progress.stop();

    entries.sort_by(|one, other| other.score().total_cmp(&one.score()));
    let ranked: Vec<&Scoreboard> = entries.iter().map_while(Entry::scoreboard).collect();
    let opponent = match entries.first().map(|best| &best.run) {
        Some(Run::Played(_, lineup)) if !ranked.is_empty() => Some(&lineup.opponent),
        _ => None,
    };
    let gaps = opponent.map_or_else(Vec::new, |opponent| gaps(&ranked, schedule, opponent));
    super::print(|out| {
        if args.json {
            let reports = entries.iter().map(|entry| match &entry.run {
                Run::Played(outcome, lineup) => json::of(outcome, lineup),
                Run::CouldNotStart(fault) => json::unrated(entry.command, fault),
                Run::Skipped => json::skipped(entry.command),
            });
            return render::json(out, &json::ranking(reports.collect(), &gaps));
        }
        if signal_status.is_some() {
            say(
                out,
                BAD,
                "The run was interrupted, and this is the ranking so far.",
            )?;
        }
        match opponent {
            Some(opponent) => write_table(out, &ranked, &gaps, opponent)?,
            None => say(out, STRONG, "No bot can be ranked.")?,
        }
        for entry in &entries[ranked.len()..] {
            let problem = printable(format!("{} {}", entry.command, entry.problem()));
            writeln!(out)?;
            say(out, BAD, &problem)?;
        }
        Ok(())
    })?;
    let has_failure = ranked.len() < args.bot.len();
    Ok(signal_status.unwrap_or(has_failure.into()).into())
}

/// Plays one bot's run, and returns it with the exit status for any signal that came.
async fn play(
    args: &ArenaArgs,
    command: &str,
    schedule: &Arc<Schedule>,
    recorder: Option<Arc<Mutex<Recorder>>>,
    signals: &mut Signals,
) -> Result<(Run, Option<u8>)> {
    let bot = match args.rated(Some(command)).await {
        Ok(bot) => bot,
        Err(error) => {
            let fault = Fault::new(FaultKind::Crash, format!("{error:#}"));
            return Ok((Run::CouldNotStart(fault), None));
        }
    };
    let arena = tokio::select! {
        arena = args.arena(bot, schedule, recorder) => arena?,
        status = signals.next() => return Ok((Run::Skipped, Some(status))),
    };
    let lineup = Arc::clone(&arena.lineup);
    let (outcome, signal_status) = super::play(arena, signals).await?;
    Ok((
        outcome.map_or(Run::Skipped, |it| Run::Played(it, lineup)),
        signal_status,
    ))
}

/// Writes the ranking as a table. `ranked` must not be empty.
fn write_table(
    out: &mut impl Write,
    ranked: &[&Scoreboard],
    gaps: &[ConfidenceSequence],
    opponent: &Contestant,
) -> io::Result<()> {
    let is_clear = |gap: &ConfidenceSequence| gap.verdict() == Verdict::Better;
    let is_level = |gap: &ConfidenceSequence| gap.rows.better + gap.rows.worse == 0;
    let name = |place: usize| printable(&ranked[place].bot.name);
    let answer = match gaps.first() {
        None => format!("Only {} can be ranked.", name(0)),
        Some(gap) if is_level(gap) => format!("{} and {} share first place.", name(0), name(1)),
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
        let lost = scoreboard.bot.points_lost.per_match();
        lines.push([
            format!("{:.2}", scoreboard.ranked_score()),
            points(lost.mean),
            range(lost).unwrap_or("-".into()),
            match gaps.get(place) {
                Some(gap) if is_clear(gap) => format!("by {}", points(gap.per_match().mean)),
                Some(gap) if is_level(gap) => "no, alike".into(),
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
    let mut notes = vec![format!(
        "Each bot played the same {} against {}, and the figures are for one match.",
        count(ranked[0].bot.finished, "match"),
        printable(&opponent.name)
    )];
    if !opponent.is_perfect() {
        notes.push("Against this opponent a mistake can pay, so the order goes by score.".into());
    }
    if !gaps.iter().all(|gap| is_clear(gap) || is_level(gap)) {
        notes.push(
            "Where it is undecided, the order may be luck, and more rows may settle it.".into(),
        );
    }
    say(out, FAINT, &notes.join(" "))
}
