//! How the scores of two contestants differ. The matches on one row are not independent, so each
//! row is one observation.

use super::betting::BettingTest;
use super::points_lost::Estimate;
use super::{Verdict, sign_flip};

/// On how many rows the difference was above 0, below it, and 0.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct RowCounts {
    pub(crate) better: u64,
    pub(crate) worse: u64,
    pub(crate) same: u64,
}

/// One contestant's score minus another's, row by row.
#[derive(Clone, Default)]
pub(crate) struct Comparison {
    pub(crate) rows: RowCounts,
    /// What [`Self::judge`] last found.
    pub(crate) verdict: Verdict,
    /// Whether the test gave a verdict, but for a contestant that has had faults.
    pub(crate) is_withheld: bool,
    /// The test for dealt rows. Without it, the rows are from a file, and `listed` has those that differ.
    betting: Option<BettingTest>,
    listed: Vec<f64>,
    /// How many comparisons share a single error rate, by the Bonferroni correction.
    tests: usize,
    matches: f64,
    total: f64,
}

impl Comparison {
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
            None => self.listed.extend(Some(difference).filter(|&it| it != 0.0)),
        }
    }

    /// Gives the verdict of one of `tests` comparisons. A contestant that `has_faults` is never
    /// called the better one, since it may have failed just the matches that it would have lost.
    pub(in crate::arena) fn judge(&mut self, tests: usize, has_faults: [bool; 2]) {
        self.tests = tests;
        let verdict = match &self.betting {
            Some(test) => test.verdict(tests),
            None => sign_flip::verdict(&self.listed, tests),
        };
        self.is_withheld = matches!(
            (verdict, has_faults),
            (Verdict::Better, [true, _]) | (Verdict::Worse, [_, true])
        );
        self.verdict = if self.is_withheld {
            Verdict::Undecided
        } else {
            verdict
        };
    }

    /// The difference for one match, if any row compared the two. Over a file it is exact.
    pub(crate) fn difference(&self) -> Option<Estimate> {
        let interval = self
            .betting
            .as_ref()
            .map(|it| it.total_interval(self.tests));
        (self.matches > 0.0).then(|| Estimate {
            mean: self.total / self.matches,
            low: interval.map(|(low, _)| low / self.matches),
            high: interval.map(|(_, high)| high / self.matches),
        })
    }

    /// About how many dealt rows in all would give a verdict, if the rest were like these.
    pub(crate) fn rows_needed(&self) -> Option<f64> {
        self.betting.as_ref()?.rows_needed()
    }
}
