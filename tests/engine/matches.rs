//! Sessions, strategies, deals and reviews.

use std::collections::HashSet;

use coinrow::{
    Deal, MistakeRate, Move, Player, Position, Rejection, Row, Session, Setup, Side, Strategy,
    review,
};
use fastrand::Rng;

use crate::rows;

fn fallible(rate: f64) -> Strategy {
    Strategy::Fallible(MistakeRate::new(rate).unwrap())
}

fn setup(numbers: Vec<i64>, seat: Player, strategy: Strategy, seed: u64) -> Setup {
    let mut setup = Setup::new(Row::new(numbers).unwrap());
    (setup.client_seat, setup.strategy, setup.seed) = (seat, strategy, seed);
    setup
}

/// Plays to the end with client moves that depend on the ply alone.
fn play_out(setup: Setup) -> (Session, Vec<Move>) {
    let (mut session, opening) = Session::start(setup).unwrap();
    let mut moves = Vec::from_iter(opening);
    let side = |ply: u32| rows::random_side(&mut Rng::with_seed(ply.into()));
    while let Ok(turn) = session.play(side(session.position().ply()), None) {
        moves.extend(turn);
    }
    (session, moves)
}

fn opening(numbers: &[i64], strategy: Strategy) -> Side {
    Session::start(setup(numbers.to_vec(), Player::Second, strategy, 0))
        .unwrap()
        .1
        .unwrap()
        .side
}

#[test]
fn each_strategy_opens_as_described() {
    assert_eq!(opening(&[1, 5, 233, 7], Strategy::Optimal), Side::Left);
    assert_eq!(opening(&[1, 5, 233, 7], Strategy::Greedy), Side::Right);
    assert_eq!(opening(&[1, 5, 233, 7], fallible(1.0)), Side::Right);
    // The right end starts on the better places, 7 against 6, but the left one is the best move.
    assert_eq!(opening(&[3, 2, 2, 3, 1, 2], Strategy::Parity), Side::Right);
    assert_eq!(opening(&[3, 2, 2, 3, 1, 2], Strategy::Optimal), Side::Left);
    // On an odd count: 3 - |1 - 9| is less than 9 - |3 - 1|.
    assert_eq!(opening(&[3, 1, 9], Strategy::Parity), Side::Right);
    for strategy in [
        Strategy::Optimal,
        fallible(1.0),
        Strategy::Parity,
        Strategy::Greedy,
    ] {
        assert_eq!(opening(&[4, 1, 1, 4], strategy), Side::Left);
        assert_eq!(opening(&[4, 1, 4], strategy), Side::Left);
    }
}

#[test]
fn the_parity_strategy_follows_its_rule_at_every_ply() {
    let alt = |numbers: &[i64]| numbers.iter().rev().fold(0, |rest, number| number - rest);
    for (seed, seat) in (0..40).zip([Player::First, Player::Second].repeat(20)) {
        let numbers = rows::shaped("tie-rich", 15 + seed as usize / 2, seed);
        let mut position = rows::position(&numbers);
        for played in play_out(setup(numbers, seat, Strategy::Parity, 0)).1 {
            let (rest, last) = (position.remaining(), position.remaining().len() - 1);
            let is_left = match rest.len() % 2 {
                0 => alt(rest) >= 0,
                _ => rest[0] - alt(&rest[1..]).abs() >= rest[last] - alt(&rest[..last]).abs(),
            };
            assert!(
                played.player == seat || (played.side == Side::Left) == is_left,
                "{rest:?}"
            );
            position.take(played.side);
        }
    }
}

#[test]
fn chance_follows_its_rate() {
    let engine_moves = |strategy| {
        let moves = play_out(setup(
            rows::shaped("sorted", 20_000, 1),
            Player::First,
            strategy,
            7,
        ))
        .1;
        moves
            .into_iter()
            .filter(|played| played.player == Player::Second)
    };
    let mistakes = |rate| {
        engine_moves(fallible(rate))
            .filter(|played| played.points_lost > 0)
            .count()
    };
    assert_eq!(mistakes(0.0), 0);
    assert!((1900..2100).contains(&mistakes(0.2)));
    assert!(mistakes(1.0) > 9990);
    let lefts = engine_moves(Strategy::Random).filter(|played| played.side == Side::Left);
    assert!((4850..5150).contains(&lefts.count()));
}

/// Clients resume across releases, so these values may never change.
#[test]
fn seeded_play_has_a_fixed_signature() {
    assert_eq!(
        Deal::new(8, 1..=100).unwrap().row(42).numbers(),
        [6, 29, 20, 59, 1, 29, 25, 83]
    );
    assert_eq!(
        Deal::new(2, -(1 << 60)..=1 << 60)
            .unwrap()
            .row(u64::MAX)
            .numbers(),
        [-30098802568103178, 552758714514950302]
    );
    let letters = |strategy| -> String {
        let (mut session, _) =
            Session::start(setup((0..48).collect(), Player::First, strategy, 42)).unwrap();
        let replies = (0..24).map(|_| session.play(Side::Left, None).unwrap()[1].side);
        replies
            .map(|side| if side == Side::Left { 'L' } else { 'R' })
            .collect()
    };
    assert_eq!(letters(Strategy::Random), "RLRRRRRLLLLRRLRRRLRLRRRL");
    assert_eq!(letters(fallible(0.25)), "RRRRLLLRRRRRRRLLRRRRLRRL");
}

