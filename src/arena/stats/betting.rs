//! The test for dealt rows, which may be looked at after every row.
//!
//! The method is from Waudby-Smith and Ramdas, "Estimating means of bounded random variables by
//! betting". A gambler stakes a fixed share of its wealth on each row's difference. If the true
//! mean is 0 or less, the chance that the wealth ever grows 40 times is at most 1 in 40 (Ville's
//! inequality). That holds however often the result is checked, and for any differences within the
//! bound, because the stake is small enough to survive the worst one.

use super::Verdict;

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

/// Whether the mean of some differences is above 0 or below it.
#[derive(Clone)]
pub(super) struct BettingTest {
    above: Bets,
    below: Bets,
}

/// Bets that the mean of some values is high.
#[derive(Clone)]
struct Bets {
    /// No value is further from 0 than this.
    bound: f64,
    count: f64,
    /// The logarithm of each gambler's growth.
    growth: [f64; GAMBLERS],
}

impl BettingTest {
    /// `bound` is the most that two bots can differ by on a row. It is the same for all rows,
    /// because a stake that varied with the row would count some rows for more than others.
    pub(super) fn new(bound: f64) -> Self {
        Self {
            above: Bets::new(bound),
            below: Bets::new(bound),
        }
    }

    pub(super) fn add_row(&mut self, difference: f64) {
        self.above.settle(difference);
        self.below.settle(-difference);
    }

    /// About how many rows in all would give a verdict, if the rest were like those so far.
    pub(super) fn rows_needed(&self) -> Option<f64> {
        let needed = [&self.above, &self.below].map(Bets::count_needed);
        needed.into_iter().flatten().reduce(f64::min)
    }

    /// The 95% interval of the total difference that is to be expected on this many rows.
    pub(super) fn total_interval(&self, tests: usize) -> (f64, f64) {
        let rows = self.above.count;
        (
            self.above.least_mean(tests) * rows,
            -self.below.least_mean(tests) * rows,
        )
    }

    /// The verdict of one of `tests` that share an error rate.
    pub(super) fn verdict(&self, tests: usize) -> Verdict {
        if self.above.rejects_mean_at_most(0.0, tests) {
            Verdict::Better
        } else if self.below.rejects_mean_at_most(0.0, tests) {
            Verdict::Worse
        } else {
            Verdict::Undecided
        }
    }
}

impl Bets {
    fn new(bound: f64) -> Self {
        Self {
            bound: bound.max(1.0),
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
    fn rejects_mean_at_most(&self, mean: f64, tests: usize) -> bool {
        let wealth = |gambler: usize| {
            let fair_growth = self.count * (self.stake(gambler) * mean).ln_1p();
            starting_share(gambler) * (self.growth[gambler] - fair_growth).exp()
        };
        (0..GAMBLERS).map(wealth).sum::<f64>() >= GOAL * tests as f64
    }

    /// The count of values at which some gambler would first reach the goal, at its rate so far.
    fn count_needed(&self) -> Option<f64> {
        let growing = (0..GAMBLERS).filter(|&gambler| self.growth[gambler] > 0.0);
        let needed = |gambler: usize| {
            (GOAL / starting_share(gambler)).ln() * self.count / self.growth[gambler]
        };
        growing.map(needed).reduce(f64::min)
    }

    /// The least mean that has not been ruled out, found by bisection.
    fn least_mean(&self, tests: usize) -> f64 {
        let mut low = -self.bound;
        let mut high = self.bound;
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = low.midpoint(high);
            if self.rejects_mean_at_most(middle, tests) {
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
