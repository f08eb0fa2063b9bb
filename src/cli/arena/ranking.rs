//! The part of the text report that ranks several bots.

use super::failures::why_void;
use super::mistakes;
use super::page::{Page, name, points, range};
use crate::arena::{FaultKind, Lineup, Report, Standing, Verdict};
use crate::cli::render::{BAD, FAINT, STRONG, count};
use crate::cli::text::printable;

/// Writes the ranking, each bot's smallest mistake, and why any bot is not in it.
pub(super) fn write(page: &mut Page, report: &Report) {
    let count = report.standings.partition_point(|it| it.rank.is_some());
    let (ranked, unranked) = report.standings.split_at(count);
    page.say(STRONG, winner(&report.lineup, ranked));
    let has_figures = |it: &&Standing| it.voided_by.is_none() && it.tally.finished > 0;
    let shown = Vec::from_iter(report.standings.iter().filter(has_figures));
    if !shown.is_empty() {
        write_table(page, &report.lineup, &shown);
        write_notes(page, &report.lineup, &shown);
        write_mistakes(page, &report.lineup, &shown);
    }
    let problems = Vec::from_iter(unranked.iter().filter_map(|it| why_unranked(report, it)));
    if !problems.is_empty() {
        page.line("");
        problems.iter().for_each(|problem| page.say(BAD, problem));
        page.line("");
    }
}

fn is_clearly_ahead(standing: &Standing) -> bool {
    let comparison = standing.over_next.as_ref();
    comparison.is_some_and(|it| it.verdict == Verdict::Better)
}

fn winner(lineup: &Lineup, ranked: &[Standing]) -> String {
    let name = |place: usize| name(lineup, &lineup.bots[ranked[place].bot]);
    match (
        ranked.len(),
        ranked.partition_point(|it| it.rank == Some(1)),
    ) {
        (0, _) => "No bot can be ranked.".into(),
        (1, _) => format!("Only {} can be ranked.", name(0)),
        (_, 1) if is_clearly_ahead(&ranked[0]) => {
            format!("{} is first, clearly ahead of {}.", name(0), name(1))
        }
        (_, 1) => format!(
            "It is undecided whether {} or {} is first.",
            name(0),
            name(1)
        ),
        (_, 2) => format!("{} and {} share first place.", name(0), name(1)),
        (_, sharing) => format!("{sharing} bots share first place."),
    }
}

const HEADINGS: [&str; 6] = [
    "rank",
    "score",
    "points lost",
    "95% interval",
    "ahead of next",
    "a move",
];

/// `shown` has the ranked bots, and then the others that have figures.
fn write_table(page: &mut Page, lineup: &Lineup, shown: &[&Standing]) {
    let headings = HEADINGS.map(String::from);
    let lines =
        Vec::from_iter((0..shown.len()).map(|at| cells(shown[at], shown.get(at + 1).copied())));
    let width = |column: usize| {
        let cells = lines.iter().chain([&headings]).map(|line| &line[column]);
        cells.map(|it| it.chars().count()).max().unwrap_or(0)
    };
    let widths = Vec::from_iter((0..HEADINGS.len()).map(width));
    let padded = |line: &[String]| -> String {
        let pad = |(cell, &width): (&String, &usize)| format!("{cell:>width$}  ");
        line.iter().zip(&widths).map(pad).collect()
    };
    page.line("");
    page.line(format!("{FAINT}{}bot{FAINT:#}", padded(&headings)));
    for (line, standing) in lines.iter().zip(shown) {
        let mut text = padded(line) + &name(lineup, &lineup.bots[standing.bot]);
        if standing.rank.is_none() {
            text += &format!(
                " (on the {} that it finished)",
                count(standing.tally.finished, "match")
            );
        }
        page.line(text);
    }
}

fn cells(standing: &Standing, next: Option<&Standing>) -> [String; HEADINGS.len()] {
    let or_dash = |cell: Option<String>| cell.unwrap_or("-".into());
    let lost = standing.tally.points_lost.per_match();
    let ahead = match standing.over_next.as_ref().and_then(|it| it.difference()) {
        None if standing.rank.is_none() => "not ranked".into(),
        None => String::new(),
        Some(_) if is_tied(standing, next) => "tied".into(),
        Some(difference) if is_clearly_ahead(standing) => format!("by {}", points(difference.mean)),
        Some(_) => "undecided".into(),
    };
    let thinking = standing.tally.thinking.summary();
    [
        or_dash(standing.rank.map(|it| it.to_string())),
        format!("{:.2}", standing.ranked_score()),
        or_dash(lost.map(|lost| points(lost.mean))),
        or_dash(lost.and_then(range)),
        ahead,
        or_dash(thinking.map(|[mean, ..]| format!("{mean:.1?}"))),
    ]
}

fn is_tied(standing: &Standing, next: Option<&Standing>) -> bool {
    next.is_some_and(|it| it.rank == standing.rank)
}

fn write_notes(page: &mut Page, lineup: &Lineup, shown: &[&Standing]) {
    let opponent = name(lineup, &lineup.opponent);
    let mut notes = match shown[0].rank {
        Some(_) => {
            let matches = count(shown[0].tally.finished, "match");
            format!("Each ranked bot played the same {matches} against {opponent}.")
        }
        None => format!("Each bot played against {opponent}."),
    };
    notes += " The score and the points lost are means for a match, and the time is the mean for a move.";
    if !lineup.opponent.is_perfect() {
        notes += " Against this opponent a mistake can pay, so the order goes by score.";
    }
    let is_undecided = |[this, next]: &[&Standing; 2]| {
        this.over_next.is_some() && !is_tied(this, Some(next)) && !is_clearly_ahead(this)
    };
    if shown.array_windows().any(is_undecided) {
        notes += " Where it is undecided, the order may be luck, and more rows may settle it.";
    }
    page.say(FAINT, &notes)
}

fn write_mistakes(page: &mut Page, lineup: &Lineup, shown: &[&Standing]) {
    let erring = Vec::from_iter(shown.iter().filter(|it| it.tally.mistakes > 0));
    if erring.is_empty() {
        return;
    }
    page.line("");
    page.say(STRONG, "The smallest mistake of each bot that made one:");
    for standing in &erring {
        mistakes::write_smallest_briefly(page, &name(lineup, &lineup.bots[standing.bot]), standing);
    }
    if erring.iter().any(|it| it.shrunk.is_none()) {
        page.say(
            FAINT,
            "--shrink searches for smaller ones, on made-up rows.",
        );
    }
}

/// It is `None` for a bot that was only interrupted before it had finished a row.
fn why_unranked(report: &Report, standing: &Standing) -> Option<String> {
    let failed = count(standing.tally.failed, "match");
    let reason = match &standing.voided_by {
        Some((_, fault)) if fault.kind != FaultKind::ExtraAnswer => fault.message.clone(),
        Some((culprit, fault)) => why_void(*culprit, fault),
        None if standing.tally.failed == 0 => return None,
        None if standing.tally.has_faults() => format!("{failed} failed"),
        None => format!("the opponent failed {failed} against it"),
    };
    Some(printable(format!(
        "{} is not ranked: {reason}.",
        report.bot(standing).name
    )))
}
