//! The test for the rows of a file, which are all played before it is looked at.
//!
//! If two bots are equal, each row's difference is as likely to have had the other sign. So this
//! permutation test flips the signs at random, and counts how often the total is as far from 0 as
//! the real one. It assumes nothing about the sizes of the differences.

use fastrand::Rng;

use super::Verdict;

/// Each side of the test errs in one run in this many. That is 4% for both, which leaves room
/// under 5% for the error of a fixed sample of flips.
const ODDS: usize = 50;

/// The flips go on until this many have reached the real total, or that has become too rare.
const HITS: usize = 400;

/// The verdict of one of `tests` that share an error rate.
pub(super) fn verdict(differences: &[f64], tests: usize) -> Verdict {
    let total: f64 = differences.iter().sum();
    let odds = ODDS * tests;
    // Hoeffding's inequality bounds the chance of a hit, which settles a clear case at once.
    let squares: f64 = differences.iter().map(|it| it * it).sum();
    let is_clear = total * total > 2.0 * squares * (odds as f64).ln();
    let mut rng = Rng::with_seed(1);
    // A hit needs the flipped rows to add up to no lead. Comparing whole totals instead would
    // round small rows away beside a large one.
    let is_hit = |_: &usize| {
        let flipped = differences.iter().map(|it| it * f64::from(rng.bool()));
        flipped.sum::<f64>() * total <= 0.0
    };
    if !is_clear && (1..HITS * odds).filter(is_hit).nth(HITS - 1).is_some() {
        Verdict::Undecided
    } else if total > 0.0 {
        Verdict::Better
    } else {
        Verdict::Worse
    }
}
