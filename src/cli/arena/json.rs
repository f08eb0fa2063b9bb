//! The arena's report as JSON. `docs/arena.md` lists the keys.

use hdrhistogram::Histogram;
use serde::Serialize;

use super::mistakes::why_not_shrunk;
use crate::arena::{
    Comparison, Contestant, Ending, Estimate, Failures, Fault, FaultKind, InMatch, Mistake,
    NotShrunk, Report, Results, Role, RowCounts, Standing, Tally, Verdict, WorstDecision,
};
use crate::game::letters;
use crate::record::RowName;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum JsonReport<'a> {
    Single(Entry<'a>),
    Ranking {
        ranking: Vec<Entry<'a>>,
        /// How each ranked bot compares with the next.
        gaps: Vec<OverNext>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Entry<'a> {
    Rated(Box<Rated<'a>>),
    Voided(Box<Voided<'a>>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Rated<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    rank: Option<usize>,
    #[serde(flatten)]
    bot: Figures<'a>,
    ending: Ending,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    smallest_mistake: Option<Smallest<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_shrunk: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    mistakes_depend_on_earlier_questions: bool,
    #[serde(flatten)]
    over_opponent: Option<OverOpponent<'a>>,
    #[serde(flatten)]
    over_baseline: Option<OverBaseline<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OverOpponent<'a> {
    opponent: Figures<'a>,
    head_to_head: HeadToHead,
}

#[derive(Serialize)]
struct HeadToHead {
    wins: u64,
    draws: u64,
    losses: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    lead: Option<Estimate>,
    verdict: Verdict,
}

#[derive(Serialize)]
struct OverBaseline<'a> {
    baseline: Figures<'a>,
    rows: RowCounts,
    #[serde(flatten)]
    over_next: OverNext,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OverNext {
    #[serde(skip_serializing_if = "Option::is_none")]
    score_difference: Option<Estimate>,
    verdict: Verdict,
}

/// One contestant's own figures.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Figures<'a> {
    player: &'a str,
    finished: u64,
    failed: u64,
    first: Seat,
    second: Seat,
    #[serde(skip_serializing_if = "Option::is_none")]
    points_lost: Option<Estimate>,
    decisions: u64,
    mistakes: u64,
    worst_decisions: Vec<Worst<'a>>,
    failures: Vec<FailureKind<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_seconds: Option<Times>,
    #[serde(skip_serializing_if = "Option::is_none")]
    round_trip_seconds: Option<Times>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Seat {
    wins: u64,
    draws: u64,
    losses: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best_score: Option<f64>,
}

/// Which match something happened in, and the numbers that remained.
#[derive(Serialize)]
struct Place<'a> {
    seed: u64,
    seat: String,
    #[serde(flatten)]
    name: Option<&'a RowName>,
    nums: &'a [i64],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Worst<'a> {
    #[serde(flatten)]
    place: Place<'a>,
    ply: u32,
    played: String,
    points_lost: i64,
    moves: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Smallest<'a> {
    nums: &'a [i64],
    played: String,
    points_lost: i64,
    best_line: String,
}

#[derive(Serialize)]
struct FailureKind<'a> {
    kind: FaultKind,
    count: u64,
    #[serde(flatten)]
    place: Option<Place<'a>>,
    message: &'a str,
    stderr: &'a [String],
}

#[derive(Serialize)]
struct Times {
    mean: f64,
    p50: f64,
    p99: f64,
    max: f64,
}

/// The entry of a bot that has no figures.
#[derive(Serialize)]
pub(super) struct Voided<'a> {
    #[serde(flatten)]
    bot: Blamed<'a>,
    finished: u64,
    failed: u64,
    ending: Ending,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Blamed<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    opponent: Option<Blamed<'a>>,
}

#[derive(Serialize)]
struct Blamed<'a> {
    player: &'a str,
    failures: Vec<FailureKind<'a>>,
}

pub(super) fn of<'a>(report: &'a Report) -> JsonReport<'a> {
    let standings = &report.standings;
    let entry = |standing: &'a Standing| match &standing.voided_by {
        Some((culprit, fault)) => Entry::Voided(voided(standing.bot, culprit, fault).into()),
        None => Entry::Rated(rated(report, standing).into()),
    };
    if !report.lineup.is_ranking() {
        return JsonReport::Single(entry(&standings[0]));
    }
    JsonReport::Ranking {
        ranking: standings.iter().map(entry).collect(),
        gaps: standings
            .iter()
            .filter_map(|it| it.over_next.as_ref())
            .map(over_next)
            .collect(),
    }
}

