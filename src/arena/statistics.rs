//! Intervals for the points that a bot loses, and for the difference between two bots.
//!
//! The two matches on one row are not independent, so the unit of both methods is a seed.

use std::mem;

/// The fewest seeds with a mistake that an interval is given for.
const MIN_SEEDS_WITH_MISTAKES: f64 = 10.0;

/// How often equal bots may get a verdict.
const ERROR_RATE: f64 = 0.05;

/// A mean, and its 95% interval if there is one.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub(crate) struct Estimate {
    pub(crate) mean: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) low: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) high: Option<f64>,
}

/// The points that one bot has lost, as running sums.
#[derive(Debug, Default)]
pub(crate) struct Losses {
    seeds: f64,
    seeds_with_mistakes: f64,
    matches: f64,
    points: f64,
    largest: f64,
    points_squared: f64,
    points_by_matches: f64,
    matches_squared: f64,
    /// The points and the matches of the current seed, which are not in those sums yet.
    seed_points: f64,
    seed_matches: f64,
}

impl Losses {
    /// Adds the points that were lost in one match of the current seed.
    pub(super) fn add_match(&mut self, points: f64) {
        self.seed_points += points;
        self.seed_matches += 1.0;
    }

    pub(super) fn end_seed(&mut self) {
        let points = mem::take(&mut self.seed_points);
        let matches = mem::take(&mut self.seed_matches);
        self.seeds += f64::from(matches > 0.0);
        self.seeds_with_mistakes += f64::from(points > 0.0);
        self.matches += matches;
        self.points += points;
        self.largest = self.largest.max(points);
        self.points_squared += points * points;
        self.points_by_matches += points * matches;
        self.matches_squared += matches * matches;
    }

    /// The points lost per match.
    ///
    /// A strong bot's total comes from a few mistakes, so it is skewed, and a normal interval falls
    /// short of it. This is a gamma interval after Fay and Feuer (1997), whose upper end allows for
    /// one more seed as bad as the worst one seen.
    pub(crate) fn per_match(&self) -> Estimate {
        let mean = self.points / self.matches.max(1.0);
        let squares = self.points_squared - 2.0 * mean * self.points_by_matches
            + mean * mean * self.matches_squared;
        let variance = squares.max(0.0) * self.seeds / (self.seeds - 1.0);
        // This is Student's t at 97.5%, as a series in one over the degrees of freedom.
        let freedom = self.seeds_with_mistakes - 1.0;
        let t = 1.96 + (2.372 + (2.822 + 2.556 / freedom) / freedom) / freedom;
        let end = |extra: f64, t: f64| {
            let total = gamma_quantile(self.points + extra, variance + extra * extra, t);
            (self.seeds_with_mistakes >= MIN_SEEDS_WITH_MISTAKES).then_some(total / self.matches)
        };
        Estimate {
            mean,
            low: end(0.0, -t),
            high: end(self.largest, t),
        }
    }
}

/// Wilson and Hilferty's approximation to the point of a gamma distribution that matches `z`.
fn gamma_quantile(mean: f64, variance: f64, z: f64) -> f64 {
    let spread = variance / (9.0 * mean * mean);
    mean * (1.0 - spread + z * spread.sqrt()).max(0.0).powi(3)
}

/// What a comparison shows of the bot.
#[derive(Clone, Copy, Debug, Eq, PartialEq, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Verdict {
    Better,
    Worse,
    Undecided,
}

/// How many more points a bot has lost than its baseline, on the same seeds and seats.
#[derive(Debug)]
pub(crate) struct Comparison {
    /// The variance that is assumed before any is seen, so that a run of small differences cannot
    /// outweigh a rare large one that has not come up yet.
    prior: f64,
    matches: f64,
    sum: f64,
    squares: f64,
    seed: f64,
}

impl Comparison {
    /// `spread` is the largest number that can be dealt, less the smallest.
    pub(super) fn new(spread: f64) -> Self {
        Self {
            prior: 8.0 * spread.max(1.0).powi(2),
            matches: 0.0,
            sum: 0.0,
            squares: 0.0,
            seed: 0.0,
        }
    }

    /// Adds the difference in one match of the current seed.
    pub(super) fn add_match(&mut self, difference: f64) {
        self.seed += difference;
        self.matches += 1.0;
    }

    pub(super) fn end_seed(&mut self) {
        let difference = mem::take(&mut self.seed);
        self.sum += difference;
        self.squares += difference * difference;
    }

    /// The difference per match, with an interval that holds however often it is looked at.
    ///
    /// This is Robbins's normal-mixture confidence sequence (see Waudby-Smith and others, arXiv
    /// 2103.06476). It uses the sum of squares about zero, which makes it exact, and not only
    /// asymptotic, when two bots play alike and so their differences are symmetric.
    pub(crate) fn per_match(&self) -> Estimate {
        let variance = self.squares + self.prior;
        let radius = (variance * (variance / self.prior / ERROR_RATE.powi(2)).ln()).sqrt();
        let end = |total: f64| (self.matches > 0.0).then_some(total / self.matches);
        Estimate {
            mean: end(self.sum).unwrap_or_default(),
            low: end(self.sum - radius),
            high: end(self.sum + radius),
        }
    }

