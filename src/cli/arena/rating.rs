//! The end of the arena's text report: the bot's results, its rating and the verdict.

use std::io::{self, Write};

use crate::arena::{Baseline, Estimate, Lineup, MAX_SOLVED_LENGTH, Scoreboard, Tally, Verdict};
use crate::cli::render::{BAD, FAINT, GOOD, STRONG, wrap};
use crate::game::Player;

pub(super) fn write(
    out: &mut impl Write,
    scoreboard: &Scoreboard,
    lineup: &Lineup,
) -> io::Result<()> {
    let tally = &scoreboard.bot;
    write_seats(out, tally)?;
    writeln!(
        out,
        "\n{STRONG}Points lost per match:{STRONG:#} {}",
        estimate(tally.losses.per_match())
    )?;
    let share = 100.0 * tally.mistakes as f64 / tally.decisions.max(1) as f64;
    writeln!(
        out,
        "Mistakes: {} of {} decisions ({share:.1}%)",
        tally.mistakes, tally.decisions
    )?;
    let advice = if lineup.opponent.is_perfect() {
        "Rate by points lost, not by wins: on an even row, first never has to lose."
    } else {
        "Mistakes are measured against perfect play. Against this opponent a mistake can pay, so rate by the score."
    };
    writeln!(out, "{FAINT}{}{FAINT:#}", wrap(advice, ""))?;
    if let Some(opponent) = &scoreboard.opponent {
        writeln!(
            out,
            "\nThe opponent's points lost per match: {}",
            estimate(opponent.losses.per_match())
        )?;
    }
    match &scoreboard.baseline {
        Some(baseline) => write_comparison(out, scoreboard, baseline),
        None => Ok(()),
    }
}

fn write_seats(out: &mut impl Write, tally: &Tally) -> io::Result<()> {
    writeln!(
        out,
        "\n{FAINT}seat        wins    draws   losses   mean score   best score{FAINT:#}"
    )?;
    for seat in [Player::First, Player::Second] {
        let results = tally.results[seat];
        let [score, best_score] = [results.score(), results.best_score()]
            .map(|score| score.map_or("-".into(), |score| format!("{score:.2}")));
        writeln!(
            out,
            "{seat:7} {:8} {:8} {:8} {score:>12} {best_score:>12}",
            results.wins, results.draws, results.losses
        )?;
    }
    let legend = match tally
        .results
        .first
        .best_score()
        .or(tally.results.second.best_score())
    {
        Some(_) => {
            "The best score is the most that any bot could expect against this opponent.".into()
        }
        None => format!(
            "The best score is known for built-in opponents, on up to {MAX_SOLVED_LENGTH} numbers."
        ),
    };
    writeln!(out, "{FAINT}{legend}{FAINT:#}")
}

fn write_comparison(
    out: &mut impl Write,
    scoreboard: &Scoreboard,
    baseline: &Baseline,
) -> io::Result<()> {
    if baseline.tally.finished == 0 {
        return writeln!(
            out,
            "\n{STRONG}Verdict: undecided.{STRONG:#} The baseline finished no match."
        );
    }
    writeln!(
        out,
        "\nThe baseline's points lost per match: {}",
        estimate(baseline.tally.losses.per_match())
    )?;
    writeln!(
        out,
        "The bot's score less the baseline's: {}",
        estimate(baseline.score.per_match())
    )?;
    let advice = match baseline.score.verdict() {
        Verdict::Undecided => "More rows can show a smaller difference.",
        _ => "A program that fails matches cannot be shown to be ahead.",
    };
    match scoreboard.verdict() {
        Some(Verdict::Better) => writeln!(out, "{GOOD}Verdict: better{GOOD:#} than the baseline."),
        Some(Verdict::Worse) => writeln!(out, "{BAD}Verdict: worse{BAD:#} than the baseline."),
        _ => writeln!(out, "{STRONG}Verdict: undecided.{STRONG:#} {advice}"),
    }
}

fn estimate(Estimate { mean, low, high }: Estimate) -> String {
    // A strong bot's figures need more than two decimals.
    let places = if mean != 0.0 && mean.abs() < 0.1 {
        4
    } else {
        2
    };
    match low.zip(high) {
        Some((low, high)) => {
            format!("{mean:.places$} (95% interval {low:.places$} to {high:.places$})")
        }
        None => format!("{mean:.places$} (too few mistakes for an interval)"),
    }
}
