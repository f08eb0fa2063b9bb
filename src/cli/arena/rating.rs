//! The part of the text report that rates the bot.

use super::page::{PLAIN, Page, points, range, subject};
use crate::arena::{Report, Tally};
use crate::cli::render::{FAINT, STRONG, count};
use crate::game::Player;

/// The bot must have finished a match.
pub(super) fn write(page: &mut Page, report: &Report) {
    let (lineup, tally) = (report.lineup, &report.standings[0].tally);
    let is_alone = report.tallies().count() == 1;
    let opponent = &lineup.opponent;
    let bot = subject(lineup, &lineup.bots[0]);
    if is_alone && !opponent.is_perfect() {
        let total = tally.total();
        let score = total.score().unwrap_or_default();
        page.say(
            STRONG,
            format!(
                "{bot} scores {score:.2} points a match against {}.",
                opponent.name
            ),
        );
        let mut details = vec![rating("It", tally), mistakes(tally)];
        if tally.mistakes > 0 {
            details.push("Against this opponent a mistake can pay, so judge by the score.".into());
        }
        page.say(PLAIN, details.join(" ").trim_end());
    } else if is_alone
        && let Some(lost) = tally.points_lost.per_match().filter(|_| tally.mistakes > 0)
    {
        let mean = points(lost.mean);
        page.say(
            STRONG,
            format!("{bot} loses {mean} points a match to mistakes."),
        );
        let range = match range(lost) {
            Some(range) => format!("The 95% interval is {range}."),
            None => "Too few rows had a mistake to give an interval.".into(),
        };
        page.say(PLAIN, format!("{range} {}", mistakes(tally)));
    } else {
        let style = if is_alone { STRONG } else { PLAIN };
        for (contestant, tally) in report.tallies().filter(|(_, tally)| tally.finished > 0) {
            page.say(style, rating(&subject(lineup, contestant), tally));
        }
    }
    write_seats(page, tally);
    if is_alone && tally.total().best_score().is_some() {
        page.say(
            FAINT,
            "The best score is the most that any bot could expect against this opponent.",
        );
    }
    if is_alone && opponent.is_perfect() && !tally.has_odd_row {
        page.say(
            FAINT,
            "Wins say little here, because on an even row first never has to lose.",
        );
    }
}

fn rating(subject: &str, tally: &Tally) -> String {
    if tally.decisions == 0 {
        return format!("{subject} had no decision to make.");
    }
    let Some(lost) = tally.points_lost.per_match().filter(|_| tally.mistakes > 0) else {
        let decisions = count(tally.decisions, "decision");
        return format!("{subject} played perfectly, with no mistake in {decisions}.");
    };
    let interval = match range(lost) {
        Some(range) => format!("95% interval {range}"),
        None => "too few mistakes for an interval".into(),
    };
    format!(
        "{subject} loses {} points a match ({interval}).",
        points(lost.mean)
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

fn write_seats(page: &mut Page, tally: &Tally) {
    let has_best = tally.total().best_score().is_some();
    let best_heading = if has_best { "   best score" } else { "" };
    page.line("");
    page.line(format!(
        "{FAINT}seat        wins    draws   losses   mean score{best_heading}{FAINT:#}"
    ));
    for seat in [Player::First, Player::Second] {
        let results = tally.results[seat];
        let [score, best_score] = [results.score(), results.best_score()]
            .map(|score| score.map_or("-".into(), |score| format!("{score:.2}")));
        let (wins, draws, losses) = (results.wins, results.draws, results.losses);
        let mut line = format!("{seat:7} {wins:8} {draws:8} {losses:8} {score:>12}");
        if has_best {
            line += &format!(" {best_score:>12}");
        }
        page.line(line);
    }
}
