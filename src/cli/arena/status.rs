//! The exit status that a report calls for.

use std::process::ExitCode;

use super::failures::why_void;
use crate::arena::{Report, RunKind, Verdict};
use crate::cli::text::report_error;

/// The exit status when the bot is shown to be worse than its baseline, or loses too many points.
const WORSE: u8 = 3;

/// It prints the reason too, where the report does not give that.
pub(super) fn of(report: &Report, max_points_lost: Option<f64>) -> ExitCode {
    if let Some((culprit, fault)) = report.first_void()
        && report.lineup.kind != RunKind::Ranking
    {
        report_error(why_void(*culprit, fault)).ok();
    }
    if !report.standings.iter().all(|it| it.is_complete()) {
        return ExitCode::FAILURE;
    }
    let lost = report.standings[0].tally.points_lost.per_match();
    if let Some((lost, limit)) = lost.zip(max_points_lost)
        && lost.mean > limit
    {
        let mean = shown_above(lost.mean, limit);
        report_error(format!(
            "the bot loses {mean} points a match, which is above --max-points-lost {limit}"
        ))
        .ok();
        return WORSE.into();
    }
    match report.verdict() {
        Verdict::Worse => WORSE.into(),
        Verdict::Better | Verdict::Undecided => ExitCode::SUCCESS,
    }
}

/// A value with two decimals, or with as many more as show that it is above `limit`.
fn shown_above(value: f64, limit: f64) -> String {
    let mut texts = (2..17).map(|places: usize| format!("{value:.places$}"));
    let clear = texts.find(|text| text.parse().is_ok_and(|it: f64| it > limit));
    clear.unwrap_or_else(|| value.to_string())
}

#[cfg(test)]
mod tests {
    use super::shown_above;

    #[test]
    fn a_mean_is_rounded_but_not_down_to_its_limit() {
        assert_eq!(shown_above(121.0 / 3.0, 2.0), "40.33");
        assert_eq!(shown_above(2.0004, 2.0), "2.0004");
    }
}
