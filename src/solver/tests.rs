//! Checks the solvers against each other. The public API never uses the links on short rows,
//! nor fusion on short rows of small numbers.

use super::{Oracle, fusion, recursion, short};
use crate::game::Side;

fn follow(numbers: &[i64], moves: impl Iterator<Item = Side>) {
    let (mut table, mut links) = (Oracle::with_table(numbers), Oracle::with_links(numbers));
    let mut rest = numbers;
    for side in moves {
        assert_eq!(
            links.replies(rest),
            table.replies(rest),
            "{numbers:?}\n{links:?}"
        );
        table.advance(side);
        links.advance(side);
        rest = if side == Side::Left {
            &rest[1..]
        } else {
            &rest[..rest.len() - 1]
        };
    }
}

#[test]
fn links_match_the_table_in_every_game_on_every_small_row() {
    for length in 1..=7 {
        for code in 0..4_i64.pow(length) {
            let numbers: Vec<i64> = (0..length).map(|i| (code >> (2 * i) & 3) - 1).collect();
            assert_eq!(
                Oracle::with_table(&numbers).replies(&numbers),
                recursion::replies(&numbers)
            );
            assert_eq!(fusion::replies(&numbers), recursion::replies(&numbers));
            for game in 0..1 << (length - 1) {
                let moves = (0..length).map(|ply| [Side::Left, Side::Right][game >> ply & 1]);
                follow(&numbers, moves);
            }
        }
    }
}

#[test]
fn links_match_the_table_on_seeded_rows_rich_in_ties() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let spread = rng.i64(1..12);
        let numbers: Vec<i64> = (0..rng.usize(1..60))
            .map(|_| rng.i64(-spread..=spread))
            .collect();
        let leftward = rng.f64();
        let moves = numbers
            .iter()
            .map(|_| [Side::Left, Side::Right][usize::from(rng.f64() > leftward)]);
        follow(&numbers, moves);
    }
}

#[test]
fn sweeps_match_the_links_on_rows_of_many_blocks() {
    let mut rng = fastrand::Rng::with_seed(2);
    for _ in 0..300 {
        let (spread, drift) = (1 << rng.u32(0..20), rng.i64(-1..=1) * rng.i64(0..3));
        let length = rng.i64(2000..9000);
        let numbers: Vec<i64> = (0..length)
            .map(|i| i * drift + rng.i64(0..=spread))
            .collect();
        assert_eq!(
            fusion::replies(&numbers),
            Oracle::with_links(&numbers).replies(&numbers)
        );
    }
}

#[test]
fn copied_slopes_match_the_links_on_rows_of_slopes_and_plateaus() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..1500 {
        let (mut numbers, mut height) = (Vec::new(), 0);
        for _ in 0..rng.usize(1..5) {
            let (sign, step, longest) = (rng.i64(-1..=1), rng.i64(0..4), 1 << rng.u32(1..12));
            height += rng.i64(-1..=1) * rng.i64(0..500);
            numbers.extend((0..rng.usize(1..longest)).map(|_| {
                height += sign * rng.i64(0..=step);
                height
            }));
        }
        assert_eq!(
            fusion::replies(&numbers),
            Oracle::with_links(&numbers).replies(&numbers)
        );
    }
}

#[test]
fn long_climbs_match_the_table_however_the_two_slopes_interleave() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut slope = || {
            let (mut height, step) = (1, 1 << rng.u32(0..7));
            let mut numbers: Vec<i64> = (0..rng.usize(..200))
                .map(|_| {
                    height += rng.i64(0..=step);
                    height
                })
                .collect();
            numbers.insert(numbers.len().saturating_sub(rng.usize(..6)), 0);
            numbers
        };
        let numbers: Vec<i64> = slope().into_iter().rev().chain(slope()).collect();
        follow(
            &numbers,
            numbers
                .iter()
                .map(|_| [Side::Left, Side::Right][rng.usize(..2)]),
        );
    }
}

#[test]
fn the_short_solver_and_fusion_match_the_table_up_to_the_short_solvers_limits() {
    let mut rng = fastrand::Rng::with_seed(5);
    for _ in 0..50_000 {
        let most = (1 << rng.choice([1, 2, 7, 26, 27]).unwrap()) - 1;
        let is_extreme = rng.bool();
        let numbers = Vec::from_iter((0..rng.usize(1..=34)).map(|_| match is_extreme {
            true => rng.choice([-most, most]).unwrap(),
            false => rng.i64(-most..=most),
        }));
        let expected = Oracle::with_table(&numbers).replies(&numbers);
        let fits = numbers.len() <= 32 && numbers.iter().all(|it| it.abs() < 1 << 26);
        assert_eq!(
            short::replies(&numbers),
            fits.then_some(expected),
            "{numbers:?}"
        );
        assert_eq!(fusion::replies(&numbers), expected, "{numbers:?}");
    }
}
