//! Seeded simulations of the rating's interval and of the verdict, on real games.

use fastrand::Rng;

use super::Verdict;
use super::betting::BettingTest;
use super::bounds::score_bound;
use super::points_lost::PointsLost;
use super::sign_flip;
use crate::analysis::GradedGame;
use crate::arena::lineup::{Contestant, Mover, Role};
use crate::{Deal, MistakeRate, Player, Strategy};

const RUNS: usize = 400;

/// The points that a bot loses from each seat, on each of many seeds, against perfect play.
type Population = Vec<[f64; 2]>;

fn short_rows() -> Deal {
    Deal::new(20, 1..=100).unwrap()
}

fn fallible(rate: f64) -> Strategy {
    Strategy::Fallible(MistakeRate::new(rate).unwrap())
}

fn population(deal: &Deal, strategy: Strategy, dice: u64) -> Population {
    let lost = |seed: u64, seat: Player| {
        let mut game = GradedGame::new(deal.row(seed));
        while let Some(mover) = game.position().to_move() {
            let strategy = if mover == seat {
                strategy
            } else {
                Strategy::Optimal
            };
            game.play(strategy.choose(&game, seed ^ dice << 32).unwrap());
        }
        game.summary().accuracy[seat].points_lost as f64
    };
    let seeds = 0..400_000 / deal.length() as u64;
    seeds
        .map(|seed| [Player::First, Player::Second].map(|seat| lost(seed, seat)))
        .collect()
}

fn mean(seeds: &Population) -> f64 {
    seeds.as_flattened().iter().sum::<f64>() / (2 * seeds.len()) as f64
}

fn bound(deal: &Deal) -> f64 {
    let opponent = Contestant::new(
        String::new(),
        Role::Opponent,
        Mover::BuiltIn(Strategy::Optimal),
    );
    score_bound(deal, &opponent)
}

/// How each of many runs of up to `seeds` seeds ends, and after how many.
fn runs(bound: f64, seeds: usize, mut gain: impl FnMut(&mut Rng) -> f64) -> Vec<(Verdict, usize)> {
    let mut rng = Rng::with_seed(1);
    let run = |_| {
        let mut comparison = BettingTest::new(bound);
        for played in 1..=seeds {
            comparison.add_row(gain(&mut rng));
            if comparison.verdict(1) != Verdict::Undecided {
                return (comparison.verdict(1), played);
            }
        }
        (Verdict::Undecided, seeds)
    };
    (0..RUNS).map(run).collect()
}

fn share(runs: &[(Verdict, usize)], verdict: Verdict) -> f64 {
    runs.iter().filter(|run| run.0 == verdict).count() as f64 / runs.len() as f64
}

/// How much more the new bot scores than the old on a random seed.
fn gain(rng: &mut Rng, new: &Population, old: &Population) -> f64 {
    let seed = rng.usize(..new.len());
    old[seed].iter().sum::<f64>() - new[seed].iter().sum::<f64>()
}

