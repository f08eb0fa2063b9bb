//! The arena's report as JSON. `docs/arena.md` lists the keys.

use serde::Serialize;

use super::mistakes::why_not_shrunk;
use crate::arena::{
    Comparison, Contestant, Ending, Estimate, Failures, Fault, FaultKind, InMatch, Mistake,
    NotShrunk, Report, Results, RowCounts, Standing, Tally, Times, Verdict, WorstDecision,
};
use crate::game::letters;
use crate::record::RowName;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum JsonReport<'a> {
    Single(Box<Entry<'a>>),
    Ranking {
        ranking: Vec<Entry<'a>>,
        /// How each ranked bot compares with the next.
        gaps: Vec<OverNext>,
    },
}

/// All that is known of one bot.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Entry<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    rank: Option<usize>,
    #[serde(flatten)]
    bot: Matches<'a>,
    ending: Ending,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    smallest_mistake: Option<Smallest<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_shrunk: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    mistakes_depend_on_earlier_questions: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    opponent: Option<Matches<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    head_to_head: Option<HeadToHead>,
    #[serde(skip_serializing_if = "Option::is_none")]
    baseline: Option<Matches<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rows: Option<RowCounts>,
    #[serde(flatten)]
    over_baseline: Option<OverNext>,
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
#[serde(rename_all = "camelCase")]
pub(super) struct OverNext {
    #[serde(skip_serializing_if = "Option::is_none")]
    score_difference: Option<Estimate>,
    verdict: Verdict,
}

/// One contestant's matches.
#[derive(Serialize)]
struct Matches<'a> {
    player: &'a str,
    finished: u64,
    failed: u64,
    #[serde(flatten)]
    figures: Option<Figures<'a>>,
    failures: Vec<FailureKind<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Figures<'a> {
    first: Seat,
    second: Seat,
    #[serde(skip_serializing_if = "Option::is_none")]
    points_lost: Option<Estimate>,
    decisions: u64,
    mistakes: u64,
    worst_decisions: Vec<Worst<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking_seconds: Option<Seconds>,
    #[serde(skip_serializing_if = "Option::is_none")]
    round_trip_seconds: Option<Seconds>,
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
struct Seconds {
    mean: f64,
    p50: f64,
    p99: f64,
    max: f64,
}

pub(super) fn of<'a>(report: &'a Report) -> JsonReport<'a> {
    let standings = &report.standings;
    if !report.lineup.is_ranking() {
        return JsonReport::Single(entry(report, &standings[0]).into());
    }
    let gaps = standings.iter().filter_map(|it| it.over_next.as_ref());
    JsonReport::Ranking {
        ranking: standings.iter().map(|it| entry(report, it)).collect(),
        gaps: gaps.map(over_next).collect(),
    }
}

fn entry<'a>(report: &'a Report, standing: &'a Standing) -> Entry<'a> {
    let lineup = &*report.lineup;
    let player = |contestant: &'a Contestant, tally: &'a Tally| match &standing.voided_by {
        Some((culprit, fault)) => voided(
            contestant,
            Some(fault).filter(|_| *culprit == contestant.role),
        ),
        None => player(contestant, tally),
    };
    let is_valid = |_: &&Comparison| standing.voided_by.is_none();
    let opponent = standing.opponent.as_ref();
    let baseline = lineup.baseline().zip(report.standings.get(1));
    let over_baseline = baseline.and(standing.over_next.as_ref()).filter(is_valid);
    let total = standing.tally.total();
    Entry {
        rank: standing.rank,
        bot: player(report.bot(standing), &standing.tally),
        ending: if standing.is_failing() {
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
        opponent: opponent.map(|(tally, _)| player(&lineup.opponent, tally)),
        head_to_head: opponent
            .map(|(_, lead)| lead)
            .filter(is_valid)
            .map(|it| HeadToHead {
                wins: total.wins,
                draws: total.draws,
                losses: total.losses,
                lead: it.difference(),
                verdict: it.verdict,
            }),
        baseline: baseline.map(|(bot, standing)| player(bot, &standing.tally)),
        rows: over_baseline.map(|it| it.rows),
        over_baseline: over_baseline.map(over_next),
    }
}

fn over_next(comparison: &Comparison) -> OverNext {
    OverNext {
        score_difference: comparison.difference(),
        verdict: comparison.verdict,
    }
}

/// A contestant whose matches do not count, with the fault if that was its own.
fn voided<'a>(contestant: &'a Contestant, fault: Option<&'a Fault>) -> Matches<'a> {
    Matches {
        player: &contestant.name,
        finished: 0,
        failed: 1,
        figures: None,
        failures: Vec::from_iter(fault.map(|fault| failure(fault, 1, None))),
    }
}

fn player<'a>(contestant: &'a Contestant, tally: &'a Tally) -> Matches<'a> {
    let failures = tally.failures.values().map(|Failures { count, first }| {
        let place = place(first, first.what.position.remaining());
        failure(&first.what.fault, *count, Some(place))
    });
    Matches {
        player: &contestant.name,
        finished: tally.finished,
        failed: tally.failed,
        failures: failures.collect(),
        figures: Some(Figures {
            first: seat(&tally.results.first),
            second: seat(&tally.results.second),
            points_lost: tally.points_lost.per_match(),
            decisions: tally.decisions,
            mistakes: tally.mistakes,
            worst_decisions: tally.worst.iter().map(worst).collect(),
            thinking_seconds: seconds(&tally.thinking),
            round_trip_seconds: seconds(&tally.round_trips),
        }),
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
