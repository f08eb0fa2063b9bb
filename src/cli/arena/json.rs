//! The arena's report as JSON. `docs/arena.md` lists the keys.

use serde_json::{Value, json};

use super::mistakes::why_not_shrunk;
use crate::arena::{
    Comparison, Contestant, Ending, Failures, Fault, InMatch, Mistake, NotShrunk, Report, Results,
    Standing, Tally, Times, WorstDecision,
};
use crate::game::letters;

pub(super) fn of(report: &Report) -> Value {
    let standings = &report.standings;
    if !report.lineup.is_ranking() {
        return entry(report, &standings[0]);
    }
    let gaps = standings.iter().filter_map(|it| it.over_next.as_ref());
    json!({
        "ranking": Value::from_iter(standings.iter().map(|it| entry(report, it))),
        "gaps": Value::from_iter(gaps.map(over_next)),
    })
}

/// One object with the keys of all the `parts`, apart from those that are null.
fn object<const N: usize>(parts: [Value; N]) -> Value {
    let members = parts.iter().filter_map(Value::as_object).flatten();
    let present = members.filter(|(_, value)| !value.is_null());
    present.map(|(key, value)| (key, value.clone())).collect()
}

/// All that is known of one bot.
fn entry(report: &Report, standing: &Standing) -> Value {
    let lineup = &*report.lineup;
    let player = |contestant: &Contestant, tally: &Tally| match &standing.voided_by {
        Some((culprit, fault)) => {
            voided(contestant, (*culprit == contestant.role).then_some(fault))
        }
        None => player(contestant, tally),
    };
    let is_valid = |_: &&Comparison| standing.voided_by.is_none();
    let opponent = standing.opponent.as_ref();
    let lead = opponent.map(|(_, lead)| lead).filter(is_valid);
    let baseline = lineup.baseline().zip(report.standings.get(1));
    let over_baseline = baseline.and(standing.over_next.as_ref()).filter(is_valid);
    let is_unrepeated = matches!(standing.shrunk, Some(Err(NotShrunk::NotRepeated)));
    let head_to_head = |lead: &Comparison| {
        let keys = json!({"lead": lead.difference(), "verdict": lead.verdict});
        object([outcomes(standing.tally.total()), keys])
    };
    let keys = json!({
        "rank": standing.rank,
        "ending": if standing.is_failing() { Ending::Failing } else { report.ending },
        "seconds": report.elapsed.as_secs_f64(),
        "smallestMistake": standing.smallest_mistake().map(smallest),
        "notShrunk": why_not_shrunk(standing),
        "mistakesDependOnEarlierQuestions": is_unrepeated.then_some(true),
        "opponent": opponent.map(|(tally, _)| player(&lineup.opponent, tally)),
        "headToHead": lead.map(head_to_head),
        "baseline": baseline.map(|(bot, standing)| player(bot, &standing.tally)),
        "rows": over_baseline.map(|it| it.rows),
    });
    let own = player(report.bot(standing), &standing.tally);
    object([keys, own, over_baseline.map(over_next).into()])
}

fn over_next(comparison: &Comparison) -> Value {
    object([json!({"scoreDifference": comparison.difference(), "verdict": comparison.verdict})])
}

/// A contestant whose matches do not count, with the fault if that was its own.
fn voided(contestant: &Contestant, fault: Option<&Fault>) -> Value {
    let failures = Value::from_iter(fault.map(|fault| failure(fault, 1)));
    json!({"player": contestant.name, "finished": 0, "failed": 1, "failures": failures})
}

/// One contestant's matches.
fn player(contestant: &Contestant, tally: &Tally) -> Value {
    let failures = tally.failures.values().map(|Failures { count, first }| {
        let place = place(first, first.what.position.remaining());
        object([failure(&first.what.fault, *count), place])
    });
    object([json!({
        "player": contestant.name,
        "finished": tally.finished,
        "failed": tally.failed,
        "failures": Value::from_iter(failures),
        "first": seat(tally.results.first),
        "second": seat(tally.results.second),
        "pointsLost": tally.points_lost.per_match(),
        "decisions": tally.decisions,
        "mistakes": tally.mistakes,
        "worstDecisions": Value::from_iter(tally.worst.iter().map(worst)),
        "thinkingSeconds": seconds(&tally.thinking),
        "roundTripSeconds": seconds(&tally.round_trips),
    })])
}

fn outcomes(results: Results) -> Value {
    json!({"wins": results.wins, "draws": results.draws, "losses": results.losses})
}

fn seat(results: Results) -> Value {
    let scores = json!({"score": results.score(), "bestScore": results.best_score()});
    object([outcomes(results), scores])
}

/// Which match something happened in, and the numbers that remained.
fn place<T>(event: &InMatch<T>, nums: &[i64]) -> Value {
    let keys = json!({"seed": event.fixture.seed, "seat": event.seat.to_string(), "nums": nums});
    object([keys, json!(event.fixture.name)])
}

fn played(mistake: &Mistake) -> Value {
    json!({"played": mistake.side.to_string(), "pointsLost": mistake.points_lost})
}

fn worst(decision: &InMatch<WorstDecision>) -> Value {
    let WorstDecision { mistake, moves } = &decision.what;
    let keys = json!({"ply": mistake.position.ply(), "moves": letters::write(moves)});
    object([
        keys,
        played(mistake),
        place(decision, mistake.position.remaining()),
    ])
}

fn smallest(mistake: &Mistake) -> Value {
    let line = letters::write(&mistake.best_line());
    let keys = json!({"nums": mistake.position.remaining(), "bestLine": line});
    object([keys, played(mistake)])
}

fn failure(fault: &Fault, count: u64) -> Value {
    json!({"kind": fault.kind, "count": count, "message": fault.message, "stderr": fault.stderr})
}

fn seconds(times: &Times) -> Option<Value> {
    let [mean, p50, _, p99, max] = times.summary()?.map(|time| time.as_secs_f64());
    Some(json!({"mean": mean, "p50": p50, "p99": p99, "max": max}))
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
