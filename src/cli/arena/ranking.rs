//! The part of the text report that ranks several bots.

use super::page::{Page, name, points, range};
use crate::arena::{FaultKind, Lineup, Report, Standing, Verdict};
use crate::cli::render::{BAD, FAINT, STRONG, count};
use crate::cli::text::printable;

/// Writes the ranking, and why any bot is not in it.
pub(super) fn write(page: &mut Page, report: &Report) {
    let count = report.standings.partition_point(|it| it.rank.is_some());
    let (ranked, unranked) = report.standings.split_at(count);
    page.say(STRONG, winner(&report.lineup, ranked));
    if !ranked.is_empty() {
        write_table(page, &report.lineup, ranked);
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

fn write_table(page: &mut Page, lineup: &Lineup, ranked: &[Standing]) {
    let mut lines = vec![
        [
            "rank",
            "score",
            "points lost",
            "95% interval",
            "ahead of next",
        ]
        .map(String::from),
    ];
    let mut is_undecided = false;
    for (place, standing) in ranked.iter().enumerate() {
        let lost = standing.tally.points_lost.per_match();
        let ahead = match standing.over_next.as_ref().and_then(|it| it.difference()) {
            None => String::new(),
            Some(_) if standing.rank == ranked[place + 1].rank => "tied".into(),
            Some(difference) if is_clearly_ahead(standing) => {
                format!("by {}", points(difference.mean))
            }
            Some(_) => {
                is_undecided = true;
                "undecided".into()
            }
        };
        lines.push([
            standing.rank.unwrap_or_default().to_string(),
            format!("{:.2}", standing.ranked_score()),
            lost.map_or("-".into(), |lost| points(lost.mean)),
            lost.and_then(range).unwrap_or("-".into()),
            ahead,
        ]);
    }
    let widths = [0, 1, 2, 3, 4].map(|column| lines.iter().map(|line| line[column].len()).max());
    let cells = |line: &[String; 5]| -> String {
        let padded =
            |(cell, width): (&String, Option<usize>)| format!("{cell:>0$}  ", width.unwrap_or(0));
        line.iter().zip(widths).map(padded).collect()
    };
    page.line("");
    page.line(format!("{FAINT}{}bot{FAINT:#}", cells(&lines[0])));
    for (line, standing) in lines[1..].iter().zip(ranked) {
        page.line(format!(
            "{}{}",
            cells(line),
            name(lineup, &lineup.bots[standing.bot])
        ));
    }
    let mut notes = format!(
        "Each bot played the same {} against {}, and the figures are for one match.",
        count(ranked[0].tally.finished, "match"),
        name(lineup, &lineup.opponent)
    );
    if !lineup.opponent.is_perfect() {
        notes += " Against this opponent a mistake can pay, so the order goes by score.";
    }
    if is_undecided {
        notes += " Where it is undecided, the order may be luck, and more rows may settle it.";
    }
    if ranked
        .iter()
        .any(|it| it.tally.mistakes > 0 && it.shrunk.is_none())
    {
        notes += " --shrink searches for each bot's smallest mistake.";
    }
    page.say(FAINT, &notes)
}

/// It is `None` for a bot that was only interrupted before it had finished a row.
fn why_unranked(report: &Report, standing: &Standing) -> Option<String> {
    let failed = count(standing.tally.failed, "match");
    let reason = match &standing.voided_by {
        Some((_, fault)) if fault.kind != FaultKind::ExtraAnswer => fault.message.clone(),
        Some((culprit, fault)) => {
            let message = &fault.message;
            format!("the {culprit} gave an extra answer, so the run keeps no records: {message}")
        }
        None if standing.tally.failed == 0 => return None,
        None if standing.tally.has_faults() => format!("{failed} failed"),
        None => format!("the opponent failed {failed} against it"),
    };
    Some(printable(format!(
        "{} is not ranked: {reason}.",
        report.bot(standing).name
    )))
}
