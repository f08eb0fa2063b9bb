//! How a figure differs between two bots that play the same matches, by a betting test.
//!
//! The method is from Waudby-Smith and Ramdas, "Estimating means of bounded random variables by
//! betting". A gambler stakes a fixed share of its wealth on each row's difference. If the true
//! mean is 0 or less, the chance that the wealth ever grows 40 times is at most 1 in 40 (Ville's
//! inequality). That holds however often the result is checked, and for any differences within the
//! bound, because the stake is small enough to survive the worst one.

use super::points_lost::Estimate;

/// The growth in wealth that decides a test. Each side of it then errs in at most 2.5% of runs.
const GOAL: f64 = 40.0;

/// The best stake is not known in advance, so the wealth is split among gamblers, each of whom
/// stakes half as much as the one before.
const GAMBLERS: usize = 16;

/// The share of its wealth that the first gambler, who stakes most, loses on the worst row.
const BOLDEST_RISK: f64 = 0.95;

/// The first gambler's share of the starting wealth. Most differences are far inside the bound, so
/// the largest stake usually does best.
const BOLDEST_SHARE: f64 = 0.75;

/// What a comparison of scores shows of the bot.
#[derive(Clone, Copy, Debug, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Verdict {
    Better,
    Worse,
    Undecided,
}

/// The difference between two bots' figures. The matches on one row are not independent, so each
/// row is one observation.
pub(crate) struct ConfidenceSequence {
    above: Bets,
    below: Bets,
    matches: f64,
    total: f64,
    pub(crate) rows: RowCounts,
}

/// On how many rows the difference was above 0, below it, and 0.
#[derive(Clone, Copy, Default, serde::Serialize)]
pub(crate) struct RowCounts {
    pub(crate) better: u64,
    pub(crate) worse: u64,
    pub(crate) same: u64,
}

/// Bets that the mean of some values is high.
struct Bets {
    /// No value is further from 0 than this.
    bound: f64,
    /// The growth in wealth at which a mean is rejected.
    goal: f64,
    count: f64,
    /// The logarithm of each gambler's growth.
    growth: [f64; GAMBLERS],
}

impl ConfidenceSequence {
    /// `bound` is the most that the two bots can differ by on a row. It is the same for all rows,
    /// because a stake that varied with the row would count some rows for more than others.
    pub(in crate::arena) fn new(bound: f64) -> Self {
        Self::one_of(1, bound)
    }

    /// One of `count` tests that share a single error rate, by the Bonferroni correction.
    pub(in crate::arena) fn one_of(count: usize, bound: f64) -> Self {
        let goal = GOAL * count as f64;
        Self {
            above: Bets::new(bound, goal),
            below: Bets::new(bound, goal),
            matches: 0.0,
            total: 0.0,
            rows: RowCounts::default(),
        }
    }

    /// Adds the difference over a row's matches, of which there are usually two.
    pub(in crate::arena) fn add_row(&mut self, difference: f64, matches: f64) {
        self.matches += matches;
        self.total += difference;
        self.above.settle(difference);
        self.below.settle(-difference);
        self.rows.better += u64::from(difference > 0.0);
        self.rows.worse += u64::from(difference < 0.0);
        self.rows.same += u64::from(difference == 0.0);
    }

    /// About how many rows in all would give a verdict, if the rest were like those so far.
    pub(crate) fn rows_needed(&self) -> Option<f64> {
        let needed = [&self.above, &self.below].map(Bets::count_needed);
        needed.into_iter().flatten().reduce(f64::min)
    }

    /// The difference per match, with an interval that holds however often it is looked at.
    pub(crate) fn per_match(&self) -> Estimate {
        if self.matches == 0.0 {
            return Estimate::default();
        }
        let rows_per_match = self.above.count / self.matches;
        Estimate {
            mean: self.total / self.matches,
            low: Some(self.above.least_mean() * rows_per_match),
            high: Some(-self.below.least_mean() * rows_per_match),
        }
    }

    /// The verdict, if more of the figure is better.
    pub(crate) fn verdict(&self) -> Verdict {
        if self.above.rejects_mean_at_most(0.0) {
            Verdict::Better
        } else if self.below.rejects_mean_at_most(0.0) {
            Verdict::Worse
        } else {
            Verdict::Undecided
        }
    }
}

impl Bets {
    fn new(bound: f64, goal: f64) -> Self {
        Self {
            bound: bound.max(1.0),
            goal,
            count: 0.0,
            growth: [0.0; GAMBLERS],
        }
    }

    /// The share of its wealth that a gambler gains for each point.
    fn stake(&self, gambler: usize) -> f64 {
        BOLDEST_RISK / self.bound / f64::from(1 << gambler)
    }

    fn settle(&mut self, value: f64) {
        self.count += 1.0;
        for gambler in 0..GAMBLERS {
            // A loss beyond the bound ruins a gambler for good.
            self.growth[gambler] += (self.stake(gambler) * value).max(-1.0).ln_1p();
        }
    }

    /// Whether the wealth is too great for a true mean of `mean` or less. With that mean, each bet
    /// would be expected to multiply it by `1 + stake * mean`.
    fn rejects_mean_at_most(&self, mean: f64) -> bool {
        let wealth = |gambler: usize| {
            let fair_growth = self.count * (self.stake(gambler) * mean).ln_1p();
            starting_share(gambler) * (self.growth[gambler] - fair_growth).exp()
        };
        (0..GAMBLERS).map(wealth).sum::<f64>() >= self.goal
    }

    /// The count of values at which some gambler would first reach the goal, at its rate so far.
    fn count_needed(&self) -> Option<f64> {
        let growing = (0..GAMBLERS).filter(|&gambler| self.growth[gambler] > 0.0);
        let needed = |gambler: usize| {
            (self.goal / starting_share(gambler)).ln() * self.count / self.growth[gambler]
        };
        growing.map(needed).reduce(f64::min)
    }

    /// The least mean that has not been ruled out, found by bisection.
    fn least_mean(&self) -> f64 {
        let mut low = -self.bound;
        let mut high = self.bound;
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = low.midpoint(high);
            if self.rejects_mean_at_most(middle) {
                low = middle;
            } else {
                high = middle;
            }
        }
        low
    }
}

/// A gambler's share of the starting wealth. The shares add up to less than 1.
fn starting_share(gambler: usize) -> f64 {
    match gambler {
        0 => BOLDEST_SHARE,
        _ => (1.0 - BOLDEST_SHARE) / (gambler * (gambler + 1)) as f64,
    }
}
