//! The arena's report as JSON. `docs/arena.md` lists the keys, and a key with no value is left out.

use serde::Serialize;

use super::mistakes::why_not_shrunk;
use crate::arena::{
    Comparison, Contestant, Ending, Estimate, Failures, Fault, FaultKind, InMatch, Mistake,
    NotShrunk, Report, Results, RowCounts, RunKind, Standing, Tally, Times, Verdict, WorstDecision,
};
use crate::cli::token;
use crate::game::letters;
use crate::record::RowName;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum JsonReport<'a> {
    OneBot(Box<Entry<'a>>),
    Ranking {
        ranking: Vec<Entry<'a>>,
        gaps: Vec<Gap>,
    },
}

/// All that is known of one bot.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    rank: Option<usize>,
    #[serde(flatten)]
    over_baseline: Option<OverBaseline>,
    #[serde(flatten)]
    own: Player<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    smallest_mistake: Option<SmallestMistake<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_shrunk: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mistakes_depend_on_earlier_questions: Option<bool>,
    ending: Ending,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    head_to_head: Option<HeadToHead>,
    #[serde(skip_serializing_if = "Option::is_none")]
    opponent: Option<Player<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Player<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Gap {
    verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    score_difference: Option<Estimate>,
}

#[derive(Serialize)]
struct OverBaseline {
    #[serde(flatten)]
    gap: Gap,
    rows: RowCounts,
}

#[derive(Serialize)]
struct HeadToHead {
    verdict: Verdict,
    #[serde(flatten)]
    outcomes: Outcomes,
    #[serde(skip_serializing_if = "Option::is_none")]
    lead: Option<Estimate>,
}

/// One contestant's matches. It has no figures if they do not count.
#[derive(Serialize)]
struct Player<'a> {
    player: &'a str,
    finished: u64,
    failed: u64,
    #[serde(flatten)]
    figures: Option<Figures<'a>>,
    failures: Vec<Failure<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Figures<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    points_lost: Option<Estimate>,
    first: Seat,
    second: Seat,
    decisions: u64,
    mistakes: u64,
    worst_decisions: Vec<Decision<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_seconds: Option<Seconds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    round_trip_seconds: Option<Seconds>,
}

#[derive(Serialize)]
struct Outcomes {
    wins: u64,
    draws: u64,
    losses: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Seat {
    #[serde(flatten)]
    outcomes: Outcomes,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best_score: Option<f64>,
}

/// Which match something happened in, and the numbers that remained.
#[derive(Serialize)]
struct Place<'a> {
    #[serde(flatten)]
    name: Option<&'a RowName>,
    seed: u64,
    seat: String,
    nums: &'a [i64],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Played {
    played: String,
    points_lost: i64,
}

#[derive(Serialize)]
struct Decision<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    ply: u32,
    #[serde(flatten)]
    played: Played,
    moves: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct SmallestMistake<'a> {
    nums: &'a [i64],
    #[serde(flatten)]
    played: Played,
    best_line: String,
}

#[derive(Serialize)]
struct Failure<'a> {
    kind: FaultKind,
    count: u64,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    message: String,
    stderr: &'a [String],
}

#[derive(Serialize)]
struct Seconds {
    mean: f64,
    p50: f64,
    p99: f64,
    max: f64,
}

pub(super) fn of(report: &Report) -> JsonReport<'_> {
    let standings = &report.standings;
    let first = || entry(report, &standings[0]);
    match report.lineup.kind {
        RunKind::Rating => JsonReport::OneBot(first().into()),
        RunKind::Comparison => JsonReport::OneBot(Box::new(Entry {
            over_baseline: standings[0].over_next.as_ref().map(|it| OverBaseline {
                gap: gap(it),
                rows: it.rows,
            }),
            baseline: Some(player(
                &standings[1],
                report.bot(&standings[1]),
                &standings[1].tally,
            )),
            ..first()
        })),
        RunKind::Ranking => JsonReport::Ranking {
            ranking: standings.iter().map(|it| entry(report, it)).collect(),
            gaps: standings
                .iter()
                .filter_map(|it| it.over_next.as_ref())
                .map(gap)
                .collect(),
        },
    }
}

fn entry<'a>(report: &'a Report, standing: &'a Standing) -> Entry<'a> {
    let opponent = standing.opponent.as_ref();
    let lead = opponent.filter(|_| standing.voided_by.is_none());
    let is_unrepeated = matches!(standing.shrunk, Some(Err(NotShrunk::NotRepeated)));
    Entry {
        rank: standing.rank,
        over_baseline: None,
        own: player(standing, report.bot(standing), &standing.tally),
        smallest_mistake: standing.smallest_mistake().map(smallest),
        not_shrunk: why_not_shrunk(standing),
        mistakes_depend_on_earlier_questions: is_unrepeated.then_some(true),
        ending: if standing.is_failing() {
            Ending::Failing
        } else {
            report.ending
        },
        seconds: report.elapsed.as_secs_f64(),
        head_to_head: lead.map(|(_, lead)| HeadToHead {
            verdict: lead.verdict,
            outcomes: outcomes(standing.tally.total()),
            lead: lead.difference(),
        }),
        opponent: opponent.map(|(tally, _)| player(standing, &report.lineup.opponent, tally)),
        baseline: None,
    }
}

