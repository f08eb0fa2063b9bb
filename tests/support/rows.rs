//! Rows of every shape that matters to the solvers.

use coinrow::{Method, Position, PredictError, PredictOptions, Prediction, Row, Side, predict};
use fastrand::Rng;

pub const SHAPES: [&str; 9] = [
    "random", "tie-rich", "sorted", "valley", "hill", "constant", "sawtooth", "cliff", "notched",
];

pub fn shaped(shape: &str, length: usize, seed: u64) -> Vec<i64> {
    let (mut rng, length) = (Rng::with_seed(seed), length as i64);
    let number = |place: i64| match shape {
        "random" => rng.i64(0..100_000),
        "tie-rich" => rng.i64(-1..=2),
        "sorted" => 4 * place + rng.i64(0..=4),
        "valley" => 2 * (2 * place - length).abs() + rng.i64(0..=4),
        "hill" => 2 * (length - (2 * place - length).abs()) + rng.i64(0..=4),
        "constant" => 7,
        "sawtooth" => place % (37 + seed as i64 % 64),
        // In these two, a zero hides a long slope, which one move then uncovers whole.
        "cliff" => (length - place) % length,
        "notched" if place == 4 || place == length - 5 => 0,
        "notched" => (place - length / 2).abs(),
        _ => panic!("no shape is called {shape}"),
    };
    (0..length).map(number).collect()
}

/// The row of Project Euler's problem 477.
pub fn euler_477(length: usize) -> impl Iterator<Item = i64> {
    std::iter::successors(Some(0), |s| Some((s * s + 45) % 1_000_000_007)).take(length)
}

pub fn random_side(rng: &mut Rng) -> Side {
    if rng.bool() { Side::Left } else { Side::Right }
}

pub fn position(numbers: &[i64]) -> Position {
    Position::new(Row::new(numbers.to_vec()).unwrap())
}

pub fn solve(position: &Position) -> Prediction {
    predict(position, PredictOptions::default()).unwrap()
}

pub fn solve_with(position: &Position, method: Method) -> Result<Prediction, PredictError> {
    let mut options = PredictOptions::default();
    options.method = method;
    predict(position, options)
}
