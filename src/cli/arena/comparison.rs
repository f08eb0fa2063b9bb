//! The part of the text report that compares the bot with its baseline, or with an opponent program.

use super::page::{PLAIN, Page, name, points, subject};
use crate::arena::{Comparison, Contestant, Estimate, Report, Role, Verdict};
use crate::cli::render::{BAD, GOOD, STRONG, count};

/// The estimate of the rows needed is multiplied by this, so that a verdict becomes likely.
const SAFETY_FACTOR: f64 = 1.5;

/// Writes each comparison that the run has, with an empty line after it.
pub(super) fn write(page: &mut Page, report: &Report) {
    let (lineup, standing) = (&*report.lineup, &report.standings[0]);
    if let (Some(comparison), [_, baseline]) = (&standing.over_next, &lineup.bots[..]) {
        let rows = comparison.rows;
        let (better, worse, same) = (count(rows.better, "row"), rows.worse, rows.same);
        let mut details =
            format!("It did better on {better}, worse on {worse} and the same on {same}.");
        if !lineup.opponent.is_perfect() {
            details += &format!(" Both played against {}.", name(lineup, &lineup.opponent));
        }
        write_one(page, report, baseline, comparison, details);
    }
    if let Some((opponent, comparison)) = &standing.opponent {
        let (ours, theirs) = (standing.tally.total(), opponent.total());
        let [score, other_score] = [ours, theirs].map(|it| it.score().unwrap_or_default());
        let details = format!(
            "It won {}, drew {} and lost {}, with a mean score of {score:.2} to {other_score:.2}.",
            count(ours.wins, "match"),
            ours.draws,
            ours.losses
        );
        write_one(page, report, &lineup.opponent, comparison, details);
    }
}

fn write_one(
    page: &mut Page,
    report: &Report,
    other: &Contestant,
    comparison: &Comparison,
    details: String,
) {
    let (lineup, bot) = (&*report.lineup, &report.lineup.bots[0]);
    let (role, other) = (other.role, name(lineup, other));
    let subject = subject(lineup, bot);
    let (style, answer) = match (comparison.verdict, role) {
        (Verdict::Better, Role::Baseline) => (GOOD, format!("{subject} is better than {other}.")),
        (Verdict::Worse, Role::Baseline) => (BAD, format!("{subject} is worse than {other}.")),
        (Verdict::Better, _) => (GOOD, format!("{subject} beats {other}.")),
        (Verdict::Worse, _) => (BAD, format!("{subject} loses to {other}.")),
        (Verdict::Undecided, _) if comparison.is_withheld => (
            STRONG,
            "There is no verdict, because the program that is ahead has failed matches.".into(),
        ),
        (Verdict::Undecided, _) => (
            STRONG,
            format!(
                "It is undecided whether {} or {other} is better.",
                name(lineup, bot)
            ),
        ),
    };
    page.say(style, &answer);
    let text = match (comparison.difference().map(difference), comparison.verdict) {
        (None, _) => "No row was finished that could compare them.".into(),
        (Some(difference), Verdict::Undecided) => {
            let advice = what_would_decide(comparison);
            format!("{subject} {difference}. {details} {advice}")
        }
        (Some(difference), _) => format!("It {difference}. {details}"),
    };
    page.say(PLAIN, &text);
    page.line("")
}

/// Such as "scores 11.20 more points a match (95% interval 2.10 to 20.30)".
fn difference(Estimate { mean, low, high }: Estimate) -> String {
    let word = |value: f64| if value < 0.0 { "fewer" } else { "more" };
    let text = format!(
        "scores {} {} points a match",
        points(mean.abs()),
        word(mean)
    );
    let Some((low, high)) = low.zip(high) else {
        return text;
    };
    let [least, most] = [low, high].map(|value| points(value.abs()));
    match (word(low), word(high)) {
        ("fewer", "more") => format!("{text} (95% interval {least} fewer to {most} more)"),
        ("fewer", _) => format!("{text} (95% interval {most} to {least})"),
        _ => format!("{text} (95% interval {least} to {most})"),
    }
}

fn what_would_decide(comparison: &Comparison) -> String {
    let differing = comparison.rows.better + comparison.rows.worse;
    if differing == 0 {
        return "The two scored alike on every row.".into();
    }
    if comparison.is_withheld {
        return "The matches that failed may be just the ones that would have been lost.".into();
    }
    let Some(rows) = comparison.rows_needed() else {
        return "That could be chance, and more rows may decide it.".into();
    };
    let rows = SAFETY_FACTOR * rows.max((differing + comparison.rows.same) as f64);
    match rounded_up(2.0 * rows).next_multiple_of(2) {
        matches if matches > u32::MAX.into() => {
            "That difference is too small for any run to show.".into()
        }
        matches => format!("If that difference is real, about -n {matches} would show it."),
    }
}

/// The next number up that has two significant digits.
fn rounded_up(number: f64) -> u64 {
    let unit = 10_f64.powf(number.log10().floor() - 1.0).max(1.0);
    ((number / unit).ceil() * unit).min(1e18) as u64
}
