//! How the scores of two contestants differ. The matches on one row are not independent, so each
//! row is one observation.

use super::betting::BettingTest;
use super::points_lost::Estimate;
use super::sign_flip;

/// What a comparison shows of the first of its two contestants.
#[derive(Clone, Copy, Debug, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Verdict {
    Better,
    Worse,
    Undecided,
}

/// On how many rows the difference was above 0, below it, and 0.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct RowCounts {
    pub(crate) better: u64,
    pub(crate) worse: u64,
    pub(crate) same: u64,
}

pub(crate) struct Comparison {
    /// The first contestant's score minus the second's, for one match, if any row compared them.
    pub(crate) difference: Option<Estimate>,
    pub(crate) rows: RowCounts,
    pub(crate) verdict: Verdict,
    /// Whether the test gave a verdict, but for a contestant that has had faults.
    pub(crate) is_withheld: bool,
    /// About how many rows in all would give a verdict, if the rest were like these.
    pub(crate) rows_needed: Option<f64>,
}

/// The difference in score on each row so far.
#[derive(Clone, Default)]
pub(in crate::arena) struct Differences {
    /// The test for dealt rows. Without it, the rows are from a file, and are kept in `listed`.
    betting: Option<BettingTest>,
    listed: Vec<f64>,
    matches: f64,
    total: f64,
    rows: RowCounts,
}

impl Differences {
    /// For dealt rows, on which two scores differ by at most `bound`. The default is for a file.
    pub(in crate::arena) fn dealt(bound: f64) -> Self {
        Self {
            betting: Some(BettingTest::new(bound)),
            ..Self::default()
        }
    }

    /// Adds the difference over a row's matches, of which there are usually two.
    pub(in crate::arena) fn add_row(&mut self, difference: f64, matches: f64) {
        self.matches += matches;
        self.total += difference;
        self.rows.better += u64::from(difference > 0.0);
        self.rows.worse += u64::from(difference < 0.0);
        self.rows.same += u64::from(difference == 0.0);
        match &mut self.betting {
            Some(test) => test.add_row(difference),
            None => self.listed.push(difference),
        }
    }

    /// Whether there is a verdict already, from the test that may be looked at after every row.
    /// `has_faults` is about each of the two contestants.
    pub(in crate::arena) fn allows_early_stop(&self, has_faults: [bool; 2]) -> bool {
        let verdict = self.betting.as_ref().map(|test| test.verdict(1));
        verdict.is_some_and(|verdict| allowed(verdict, has_faults) != Verdict::Undecided)
    }

    /// One of `tests` comparisons that share a single error rate, by the Bonferroni correction.
    pub(in crate::arena) fn compare(&self, tests: usize, has_faults: [bool; 2]) -> Comparison {
        let tested = match &self.betting {
            Some(test) => test.verdict(tests),
            None => sign_flip::verdict(&self.listed, tests),
        };
        // The mean over a file is exact.
        let interval = self.betting.as_ref().map(|test| test.total_interval(tests));
        let verdict = allowed(tested, has_faults);
        Comparison {
            difference: (self.matches > 0.0).then(|| Estimate {
                mean: self.total / self.matches,
                low: interval.map(|(low, _)| low / self.matches),
                high: interval.map(|(_, high)| high / self.matches),
            }),
            rows: self.rows,
            verdict,
            is_withheld: verdict != tested,
            rows_needed: self.betting.as_ref().and_then(BettingTest::rows_needed),
        }
    }
}

/// A contestant with faults is never called the better one, since it may have failed just the
/// matches that it would have lost.
fn allowed(verdict: Verdict, has_faults: [bool; 2]) -> Verdict {
    match (verdict, has_faults) {
        (Verdict::Better, [true, _]) | (Verdict::Worse, [_, true]) => Verdict::Undecided,
        _ => verdict,
    }
}
