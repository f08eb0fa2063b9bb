//! The arena's report as JSON. `docs/arena.md` lists the keys.

use hdrhistogram::Histogram;
use serde_json::{Value, json};

use crate::arena::{
    Ending, Failures, Fault, InMatch, Lineup, Mistake, Report, Results, Role, SmallestMistake,
    Tally,
};
use crate::game::letters;
use crate::record::RowName;

pub(super) fn of(report: &Report) -> Value {
    let mut object = tally(&report.scoreboard.bot);
    object["ending"] = json!(report.ending);
    object["seconds"] = json!(report.elapsed.as_secs_f64());
    if let Some(SmallestMistake::Confirmed(smallest)) = &report.smallest_mistake {
        object["smallestMistake"] = mistake(smallest);
        object["smallestMistake"]["bestLine"] = json!(letters::write(&smallest.best_line()));
    }
    if let Some(opponent) = &report.scoreboard.opponent {
        object["opponent"] = tally(opponent);
    }
    if let Some(baseline) = &report.scoreboard.baseline {
        object["baseline"] = tally(&baseline.tally);
        object["difference"] = json!(baseline.points_lost.per_match());
        object["scoreDifference"] = json!(baseline.score.per_match());
        object["verdict"] = json!(report.scoreboard.verdict());
    }
    object
}

/// The report of a run that has no figures, because a program was out of step.
pub(super) fn of_out_of_step(lineup: &Lineup, role: Role, fault: &Fault) -> Value {
    let failures =
        json!([{"kind": fault.kind, "count": 1, "message": fault.message, "stderr": fault.stderr}]);
    let mut object = json!({
        "player": lineup.bot.name, "finished": 0, "failed": 1, "failures": [], "ending": Ending::Failing,
    });
    match lineup.get(role) {
        Some(other) if role != Role::Bot => {
            object[role.to_string()] = json!({"player": other.name, "failures": failures});
        }
        _ => object["failures"] = failures,
    }
    object
}

fn tally(tally: &Tally) -> Value {
    let worst = tally.worst.iter().map(|worst| {
        let mut object = mistake(&worst.what);
        object["ply"] = json!(worst.what.position.ply());
        placed(object, worst)
    });
    let failures = tally
        .failures
        .iter()
        .map(|(kind, Failures { count, first })| {
            let fault = &first.what.fault;
            let object = json!({
                "kind": kind, "count": count, "nums": first.what.position.remaining(),
                "message": fault.message, "stderr": fault.stderr,
            });
            placed(object, first)
        });
    let mut object = json!({
        "player": tally.name, "finished": tally.finished, "failed": tally.failed,
        "first": results(&tally.results.first), "second": results(&tally.results.second),
        "pointsLost": tally.losses.per_match(),
        "decisions": tally.decisions, "mistakes": tally.mistakes,
        "worstDecisions": worst.collect::<Value>(), "failures": failures.collect::<Value>(),
    });
    if let Some(repeats) = tally.repeats {
        object["repeatedQuestions"] = json!(repeats);
    }
    for (key, nanos) in [
        ("thinkingSeconds", &tally.thinking_nanos),
        ("roundTripSeconds", &tally.round_trip_nanos),
    ] {
        if !nanos.is_empty() {
            object[key] = times(nanos);
        }
    }
    object
}

/// Adds the keys that say which match something happened in.
fn placed<T>(mut object: Value, event: &InMatch<T>) -> Value {
    object["seed"] = json!(event.fixture.seed);
    object["seat"] = json!(event.seat.to_string());
    match &event.fixture.name {
        Some(RowName::Id(id)) => object["id"] = id.clone(),
        Some(RowName::Line(line)) => object["line"] = json!(line),
        None => {}
    }
    object
}

fn results(results: &Results) -> Value {
    let mut object =
        json!({"wins": results.wins, "draws": results.draws, "losses": results.losses});
    for (key, score) in [
        ("score", results.score()),
        ("bestScore", results.best_score()),
    ] {
        if let Some(score) = score {
            object[key] = json!(score);
        }
    }
    object
}

fn mistake(mistake: &Mistake) -> Value {
    json!({"nums": mistake.position.remaining(), "played": mistake.side.to_string(), "pointsLost": mistake.points_lost})
}

fn times(nanos: &Histogram<u64>) -> Value {
    let at = |quantile: f64| nanos.value_at_quantile(quantile) as f64 / 1e9;
    json!({"mean": nanos.mean() / 1e9, "p50": at(0.5), "p99": at(0.99), "max": at(1.0)})
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::arena::{FaultKind, Verdict};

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
