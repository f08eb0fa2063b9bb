//! The start of the text report: who is better or who won, and the bot's rating.

use std::io::{self, Write};

use anstyle::Style;

use super::report::Context;
use super::words::{interval, points, range, say};
use crate::arena::{ConfidenceSequence, Estimate, Role, RowCounts, Scoreboard, Tally, Verdict};
use crate::cli::render::{BAD, FAINT, GOOD, STRONG, count};
use crate::game::Player;

const PLAIN: Style = Style::new();

/// The estimate of the rows needed is multiplied by this, so that a verdict becomes likely.
const SAFETY_FACTOR: f64 = 1.5;

/// Writes any comparisons, and then the bot's rating. The bot must have finished a match.
pub(super) fn write(
    out: &mut impl Write,
    scoreboard: &Scoreboard,
    context: &Context,
) -> io::Result<()> {
    if let Some(baseline) = &scoreboard.baseline {
        let contest = Contest {
            role: Role::Baseline,
            other: &baseline.tally,
            difference: &baseline.score,
        };
        contest.write(out, scoreboard, context)?;
    }
    if let Some(opponent) = &scoreboard.opponent {
        let contest = Contest {
            role: Role::Opponent,
            other: &opponent.tally,
            difference: &opponent.lead,
        };
        contest.write(out, scoreboard, context)?;
    }
    write_rating(out, scoreboard, context)
}

/// A comparison of the bot with its baseline, or with an opponent program.
struct Contest<'a> {
    role: Role,
    other: &'a Tally,
    difference: &'a ConfidenceSequence,
}

impl Contest<'_> {
    fn write(
        &self,
        out: &mut impl Write,
        scoreboard: &Scoreboard,
        context: &Context,
    ) -> io::Result<()> {
        let [bot, other] = [Role::Bot, self.role].map(|role| context.name(role));
        let subject = context.subject(Role::Bot);
        let verdict = scoreboard.verdict_on(self.difference, self.other);
        let (style, answer) = match (verdict, self.role) {
            (Verdict::Better, Role::Baseline) => {
                (GOOD, format!("{subject} is better than {other}."))
            }
            (Verdict::Worse, Role::Baseline) => (BAD, format!("{subject} is worse than {other}.")),
            (Verdict::Better, _) => (GOOD, format!("{subject} beats {other}.")),
            (Verdict::Worse, _) => (BAD, format!("{subject} loses to {other}.")),
            (Verdict::Undecided, _) if self.difference.verdict() != verdict => (
                STRONG,
                "There is no verdict, because the program that is ahead has failed matches.".into(),
            ),
            (Verdict::Undecided, _) => (
                STRONG,
                format!("It is undecided whether {bot} or {other} is better."),
            ),
        };
        say(out, style, &answer)?;

        let RowCounts {
            better,
            worse,
            same,
        } = self.difference.rows;
        if better + worse + same == 0 {
            return writeln!(out, "No row was finished that could compare them.\n");
        }
        let is_decided = verdict != Verdict::Undecided;
        let mut sentences = vec![self.gap(if is_decided { "It" } else { &subject })];
        if self.role == Role::Baseline {
            let better = count(better, "row");
            sentences.push(format!(
                "It did better on {better}, worse on {worse} and the same on {same}."
            ));
            if !context.lineup.opponent.is_perfect() {
                sentences.push(format!(
                    "Both played against {}.",
                    context.name(Role::Opponent)
                ));
            }
        } else {
            let [ours, theirs] = [&scoreboard.bot, self.other].map(Tally::total);
            let [score, other_score] = [ours, theirs].map(|it| it.score().unwrap_or_default());
            sentences.push(format!(
                "It won {}, drew {} and lost {}, with a mean score of {score:.2} to {other_score:.2}.",
                count(ours.wins, "match"), ours.draws, ours.losses
            ));
        }
        if !is_decided {
            sentences.push(self.what_would_decide(context));
        }
        say(out, PLAIN, &sentences.join(" "))?;
        writeln!(out)
    }

    /// Such as "It scores 11.20 more points a match (95% interval 2.10 to 20.30)."
    fn gap(&self, subject: &str) -> String {
        let Estimate { mean, low, high } = self.difference.per_match();
        let word = |value: f64| if value < 0.0 { "fewer" } else { "more" };
        let (low, high) = (low.unwrap_or(mean), high.unwrap_or(mean));
        let [size, least, most] = [mean, low, high].map(|value| points(value.abs()));
        let range = match (word(low), word(high)) {
            ("fewer", "more") => format!("{least} fewer to {most} more"),
            ("fewer", _) => format!("{most} to {least}"),
            _ => format!("{least} to {most}"),
        };
        format!(
            "{subject} scores {size} {} points a match (95% interval {range}).",
            word(mean)
        )
    }

    fn what_would_decide(&self, context: &Context) -> String {
        let RowCounts {
            better,
            worse,
            same,
        } = self.difference.rows;
        if better + worse == 0 {
            return "The two scored alike on every row.".into();
        }
        if self.difference.verdict() != Verdict::Undecided {
            return "The matches that failed may be just the ones that would have been lost."
                .into();
        }
        let Some(rows) = self.difference.rows_needed() else {
            return "That is too close to say how many more rows would decide it.".into();
        };
        let rows = SAFETY_FACTOR * rows.max((better + worse + same) as f64);
        if context.has_file {
            let rows = rounded_up(rows);
            return format!("If that gap is real, about {rows} different rows would show it.");
        }
        match rounded_up(2.0 * rows).next_multiple_of(2) {
            matches if matches > u32::MAX.into() => {
                "That gap is too small for any run to show.".into()
            }
            matches => format!("If that gap is real, about -n {matches} would show it."),
        }
    }
}

