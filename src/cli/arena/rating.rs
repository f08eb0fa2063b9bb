//! The part of the text report that rates the bot.

use super::page::{PLAIN, Page, points, range, subject};
use crate::arena::{Report, Tally};
use crate::cli::render::{FAINT, STRONG, count};
use crate::game::Player;

/// `tally` is the one that is shown by seat. It must have a finished match.
pub(super) fn write(page: &mut Page, report: &Report, tally: &Tally) {
    let lineup = &*report.lineup;
    let is_alone = report.tallies().count() == 1;
    let opponent = &lineup.opponent;
    let is_judged_by_score = is_alone && !opponent.is_perfect();
    for (contestant, tally) in report.tallies().filter(|(_, tally)| tally.finished > 0) {
        let subject = subject(lineup, contestant);
        let (rating, details) = rating(tally);
        if is_judged_by_score {
            let (score, name) = (tally.total().score().unwrap_or_default(), &opponent.name);
            page.say(
                STRONG,
                format!("{subject} scores {score:.2} points a match against {name}."),
            );
            let advice = "Against this opponent a mistake can pay, so judge by the score.";
            let details = details.map_or(String::new(), |details| format!(" {details} {advice}"));
            page.say(PLAIN, format!("It {rating}.{details}"));
        } else {
            page.say(
                if is_alone { STRONG } else { PLAIN },
                format!("{subject} {rating}."),
            );
            if let Some(details) = details.filter(|_| is_alone) {
                page.say(PLAIN, details);
            }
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

/// Such as "loses 30.00 points a match to mistakes", and more about them if there were any.
fn rating(tally: &Tally) -> (String, Option<String>) {
    let decisions = count(tally.decisions, "decision");
    let lost = match tally.points_lost.per_match() {
        Some(lost) if tally.mistakes > 0 => lost,
        _ if tally.decisions == 0 => return ("had no decision to make".into(), None),
        _ => {
            return (
                format!("played perfectly, with no mistake in {decisions}"),
                None,
            );
        }
    };
    let interval = match range(lost) {
        Some(range) => format!("The 95% interval is {range}."),
        None => "Too few rows had a mistake to give an interval.".into(),
    };
    let mistakes = count(tally.mistakes, "mistake");
    let share = 100.0 * tally.mistakes as f64 / tally.decisions as f64;
    let details = format!("{interval} It made {mistakes} in {decisions} ({share:.1}%).");
    let mean = points(lost.mean);
    (
        format!("loses {mean} points a match to mistakes"),
        Some(details),
    )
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