#[test]
fn intervals_cover_the_true_mean_for_weak_and_strong_bots() {
    let mut rng = Rng::with_seed(1);
    for strategy in [
        fallible(0.001),
        fallible(0.01),
        fallible(0.2),
        Strategy::Greedy,
    ] {
        let seeds = population(&short_rows(), strategy, 0);
        let truth = mean(&seeds);
        for length in [5, 15, 50, 150, 500, 1500] {
            let mut given = 0;
            let mut missed = 0;
            for _ in 0..1000 {
                let mut losses = PointsLost::default();
                for _ in 0..length {
                    let seed = seeds[rng.usize(..seeds.len())];
                    losses.add_row(seed.iter().sum(), 2.0);
                }
                let estimate = losses.per_match().unwrap();
                if let Some((low, high)) = estimate.low.zip(estimate.high) {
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
    let bound = bound(&short_rows());
    for rate in [0.01, 0.1, 0.5] {
        let [one, other] = [0, 1].map(|dice| population(&short_rows(), fallible(rate), dice));
        let either_way =
            |rng: &mut Rng| gain(rng, &one, &other) * if rng.bool() { 1.0 } else { -1.0 };
        let undecided = share(&runs(bound, 2000, either_way), Verdict::Undecided);
        println!("mistake rate {rate}: {undecided} undecided");
        assert!(undecided >= 0.95);
    }
}

#[test]
fn a_bot_that_rarely_plays_its_worst_is_seldom_called_better_than_a_steady_one() {
    let long_rows = Deal::new(100, 1..=10_000).unwrap();
    for deal in [Deal::new(4, 1..=100).unwrap(), short_rows(), long_rows] {
        let bound = bound(&deal);
        let worst = population(&deal, fallible(1.0), 0);
        for rate in [0.01, 0.1] {
            let steady = population(&deal, fallible(rate), 0);
            // It is perfect on most rows, and plays its worst on just enough to be no better.
            let chance = mean(&steady) / mean(&worst);
            let real = runs(bound, 2000, |rng| {
                let seed = rng.usize(..steady.len());
                let lost = if rng.f64() < chance {
                    worst[seed]
                } else {
                    [0.0; 2]
                };
                steady[seed].iter().sum::<f64>() - lost.iter().sum::<f64>()
            });
            // No real bot is as bad as this one, which loses all that the bound allows.
            let usual_gain = 2.0 * mean(&steady);
            let chance = usual_gain / (usual_gain + bound);
            let worst = runs(bound, 2000, |rng| {
                if rng.f64() < chance {
                    -bound
                } else {
                    usual_gain
                }
            });

            let [real, worst] = [real, worst].map(|runs| share(&runs, Verdict::Better));
            println!("{deal:?}, mistake rate {rate}: {real} better, and {worst} at the bound");
            assert!(real <= 0.05 && worst <= 0.05);
        }
    }
}

#[test]
fn a_better_bot_is_shown_to_be_so_soon() {
    let bound = bound(&short_rows());
    for (new, old, most_seeds) in [
        (Strategy::Optimal, Strategy::Greedy, 100),
        (Strategy::Greedy, Strategy::Random, 100),
        (fallible(0.05), fallible(0.1), 400),
        (fallible(0.01), fallible(0.02), 2000),
    ] {
        let populations =
            [(new, 0), (old, 1)].map(|(bot, dice)| population(&short_rows(), bot, dice));
        let mut ends = runs(bound, 10_000, |rng| {
            gain(rng, &populations[0], &populations[1])
        });
        ends.sort_by_key(|end| end.1);
        let median = ends[RUNS / 2].1;
        println!("{new:?} against {old:?}: {median} seeds, with a bound of {bound}");
        assert!(share(&ends, Verdict::Better) > 0.99 && median <= most_seeds);
    }
}

#[test]
fn the_rows_that_an_undecided_run_asks_for_are_about_those_that_decide_it() {
    let bound = bound(&short_rows());
    let [new, old] =
        [(0.05, 0), (0.1, 1)].map(|(rate, dice)| population(&short_rows(), fallible(rate), dice));
    let mut taken: Vec<usize> = runs(bound, 10_000, |rng| gain(rng, &new, &old))
        .iter()
        .map(|run| run.1)
        .collect();
    let mut rng = Rng::with_seed(2);
    let mut asked: Vec<usize> = (0..RUNS)
        .map(|_| {
            let mut test = BettingTest::new(bound);
            (0..50).for_each(|_| test.add_row(gain(&mut rng, &new, &old)));
            test.rows_needed().map_or(usize::MAX, |rows| rows as usize)
        })
        .collect();
    taken.sort();
    asked.sort();
    let ratio = asked[RUNS / 2] as f64 / taken[RUNS / 2] as f64;
    assert!((0.7..1.5).contains(&ratio), "{ratio}");
}

#[test]
fn equal_bots_get_a_verdict_on_at_most_one_file_in_twenty() {
    let mut rng = Rng::with_seed(1);
    for rate in [0.01, 0.5] {
        let [one, other] = [0, 1].map(|dice| population(&short_rows(), fallible(rate), dice));
        // Each row's numbers are up to `10^digits` times as large as usual.
        for (rows, digits) in [(8, 0), (30, 0), (200, 0), (30, 12)] {
            let is_decided = |_: &usize| {
                let mut row = || gain(&mut rng, &one, &other) * 10_f64.powi(rng.i32(0..=digits));
                sign_flip::verdict(&Vec::from_iter((0..rows).map(|_| row())), 1)
                    != Verdict::Undecided
            };
            let decided = (0..2000).filter(is_decided).count();
            println!(
                "mistake rate {rate}, {rows} rows, {digits} digits: {decided} of 2000 decided"
            );
            assert!(decided <= 100);
        }
    }
}

#[test]
fn a_file_decides_once_six_rows_agree_whatever_their_sizes() {
    let rows = [1e18, 1.0, 0.0, 7.0, 2.0, 1.0, 30.0];
    assert_eq!(sign_flip::verdict(&rows[..6], 1), Verdict::Undecided);
    assert_eq!(sign_flip::verdict(&rows, 1), Verdict::Better);
    assert_eq!(sign_flip::verdict(&rows.map(|it| -it), 1), Verdict::Worse);
    assert_eq!(sign_flip::verdict(&[], 1), Verdict::Undecided);
}
