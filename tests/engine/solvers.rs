//! Predictions: every method against the definition, and against published answers.

use coinrow::{
    Method, Outcome, Position, PredictError, PredictOptions, Row, RowError, Side, predict, review,
};
use fastrand::Rng;

use crate::rows::{self, SHAPES, position, solve, solve_with};

/// Every row of up to `longest` numbers from -1 to 2.
fn small_rows(longest: u32) -> impl Iterator<Item = Vec<i64>> {
    let row = |length, code: i64| {
        (0..length)
            .map(|place| (code >> (2 * place) & 3) - 1)
            .collect()
    };
    (1..=longest).flat_map(move |length| (0..4_i64.pow(length)).map(move |code| row(length, code)))
}

#[test]
fn known_rows() {
    for (numbers, outcome, scores) in [
        (&[1, 5, 2][..], Outcome::SecondWins, (3, 5)),
        (&[1, 5, 233, 7], Outcome::FirstWins, (234, 12)),
        (&[1, 1], Outcome::Draw, (1, 1)),
        (&[0], Outcome::Draw, (0, 0)),
        (&[-5], Outcome::SecondWins, (-5, 0)),
        (&[-5, 3], Outcome::FirstWins, (3, -5)),
    ] {
        let prediction = solve(&position(numbers));
        assert_eq!(prediction.outcome, outcome);
        assert_eq!(
            (
                prediction.final_scores.first,
                prediction.final_scores.second
            ),
            scores
        );
    }
}

#[test]
fn project_euler_477() {
    for (length, score) in [
        (2, 45),
        (4, 4_284_990),
        (100, 26_365_463_243),
        (10_000, 2_495_838_522_951),
    ] {
        let position = position(&rows::euler_477(length).collect::<Vec<_>>());
        for method in [Method::Table, Method::Linear] {
            assert_eq!(
                solve_with(&position, method).unwrap().final_scores.first,
                score
            );
        }
    }
}

#[test]
fn methods_agree_with_the_recursion_on_every_small_row() {
    for numbers in small_rows(8) {
        let position = position(&numbers);
        let expected = solve_with(&position, Method::Recursion);
        assert_eq!(
            solve_with(&position, Method::Table),
            expected,
            "{numbers:?}"
        );
        assert_eq!(
            solve_with(&position, Method::Linear),
            expected,
            "{numbers:?}"
        );
    }
}

#[test]
fn the_table_and_the_linear_solver_agree_on_seeded_rows() {
    let mut rng = Rng::with_seed(1);
    for seed in 0..20 {
        for shape in SHAPES {
            let length = if seed < 18 {
                rng.usize(1..300)
            } else {
                rng.usize(2040..4200)
            };
            // Scaled up, a row takes the table's 64-bit path.
            let scale = if seed % 2 == 0 { 1 } else { -(1 << 30) };
            let numbers: Vec<i64> = rows::shaped(shape, length, seed)
                .iter()
                .map(|n| n * scale)
                .collect();
            let position = position(&numbers);
            assert_eq!(
                solve_with(&position, Method::Table),
                Ok(solve(&position)),
                "{shape} {seed}"
            );
        }
    }
}

#[test]
fn nothing_overflows_at_the_limits() {
    for total in [i32::MAX.into(), 1 << 31, Row::MAX_MAGNITUDE as i64] {
        for weights in small_rows(5).filter(|weights| weights.iter().any(|&weight| weight != 0)) {
            let unit = total / weights.iter().map(|weight| weight.abs()).sum::<i64>();
            let position = position(
                &weights
                    .iter()
                    .map(|weight| weight * unit)
                    .collect::<Vec<_>>(),
            );
            let expected = solve(&rows::position(&weights)).margin * unit;
            for method in [Method::Recursion, Method::Table, Method::Linear] {
                assert_eq!(solve_with(&position, method).unwrap().margin, expected);
            }
        }
    }
    for sign in [1, -1] {
        for place in [0, 1, 2, 1500, 2999] {
            let mut numbers = vec![0; 3000];
            numbers[place] = sign << 61;
            let moves = review(Row::new(numbers.clone()).unwrap(), &[Side::Right; 3000])
                .unwrap()
                .moves;
            assert_eq!(
                moves[0].margin + 2 * moves[0].points_lost,
                solve(&position(&numbers)).margin
            );
        }
    }
    assert_eq!(
        Row::new(vec![1 << 61, -1]),
        Err(RowError::TooLarge((1 << 61) + 1))
    );
    assert_eq!(
        Row::new(vec![i64::MIN; 4]),
        Err(RowError::TooLarge(1 << 65))
    );
    assert_eq!(Row::new(vec![]), Err(RowError::Empty));
}

