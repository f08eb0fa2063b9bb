//! The arena's report as JSON. `docs/arena.md` lists the keys.

use hdrhistogram::Histogram;
use serde::Serialize;

use crate::arena::{
    ConfidenceSequence, Ending, Estimate, Failures, Fault, FaultKind, InMatch, Lineup, Mistake,
    Report, Results, Role, RowCounts, RunOutcome, SmallestMistake, Tally, Verdict, WorstDecision,
};
use crate::game::letters;
use crate::record::RowName;

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Outcome<'a> {
    Rated(Box<Rated<'a>>),
    Unrated(Unrated<'a>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Rated<'a> {
    #[serde(flatten)]
    bot: Figures<'a>,
    ending: Ending,
    seconds: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    smallest_mistake: Option<Smallest<'a>>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    mistakes_depend_on_earlier_questions: bool,
    #[serde(flatten)]
    opposition: Option<Opposition<'a>>,
    #[serde(flatten)]
    comparison: Option<Comparison<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Opposition<'a> {
    opponent: Figures<'a>,
    head_to_head: HeadToHead,
}

#[derive(Serialize)]
struct HeadToHead {
    wins: u64,
    draws: u64,
    losses: u64,
    lead: Estimate,
    verdict: Verdict,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Comparison<'a> {
    baseline: Figures<'a>,
    score_difference: Estimate,
    rows: RowCounts,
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
    points_lost: Estimate,
    decisions: u64,
    mistakes: u64,
    worst_decisions: Vec<Worst<'a>>,
    failures: Vec<Failure<'a>>,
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
struct Failure<'a> {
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

/// The report of a run that has no figures.
#[derive(Serialize)]
pub(super) struct Unrated<'a> {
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
    failures: Vec<Failure<'a>>,
}

#[derive(Serialize)]
pub(super) struct Ranking<'a> {
    ranking: Vec<Outcome<'a>>,
    /// How each ranked bot compares with the next.
    gaps: Vec<Gap>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Gap {
    score_difference: Estimate,
    verdict: Verdict,
}

pub(super) fn ranking<'a>(ranking: Vec<Outcome<'a>>, gaps: &[ConfidenceSequence]) -> Ranking<'a> {
    let gap = |gap: &ConfidenceSequence| Gap {
        score_difference: gap.per_match(),
        verdict: gap.verdict(),
    };
    let gaps = gaps.iter().map(gap).collect();
    Ranking { ranking, gaps }
}

pub(super) fn of<'a>(outcome: &'a RunOutcome, lineup: &'a Lineup) -> Outcome<'a> {
    match outcome {
        RunOutcome::Report(report) => Outcome::Rated(Box::new(rated(report))),
        RunOutcome::ExtraAnswer(Role::Bot, fault) => unrated(&lineup.bot.name, fault),
        RunOutcome::ExtraAnswer(role, fault) => {
            let other = |wanted: Role| {
                let contestant = lineup.get(wanted).filter(|_| wanted == *role)?;
                Some(blamed(&contestant.name, Some(fault)))
            };
            Outcome::Unrated(Unrated {
                baseline: other(Role::Baseline),
                opponent: other(Role::Opponent),
                ..no_figures(&lineup.bot.name, None)
            })
        }
    }
}

/// The report of a bot that has no figures because of its own `fault`.
pub(super) fn unrated<'a>(player: &'a str, fault: &'a Fault) -> Outcome<'a> {
    Outcome::Unrated(no_figures(player, Some(fault)))
}

/// The report of a bot that was not rated, because the ranking was interrupted.
pub(super) fn skipped(player: &str) -> Outcome<'_> {
    Outcome::Unrated(Unrated {
        failed: 0,
        ending: Ending::Interrupted,
        ..no_figures(player, None)
    })
}

fn no_figures<'a>(player: &'a str, fault: Option<&'a Fault>) -> Unrated<'a> {
    Unrated {
        bot: blamed(player, fault),
        finished: 0,
        failed: 1,
        ending: Ending::Failing,
        baseline: None,
        opponent: None,
    }
}

fn blamed<'a>(player: &'a str, fault: Option<&'a Fault>) -> Blamed<'a> {
    let failures = Vec::from_iter(fault.map(|fault| failure(fault, 1, None)));
    Blamed { player, failures }
}

fn rated(report: &Report) -> Rated<'_> {
    let scoreboard = &report.scoreboard;
    let total = scoreboard.bot.total();
    Rated {
        bot: figures(&scoreboard.bot),
        ending: report.ending,
        seconds: report.elapsed.as_secs_f64(),
        smallest_mistake: match &report.smallest_mistake {
            Some(SmallestMistake::Confirmed(mistake)) => Some(smallest(mistake)),
            _ => None,
        },
        mistakes_depend_on_earlier_questions: matches!(
            report.smallest_mistake,
            Some(SmallestMistake::DependsOnEarlierQuestions)
        ),
        opposition: scoreboard.opponent.as_ref().map(|opponent| Opposition {
            opponent: figures(&opponent.tally),
            head_to_head: HeadToHead {
                wins: total.wins,
                draws: total.draws,
                losses: total.losses,
                lead: opponent.lead.per_match(),
                verdict: scoreboard.verdict_on(&opponent.lead, &opponent.tally),
            },
        }),
        comparison: scoreboard.baseline.as_ref().map(|baseline| Comparison {
            baseline: figures(&baseline.tally),
            score_difference: baseline.score.per_match(),
            rows: baseline.score.rows,
            verdict: scoreboard.verdict_on(&baseline.score, &baseline.tally),
        }),
    }
}

fn figures(tally: &Tally) -> Figures<'_> {
    let failures = tally.failures.values().map(|Failures { count, first }| {
        let place = place(first, first.what.position.remaining());
        failure(&first.what.fault, *count, Some(place))
    });
    Figures {
        player: &tally.name,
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

fn failure<'a>(fault: &'a Fault, count: u64, place: Option<Place<'a>>) -> Failure<'a> {
    Failure {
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