fn voided<'a>(bot: &'a Contestant, culprit: &'a Contestant, fault: &'a Fault) -> Voided<'a> {
    let blamed = |role: Role| {
        (culprit.role == role).then(|| Blamed {
            player: &culprit.name,
            failures: vec![failure(fault, 1, None)],
        })
    };
    Voided {
        bot: blamed(Role::Bot).unwrap_or(Blamed {
            player: &bot.name,
            failures: Vec::new(),
        }),
        finished: 0,
        failed: 1,
        ending: Ending::Failing,
        baseline: blamed(Role::Baseline),
        opponent: blamed(Role::Opponent),
    }
}

fn rated<'a>(report: &'a Report, standing: &'a Standing) -> Rated<'a> {
    let total = standing.tally.total();
    let opponent = standing
        .opponent
        .as_ref()
        .zip(standing.over_opponent.as_ref());
    let baseline = report
        .standings
        .get(1)
        .filter(|it| it.bot.role == Role::Baseline);
    Rated {
        rank: standing.rank,
        bot: figures(standing.bot, &standing.tally),
        ending: if standing.was_failing {
            Ending::Failing
        } else {
            report.ending
        },
        seconds: report.elapsed.as_secs_f64(),
        smallest_mistake: standing.smallest_mistake().map(smallest),
        not_shrunk: why_not_shrunk(standing),
        mistakes_depend_on_earlier_questions: matches!(
            standing.shrunk,
            Some(Err(NotShrunk::NotRepeated))
        ),
        over_opponent: opponent.map(|(tally, comparison)| OverOpponent {
            opponent: figures(&report.lineup.opponent, tally),
            head_to_head: HeadToHead {
                wins: total.wins,
                draws: total.draws,
                losses: total.losses,
                lead: comparison.difference,
                verdict: comparison.verdict,
            },
        }),
        over_baseline: baseline
            .zip(standing.over_next.as_ref())
            .map(|(baseline, comparison)| OverBaseline {
                baseline: figures(baseline.bot, &baseline.tally),
                rows: comparison.rows,
                over_next: over_next(comparison),
            }),
    }
}

fn over_next(comparison: &Comparison) -> OverNext {
    OverNext {
        score_difference: comparison.difference,
        verdict: comparison.verdict,
    }
}

fn figures<'a>(contestant: &'a Contestant, tally: &'a Tally) -> Figures<'a> {
    let failures = tally.failures.values().map(|Failures { count, first }| {
        let place = place(first, first.what.position.remaining());
        failure(&first.what.fault, *count, Some(place))
    });
    Figures {
        player: &contestant.name,
        finished: tally.finished,
        failed: tally.failed,
        first: seat(&tally.results.first),
        second: seat(&tally.results.second),
        points_lost: tally.points_lost.per_match(),
        decisions: tally.decisions,
        mistakes: tally.mistakes,
        worst_decisions: tally.worst.iter().map(worst).collect(),
        failures: failures.collect(),
        thinking_seconds: times(&tally.thinking_nanos),
        round_trip_seconds: times(&tally.round_trip_nanos),
    }
}

fn seat(results: &Results) -> Seat {
    Seat {
        wins: results.wins,
        draws: results.draws,
        losses: results.losses,
        score: results.score(),
        best_score: results.best_score(),
    }
}

fn place<'a, T>(event: &'a InMatch<T>, nums: &'a [i64]) -> Place<'a> {
    Place {
        seed: event.fixture.seed,
        seat: event.seat.to_string(),
        name: event.fixture.name.as_ref(),
        nums,
    }
}

fn worst(decision: &InMatch<WorstDecision>) -> Worst<'_> {
    let WorstDecision { mistake, moves } = &decision.what;
    Worst {
        place: place(decision, mistake.position.remaining()),
        ply: mistake.position.ply(),
        played: mistake.side.to_string(),
        points_lost: mistake.points_lost,
        moves: letters::write(moves),
    }
}

fn smallest(mistake: &Mistake) -> Smallest<'_> {
    Smallest {
        nums: mistake.position.remaining(),
        played: mistake.side.to_string(),
        points_lost: mistake.points_lost,
        best_line: letters::write(&mistake.best_line()),
    }
}

fn failure<'a>(fault: &'a Fault, count: u64, place: Option<Place<'a>>) -> FailureKind<'a> {
    FailureKind {
        kind: fault.kind,
        count,
        place,
        message: &fault.message,
        stderr: &fault.stderr,
    }
}

fn times(nanos: &Histogram<u64>) -> Option<Times> {
    let at = |quantile: f64| nanos.value_at_quantile(quantile) as f64 / 1e9;
    (!nanos.is_empty()).then(|| Times {
        mean: nanos.mean() / 1e9,
        p50: at(0.5),
        p99: at(0.99),
        max: at(1.0),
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
