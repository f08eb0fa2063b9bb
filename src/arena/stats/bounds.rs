//! The most that two bots can differ by on one row, which the betting test needs to know.

use super::best_response::score_range;
use crate::arena::lineup::Contestant;
use crate::game::{Player, Row};
use crate::play::Deal;

/// The DP is run only while the count of rows, times the square of their length, is within this.
const DP_BUDGET: usize = 1 << 24;

/// The sample has its own seeds, so it does not depend on which rows are played.
const FIRST_SAMPLE_SEED: u64 = 1 << 63;

/// How many dealt rows are looked at. Long rows vary less, so fewer of them will do.
const MOST_SAMPLES: usize = 2000;
const FEWEST_SAMPLES: usize = 16;

/// The most that two bots' scores can differ by over a row's two matches, on a sample of the
/// deal's rows. A row may rarely exceed it a little, which the betting test leaves room for.
pub(in crate::arena) fn score_bound(deal: &Deal, opponent: &Contestant) -> f64 {
    let affordable = DP_BUDGET / deal.length().saturating_pow(2);
    let samples = affordable.clamp(FEWEST_SAMPLES, MOST_SAMPLES);
    let bound = |row: &Row, seed: u64| match opponent.strategy().filter(|_| samples <= affordable) {
        Some(strategy) => [Player::First, Player::Second]
            .map(|seat| score_range(row, seat, strategy, seed))
            .iter()
            .sum(),
        // Against perfect play, a bot's two scores add up to at most the row's sum. No play brings
        // their total further below that sum than this gap.
        None if opponent.is_perfect() => gap_between_halves(row),
        None => 2.0 * gap_between_halves(row),
    };
    let seeds = (FIRST_SAMPLE_SEED..).take(samples);
    seeds
        .map(|seed| bound(&deal.row(seed), seed))
        .fold(0.0, f64::max)
}

/// The sum of the larger half of the numbers minus that of the smaller half.
/// No two scores from one seat differ by more.
fn gap_between_halves(row: &Row) -> f64 {
    let mut numbers = row.numbers().to_vec();
    numbers.sort_unstable();
    let half = numbers.len() / 2;
    let smaller: i64 = numbers[..half].iter().sum();
    let larger: i64 = numbers[numbers.len() - half..].iter().sum();
    (larger - smaller) as f64
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::play::Strategy;

    #[test]
    fn no_game_passes_the_bounds_that_need_no_dp() {
        for seed in 0..5000 {
            let length = 1 + seed % 30;
            let row = Deal::new(length as u32, -1..=1 + (seed % 7) as i64)
                .unwrap()
                .row(seed);
            for seat in [Player::First, Player::Second] {
                assert!(
                    score_range(&row, seat, Strategy::Random, seed) <= gap_between_halves(&row)
                );
            }
            let against_perfect = |seat| score_range(&row, seat, Strategy::Optimal, seed);
            assert!(
                against_perfect(Player::First) + against_perfect(Player::Second)
                    <= gap_between_halves(&row)
            );
        }
    }
}