#[test]
fn the_parity_plan_keeps_its_lead_against_every_reply() {
    fn worst_margin(mut position: Position) -> i64 {
        let Some(plan) = solve(&position).parity else {
            return position.scores().first - position.scores().second;
        };
        position.take(plan.first_move);
        let after = |reply| {
            let mut position = position.clone();
            position.take(reply);
            worst_margin(position)
        };
        after(Side::Left).min(after(Side::Right))
    }
    for numbers in small_rows(8) {
        let plan = solve(&position(&numbers)).parity;
        assert_eq!(plan.is_some(), numbers.len() % 2 == 0);
        if let Some(plan) = plan {
            let evens: i64 = numbers.iter().step_by(2).sum();
            assert_eq!(
                plan.guaranteed_lead,
                (2 * evens - numbers.iter().sum::<i64>()).abs()
            );
            assert!(
                worst_margin(position(&numbers)) >= plan.guaranteed_lead,
                "{numbers:?}"
            );
        }
    }
}

#[test]
fn the_table_holds_the_lead_of_every_window() {
    let numbers = rows::shaped("tie-rich", 40, 1);
    let mut options = PredictOptions::default();
    options.include_table = true;
    let after_one = Position::after(Row::new(numbers.clone()).unwrap(), &[Side::Left]).unwrap();
    let table = predict(&after_one, options).unwrap().table;
    let lead = |start: usize, end: usize| solve(&position(&numbers[start..=end])).margin;
    let expected: Vec<Vec<i64>> = (1..40)
        .map(|start| (start..40).map(|end| lead(start, end)).collect())
        .collect();
    assert_eq!(table, expected);
}

#[test]
fn the_line_is_the_best_move_at_every_ply() {
    let mut options = PredictOptions::default();
    options.include_line = true;
    for shape in SHAPES {
        for length in [1, 30, 512, 513, 900] {
            let mut position = position(&rows::shaped(shape, length, 1));
            let prediction = predict(&position, options).unwrap();
            for side in prediction.line {
                assert_eq!(
                    side,
                    solve(&position).advice.unwrap().best_move,
                    "{shape} {length}"
                );
                position.take(side);
            }
            assert_eq!(position.scores(), prediction.final_scores);
            assert_eq!(position.outcome(), Some(prediction.outcome));
        }
    }
}

#[test]
fn long_games_are_valued_exactly_as_the_table_values_them() {
    for (seed, shape) in (0..).zip(SHAPES.repeat(6)) {
        let mut rng = Rng::with_seed(seed);
        let row = Row::new(rows::shaped(shape, rng.usize(513..700), seed)).unwrap();
        let numbers = row.numbers();
        // The textbook table: lead[i][j] is the lead on numbers i..j.
        let mut lead = vec![vec![0; numbers.len() + 1]; numbers.len() + 1];
        for i in (0..numbers.len()).rev() {
            for j in i + 1..=numbers.len() {
                lead[i][j] = (numbers[i] - lead[i + 1][j]).max(numbers[j - 1] - lead[i][j - 1]);
            }
        }
        let leftward = rng.f64();
        let sides: Vec<Side> = numbers
            .iter()
            .map(|_| {
                if rng.f64() < leftward {
                    Side::Left
                } else {
                    Side::Right
                }
            })
            .collect();
        let (mut i, mut j) = (0, numbers.len());
        for played in review(row.clone(), &sides).unwrap().moves {
            let best = lead[i][j];
            (i, j) = if played.side == Side::Left {
                (i + 1, j)
            } else {
                (i, j - 1)
            };
            assert_eq!(
                2 * played.points_lost,
                best - (played.number - lead[i][j]),
                "{shape} {seed}"
            );
        }
        assert_eq!(i, j);
    }
}

#[test]
fn costly_options_stop_at_their_limits() {
    let zeros = |length| position(&vec![0; length]);
    assert!(solve_with(&zeros(24), Method::Recursion).is_ok());
    assert_eq!(
        solve_with(&zeros(25), Method::Recursion),
        Err(PredictError::RecursionTooLong(25))
    );
    assert_eq!(
        solve_with(&zeros(10_001), Method::Table),
        Err(PredictError::TableTooLong(10_001))
    );
    let mut options = PredictOptions::default();
    options.include_table = true;
    assert_eq!(predict(&zeros(512), options).unwrap().table.len(), 512);
    assert_eq!(
        predict(&zeros(513), options),
        Err(PredictError::TableTooLarge(513))
    );
}