#[test]
fn a_deal_covers_its_range_and_no_more() {
    let mut numbers = Deal::new(1000, -2..=2).unwrap().row(1).numbers().to_vec();
    numbers.sort_unstable();
    numbers.dedup();
    assert_eq!(numbers, [-2, -1, 0, 1, 2]);
    assert_eq!(
        Deal::new(1, 1 << 61..=1 << 61).unwrap().row(1).numbers(),
        [1 << 61]
    );
    assert!(Deal::new(1, i64::MIN..=i64::MAX).is_err());
}

#[test]
fn a_match_resumes_from_every_cut_and_its_review_agrees() {
    let strategies = [
        Strategy::Optimal,
        fallible(0.3),
        Strategy::Parity,
        Strategy::Greedy,
        Strategy::Random,
    ];
    for (seed, strategy) in (0..).zip(strategies) {
        for (length, seat) in [
            (1, Player::Second),
            (20, Player::First),
            (21, Player::Second),
            (520, Player::First),
        ] {
            let fresh = setup(rows::shaped("tie-rich", length, seed), seat, strategy, seed);
            let (unbroken, moves) = play_out(fresh.clone());
            let sides: Vec<Side> = moves.iter().map(|played| played.side).collect();
            for cut in 0..=length {
                let mut resume = fresh.clone();
                resume.moves = sides[..cut].to_vec();
                let (resumed, rest) = play_out(resume);
                assert_eq!(rest, moves[cut..]);
                assert_eq!(resumed.summary(), unbroken.summary());
            }
            let review = review(fresh.row, &sides).unwrap();
            assert_eq!((review.moves, review.summary), (moves, unbroken.summary()));
        }
    }
}

#[test]
fn a_rejection_changes_nothing() {
    let (mut session, _) = Session::start(Setup::new(Row::new(vec![1, 2]).unwrap())).unwrap();
    let before = session.position().clone();
    assert_eq!(
        session.play(Side::Left, Some(2)),
        Err(Rejection::WrongPly {
            named: 2,
            current: 0
        })
    );
    assert_eq!(session.position(), &before);
    assert_eq!(session.play(Side::Left, Some(0)).unwrap().len(), 2);
    assert_eq!(session.play(Side::Left, None), Err(Rejection::Finished));
}

#[test]
fn a_tied_move_is_no_mistake_and_points_lost_saturate() {
    let tied = review(Row::new(vec![3, 3]).unwrap(), &[Side::Right])
        .unwrap()
        .summary;
    assert_eq!(
        (
            tied.outcome,
            tied.accuracy.first.moves,
            tied.accuracy.first.mistakes
        ),
        (None, 1, 0)
    );

    let mut numbers = vec![0; 20];
    numbers[0] = 1 << 61;
    let accuracy = review(Row::new(numbers).unwrap(), &[Side::Right; 20])
        .unwrap()
        .summary
        .accuracy;
    assert_eq!(
        (accuracy.first.mistakes, accuracy.first.points_lost),
        (10, i64::MAX)
    );
}

#[test]
fn a_cloned_session_goes_on_as_its_original_would_and_leaves_that_alone() {
    // The longer row has links in place of a table.
    for (seed, length) in (0..20).flat_map(|seed| [(seed, 21), (seed, 600)]) {
        let numbers = rows::shaped("random", length, seed);
        let setup = setup(numbers, Player::Second, fallible(0.3), seed);
        let (mut session, _) = Session::start(setup).unwrap();
        let mut rng = Rng::with_seed(seed);
        while let Some(advice) = session.advice() {
            let side = rows::random_side(&mut rng);
            let tried = [side, side.other()].map(|it| session.clone().play(it, None).unwrap());
            assert_eq!(tried[1][0].margin, advice.values[side.other()].margin);
            assert_eq!(session.play(side, None).unwrap(), tried[0]);
        }
    }
}

#[test]
fn rows_and_positions_are_keys_by_their_values() {
    use Side::{Left, Right};
    let row = || Row::new(vec![1, 2, 2, 1, 2, 2, 1]).unwrap();
    assert_eq!(HashSet::from([row(), row()]).len(), 1);
    let after = |moves: [Side; 4]| Position::after(row(), &moves).unwrap();
    // The first two leave the same numbers and scores, and the third leaves other scores.
    let positions = [
        after([Left, Left, Right, Right]),
        after([Right, Right, Left, Left]),
        after([Left, Right, Left, Right]),
    ];
    assert_eq!(HashSet::from(positions).len(), 2);
}