fn gap(comparison: &Comparison) -> Gap {
    Gap {
        verdict: comparison.verdict,
        score_difference: comparison.difference(),
    }
}

/// One side of the matches that `standing` is about.
fn player<'a>(standing: &'a Standing, contestant: &'a Contestant, tally: &'a Tally) -> Player<'a> {
    if let Some((culprit, fault)) = &standing.voided_by {
        let own_fault = (*culprit == contestant.role).then(|| failure(fault, 1, None));
        return Player {
            player: &contestant.name,
            finished: 0,
            failed: 1,
            figures: None,
            failures: own_fault.into_iter().collect(),
        };
    }
    let failures = tally.failures.values().map(|Failures { count, first }| {
        let place = place(first, first.what.position.remaining());
        failure(&first.what.fault, *count, Some(place))
    });
    Player {
        player: &contestant.name,
        finished: tally.finished,
        failed: tally.failed,
        figures: Some(Figures {
            points_lost: tally.points_lost.per_match(),
            first: seat(tally.results.first),
            second: seat(tally.results.second),
            decisions: tally.decisions,
            mistakes: tally.mistakes,
            worst_decisions: tally.worst.iter().map(worst).collect(),
            thinking_seconds: seconds(&tally.thinking),
            round_trip_seconds: seconds(&tally.round_trips),
        }),
        failures: failures.collect(),
    }
}

fn outcomes(results: Results) -> Outcomes {
    Outcomes {
        wins: results.wins,
        draws: results.draws,
        losses: results.losses,
    }
}

fn seat(results: Results) -> Seat {
    Seat {
        outcomes: outcomes(results),
        score: results.score(),
        best_score: results.best_score(),
    }
}

fn place<'a, T>(event: &'a InMatch<T>, nums: &'a [i64]) -> Place<'a> {
    Place {
        name: event.fixture.name.as_ref(),
        seed: event.fixture.seed,
        seat: event.seat.to_string(),
        nums,
    }
}

fn played(mistake: &Mistake) -> Played {
    Played {
        played: mistake.side.to_string(),
        points_lost: mistake.points_lost,
    }
}

fn worst(decision: &InMatch<WorstDecision>) -> Decision<'_> {
    let WorstDecision { mistake, moves } = &decision.what;
    Decision {
        place: place(decision, mistake.position.remaining()),
        ply: mistake.position.ply(),
        played: played(mistake),
        moves: letters::write(moves),
    }
}

fn smallest(mistake: &Mistake) -> SmallestMistake<'_> {
    SmallestMistake {
        nums: mistake.position.remaining(),
        played: played(mistake),
        best_line: letters::write(&mistake.best_line()),
    }
}

fn failure<'a>(fault: &'a Fault, count: u64, place: Option<Place<'a>>) -> Failure<'a> {
    Failure {
        kind: fault.kind,
        count,
        place,
        message: token::with_advice(&fault.message, fault.is_about_token),
        stderr: &fault.stderr,
    }
}

fn seconds(times: &Times) -> Option<Seconds> {
    let [mean, p50, _, p99, max] = times.summary()?.map(|time| time.as_secs_f64());
    Some(Seconds {
        mean,
        p50,
        p99,
        max,
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_released_words_do_not_follow_a_renamed_variant() {
        let words = [
            (json!(Ending::Complete), "complete"),
            (json!(Ending::Decided), "decided"),
            (json!(Ending::Failing), "failing"),
            (json!(Ending::Interrupted), "interrupted"),
            (json!(FaultKind::Crash), "crash"),
            (json!(FaultKind::NotAMove), "notAMove"),
            (json!(FaultKind::EndlessLine), "endlessLine"),
            (json!(FaultKind::ExtraAnswer), "extraAnswer"),
            (json!(FaultKind::Timeout), "timeout"),
            (json!(FaultKind::Refused), "refused"),
            (json!(FaultKind::ServerLost), "serverLost"),
            (json!(FaultKind::ServerWrong), "serverWrong"),
            (json!(Verdict::Better), "better"),
            (json!(Verdict::Worse), "worse"),
            (json!(Verdict::Undecided), "undecided"),
        ];
        for (written, released) in words {
            assert_eq!(written, released);
        }
    }
}