    pub(crate) fn verdict(&self) -> Verdict {
        match self.per_match() {
            Estimate {
                high: Some(..0.0), ..
            } => Verdict::Better,
            Estimate { low: Some(low), .. } if low > 0.0 => Verdict::Worse,
            _ => Verdict::Undecided,
        }
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::{Deal, MistakeRate, Player, Session, Setup, Strategy};

    /// The points that a strategy loses from each seat on many seeds, against perfect play.
    fn population(strategy: Strategy) -> Vec<[f64; 2]> {
        let lost = |seed: u64, seat: Player| {
            let mut setup = Setup::new(Deal::new(20, 1..=100).unwrap().row(seed));
            (setup.strategy, setup.seed, setup.client_seat) = (strategy, seed, seat.other());
            let (mut session, _) = Session::start(setup).unwrap();
            while let Some(advice) = session.advice() {
                session.play(advice.best_move, None).unwrap();
            }
            session.summary().accuracy[seat].points_lost as f64
        };
        (0..20_000)
            .map(|seed| [Player::First, Player::Second].map(|seat| lost(seed, seat)))
            .collect()
    }

    fn fallible(rate: f64) -> Vec<[f64; 2]> {
        population(Strategy::Fallible(MistakeRate::new(rate).unwrap()))
    }

    fn mean(seeds: &[[f64; 2]]) -> f64 {
        seeds.as_flattened().iter().sum::<f64>() / (2 * seeds.len()) as f64
    }

    /// The share of 1,000 runs of up to `length` seeds that end with each verdict but undecided.
    fn verdicts(length: usize, mut difference: impl FnMut(&mut Rng) -> f64) -> [f64; 2] {
        let mut rng = Rng::with_seed(1);
        let mut run = |_| {
            let mut comparison = Comparison::new(99.0);
            let mut step = |_| {
                comparison.add_match(difference(&mut rng));
                comparison.end_seed();
                comparison.verdict()
            };
            (0..length)
                .map(&mut step)
                .find(|&verdict| verdict != Verdict::Undecided)
        };
        let ends: Vec<_> = (0..1000).filter_map(&mut run).collect();
        [Verdict::Better, Verdict::Worse]
            .map(|it| ends.iter().filter(|&&end| end == it).count() as f64 / 1000.0)
    }

    fn draw(rng: &mut Rng, seeds: &[[f64; 2]]) -> f64 {
        seeds[rng.usize(..seeds.len())].iter().sum()
    }

    #[test]
    fn intervals_cover_the_true_mean_for_weak_and_strong_bots() {
        let mut rng = Rng::with_seed(1);
        for seeds in [
            fallible(0.001),
            fallible(0.01),
            fallible(0.2),
            population(Strategy::Greedy),
        ] {
            let truth = mean(&seeds);
            for length in [5, 15, 50, 150, 500, 1500] {
                let (mut given, mut missed) = (0, 0);
                for _ in 0..1000 {
                    let mut losses = Losses::default();
                    for _ in 0..length {
                        let seed = seeds[rng.usize(..seeds.len())];
                        seed.into_iter().for_each(|lost| losses.add_match(lost));
                        losses.end_seed();
                    }
                    if let Estimate {
                        low: Some(low),
                        high: Some(high),
                        ..
                    } = losses.per_match()
                    {
                        given += 1;
                        missed += i32::from(!(low..=high).contains(&truth));
                    }
                }
                println!("mean {truth:.2}, {length} seeds: {missed} of {given} intervals miss");
                assert!(missed <= 50 && (given > 950 || length < 1500));
            }
        }
    }

    #[test]
    fn equal_bots_get_a_verdict_in_at_most_one_run_in_twenty() {
        for rate in [0.001, 0.01, 0.1, 0.5] {
            let seeds = fallible(rate);
            let [better, worse] = verdicts(5000, |rng| draw(rng, &seeds) - draw(rng, &seeds));
            println!("mistake rate {rate}: {better} better, {worse} worse");
            assert!(better + worse <= ERROR_RATE);
        }
        // These two lose the same on average, one a little each time and the other rarely but badly.
        let [better, worse] = verdicts(5000, |rng| if rng.u8(..100) == 0 { -99.0 } else { 1.0 });
        println!("unlike bots: {better} better, {worse} worse");
        assert!(better + worse <= ERROR_RATE);
    }

    #[test]
    fn a_bot_that_errs_half_as_often_is_shown_to_be_better() {
        let (new, old) = (fallible(0.05), fallible(0.1));
        let [better, worse] = verdicts(500, |rng| draw(rng, &new) - draw(rng, &old));
        assert!(better > 0.95 && worse == 0.0);
    }
}