/// The next number up that has two significant digits.
fn rounded_up(number: f64) -> u64 {
    let unit = 10_f64.powf(number.log10().floor() - 1.0).max(1.0);
    ((number / unit).ceil() * unit).min(1e18) as u64
}

fn write_rating(
    out: &mut impl Write,
    scoreboard: &Scoreboard,
    context: &Context,
) -> io::Result<()> {
    let tally = &scoreboard.bot;
    let is_alone = scoreboard.tallies().count() == 1;
    let opponent = &context.lineup.opponent;
    let subject = context.subject(Role::Bot);
    if is_alone && !opponent.is_perfect() {
        let total = tally.total();
        let score = total.score().unwrap_or_default();
        say(
            out,
            STRONG,
            &format!(
                "{subject} scores {score:.2} points a match against {}.",
                opponent.name
            ),
        )?;
        let mut details = vec![rating("It", tally), mistakes(tally)];
        if tally.mistakes > 0 {
            details.push("Against this opponent a mistake can pay, so judge by the score.".into());
        }
        say(out, PLAIN, details.join(" ").trim_end())?;
    } else if is_alone {
        if tally.mistakes == 0 {
            say(out, STRONG, &rating(&subject, tally))?;
        } else {
            let lost = tally.points_lost.per_match();
            say(
                out,
                STRONG,
                &format!(
                    "{subject} loses {} points a match to mistakes.",
                    points(lost.mean)
                ),
            )?;
            let range = match range(lost) {
                Some(range) => format!("The 95% interval is {range}."),
                None => "Too few rows had a mistake to give an interval.".into(),
            };
            say(out, PLAIN, &format!("{range} {}", mistakes(tally)))?;
        }
    } else {
        for (role, tally) in scoreboard.tallies().filter(|(_, tally)| tally.finished > 0) {
            say(out, PLAIN, &rating(&context.subject(role), tally))?;
        }
    }
    write_seats(out, tally)?;
    if is_alone && tally.total().best_score().is_some() {
        say(
            out,
            FAINT,
            "The best score is the most that any bot could expect against this opponent.",
        )?;
    }
    if is_alone && opponent.is_perfect() && !tally.has_odd_row {
        say(
            out,
            FAINT,
            "Wins say little here, because on an even row first never has to lose.",
        )?;
    }
    Ok(())
}

fn rating(subject: &str, tally: &Tally) -> String {
    if tally.decisions == 0 {
        return format!("{subject} had no decision to make.");
    }
    if tally.mistakes == 0 {
        let decisions = count(tally.decisions, "decision");
        return format!("{subject} played perfectly, with no mistake in {decisions}.");
    }
    let lost = tally.points_lost.per_match();
    format!(
        "{subject} loses {} points a match ({}).",
        points(lost.mean),
        interval(lost)
    )
}

fn mistakes(tally: &Tally) -> String {
    if tally.mistakes == 0 {
        return String::new();
    }
    let share = 100.0 * tally.mistakes as f64 / tally.decisions as f64;
    let [mistakes, decisions] = [
        count(tally.mistakes, "mistake"),
        count(tally.decisions, "decision"),
    ];
    format!("It made {mistakes} in {decisions} ({share:.1}%).")
}

fn write_seats(out: &mut impl Write, tally: &Tally) -> io::Result<()> {
    let has_best = tally.total().best_score().is_some();
    let best_heading = if has_best { "   best score" } else { "" };
    writeln!(
        out,
        "\n{FAINT}seat        wins    draws   losses   mean score{best_heading}{FAINT:#}"
    )?;
    for seat in [Player::First, Player::Second] {
        let results = tally.results[seat];
        let [score, best_score] = [results.score(), results.best_score()]
            .map(|score| score.map_or("-".into(), |score| format!("{score:.2}")));
        let (wins, draws, losses) = (results.wins, results.draws, results.losses);
        write!(out, "{seat:7} {wins:8} {draws:8} {losses:8} {score:>12}")?;
        if has_best {
            write!(out, " {best_score:>12}")?;
        }
        writeln!(out)?;
    }
    Ok(())
}
