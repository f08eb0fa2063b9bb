//! The part of the text report that shows the bot's worst mistake and its smallest.

use super::page::{MAX_LINE_CHARACTERS, PLAIN, Page, match_name};
use super::plan::Output;
use crate::arena::{Contestant, InMatch, Mistake, NotShrunk, Standing, WorstDecision};
use crate::cli::args::DealRange;
use crate::cli::render::{FAINT, STRONG, count, row};
use crate::cli::text::printable;
use crate::game::{ByPlayer, Player, Side, letters};

/// A mistake on more numbers than this is shown without its whole row and its best line.
const MAX_SPELLED_OUT: usize = 20;

pub(super) fn write_worst(page: &mut Page, decision: &InMatch<WorstDecision>, output: &Output) {
    let mistake = &decision.what.mistake;
    let lost = count(mistake.points_lost, "point");
    let place = format!("ply {} of {}", mistake.position.ply(), match_name(decision));
    let command = review_command(decision, &output.range);
    if command.len() <= MAX_LINE_CHARACTERS {
        page.say(
            PLAIN,
            format!("Its worst decision lost {lost}, at {place}:"),
        );
        return page.line(command);
    }
    let file = output.file.as_ref().filter(|&path| path != "-");
    let file = file.map_or(String::new(), |path| {
        format!(", in {}", printable(path.display()))
    });
    page.say(
        PLAIN,
        format!(
            "Its worst decision lost {lost}, at {place}{file}. To see that game, pass the file that --record writes to coinrow review --mistakes --file."
        ),
    )
}

fn review_command(decision: &InMatch<WorstDecision>, range: &DealRange) -> String {
    let fixture = &decision.fixture;
    let numbers = fixture.row.numbers();
    let mut command = match fixture.name {
        Some(_) => row::whole(numbers),
        None => format!("--seed {} --length {}", fixture.seed, numbers.len()),
    };
    for (flag, value) in [("--min", range.min), ("--max", range.max)] {
        if let Some(value) = value {
            command += &format!(" {flag} {value}");
        }
    }
    let moves = letters::write(&decision.what.moves);
    format!("  coinrow review {command} --moves {moves} --mistakes")
}

/// Writes the bot's smallest mistake, if it made any.
pub(super) fn write_smallest(page: &mut Page, bot: &Contestant, standing: &Standing) {
    let Some(mistake) = standing.smallest_mistake() else {
        return;
    };
    page.say(
        STRONG,
        format!("Its smallest mistake is on {}.", its_row(mistake)),
    );
    page.indented("  ", PLAIN, explain(mistake));
    match why_not_shrunk(standing) {
        Some(reason) => page.say(PLAIN, from_real_match(&reason)),
        None if standing.shrunk.is_none() && bot.program().is_some() => page.say(
            FAINT,
            "--shrink searches for a smaller one, on made-up rows.",
        ),
        None => {}
    }
}

/// Writes the same in a line or two, for a bot of a ranking that is called `name`.
pub(super) fn write_smallest_briefly(page: &mut Page, name: &str, standing: &Standing) {
    let Some(mistake) = standing.smallest_mistake() else {
        return;
    };
    page.line(format!("{name}, on {}:", its_row(mistake)));
    page.indented("  ", PLAIN, better_move(mistake));
    if let Some(reason) = why_not_shrunk(standing) {
        page.indented("  ", FAINT, from_real_match(&reason));
    }
}

fn from_real_match(reason: &str) -> String {
    printable(format!("That is from a real match, since {reason}."))
}

fn its_row(mistake: &Mistake) -> String {
    let numbers = mistake.position.remaining();
    match numbers.len() {
        ..=MAX_SPELLED_OUT => format!("the row {}", row::whole(numbers)),
        length => format!("a row of {length} numbers"),
    }
}

/// Why the search for a smaller mistake found nothing, if it was made and did not.
pub(super) fn why_not_shrunk(standing: &Standing) -> Option<String> {
    Some(match standing.shrunk.as_ref()?.as_ref().err()? {
        NotShrunk::NotRepeated => "a new process did not repeat the search's mistake as the first move of a match, so the bot's mistakes depend on earlier questions or moves, or on chance".into(),
        NotShrunk::Fault(fault) => format!("the search met a fault on a row that it made up: {}", fault.message),
        NotShrunk::NothingSmaller => "the search found no smaller one".into(),
        NotShrunk::Interrupted => "the search was interrupted".into(),
    })
}

fn better_move(mistake: &Mistake) -> String {
    let position = &mistake.position;
    let [played, better] = [mistake.side, mistake.side.other()]
        .map(|side: Side| format!("{side} ({})", position.ends().unwrap_or_default()[side]));
    let lost = count(mistake.points_lost, "point");
    format!("It played {played}, which loses {lost}. Better is {better}.")
}

fn explain(mistake: &Mistake) -> String {
    let (position, text) = (&mistake.position, better_move(mistake));
    if position.remaining().len() > MAX_SPELLED_OUT {
        return text;
    }
    let mut names = ByPlayer {
        first: "the opponent",
        second: "the opponent",
    };
    names[position.to_move().unwrap_or(Player::First)] = "it";
    let takers = row::takers(position, &mistake.best_line(), names);
    format!("{text} With best play, {takers}")
}
