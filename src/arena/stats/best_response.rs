//! What a player can score on a row against a built-in strategy, found by dynamic programming.
//!
//! As in the engine's table, a diagonal has one cell for each window of one length. A cell holds
//! the window's lead, which the strategy may look at, and what the player goes on to score from it.

use crate::game::{BySide, Player, Row, Side};
use crate::play::{Policy, PositionFeatures, Strategy};

/// The longest row whose best score is found. The DP's time grows with the square of the length.
pub(crate) const MAX_SOLVED_LENGTH: usize = 512;

/// The highest score that a player in `seat` can expect, averaged over the opponent's random moves.
pub(in crate::arena) fn best_score(row: &Row, seat: Player, opponent: Strategy) -> f64 {
    let expected = |policy: Policy, _ply: u32, scores: BySide<f64>| {
        let usual = scores[policy.usual_move];
        usual + policy.chance_of_other * (scores[policy.usual_move.other()] - usual)
    };
    solve(row.numbers(), 0, seat, opponent, f64::max, expected)
}

/// The highest possible score in `seat` minus the lowest. `seed` fixes the opponent's random moves.
pub(in crate::arena) fn score_range(row: &Row, seat: Player, opponent: Strategy, seed: u64) -> f64 {
    let drawn = |policy: Policy, ply: u32, scores: BySide<f64>| scores[policy.draw(seed, ply)];
    // Scores can be so large that a small difference between two would be rounded away.
    let base = row.numbers()[0];
    let extreme = |aim: fn(f64, f64) -> f64| solve(row.numbers(), base, seat, opponent, aim, drawn);
    extreme(f64::max) - extreme(f64::min)
}

#[derive(Clone, Copy, Default)]
struct Cell {
    lead: i64,
    alternating_sum: i64,
    score: f64,
}

/// The score of a player in `seat` who applies `aim`, such as `max`, to the scores of its two
/// moves. `reply` gives its score at the opponent's turn, from the policy, the ply and its score
/// after each move. `base` is subtracted from each number that it takes.
fn solve(
    numbers: &[i64],
    base: i64,
    seat: Player,
    opponent: Strategy,
    aim: impl Fn(f64, f64) -> f64,
    reply: impl Fn(Policy, u32, BySide<f64>) -> f64,
) -> f64 {
    let mut cells = vec![Cell::default(); numbers.len() + 1];
    for count in 1..=numbers.len() {
        let ply = numbers.len() - count;
        let is_own_turn = ply.is_multiple_of(2) == (seat == Player::First);
        for start in 0..=ply {
            let ends = BySide {
                left: numbers[start],
                right: numbers[start + count - 1],
            };
            // These two cells still hold the previous diagonal.
            let after = BySide {
                left: cells[start + 1],
                right: cells[start],
            };
            let leads = BySide::from_fn(|side| ends[side] - after[side].lead);
            let lead = leads.left.max(leads.right);
            let alternating_sum = ends.left - after.left.alternating_sum;
            let score = if is_own_turn {
                let score_of = |side: Side| (ends[side] - base) as f64 + after[side].score;
                aim(score_of(Side::Left), score_of(Side::Right))
            } else {
                let policy = opponent.policy(PositionFeatures {
                    ends,
                    count,
                    alternating_sum,
                    points_lost: BySide::from_fn(|side| (lead - leads[side]) / 2),
                });
                reply(
                    policy,
                    ply as u32,
                    BySide::from_fn(|side| after[side].score),
                )
            };
            cells[start] = Cell {
                lead,
                alternating_sum,
                score,
            };
        }
    }
    cells[0].score
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::GradedGame;
    use crate::play::{Deal, MistakeRate};

    fn game_after(row: &Row, moves: &[Side]) -> GradedGame {
        let mut game = GradedGame::new(row.clone());
        moves.iter().for_each(|&side| _ = game.play(side));
        game
    }

    /// Tries both moves at each turn, and weighs the opponent's by `chance_of_left`.
    fn search(
        row: &Row,
        moves: &[Side],
        seat: Player,
        aim: fn(f64, f64) -> f64,
        chance_of_left: &dyn Fn(&GradedGame) -> f64,
    ) -> f64 {
        let game = game_after(row, moves);
        let Some(mover) = game.position().to_move() else {
            return game.position().scores()[seat] as f64;
        };
        let [left, right] = [Side::Left, Side::Right]
            .map(|side| search(row, &[moves, &[side]].concat(), seat, aim, chance_of_left));
        if mover == seat {
            return aim(left, right);
        }
        right + chance_of_left(&game) * (left - right)
    }

    #[test]
    fn the_range_of_scores_is_the_same_on_huge_numbers() {
        let [small, huge] = [0, 1 << 56].map(|base| Deal::new(20, base..=base + 7).unwrap().row(1));
        let range = |row| score_range(row, Player::First, Strategy::Random, 1);
        assert!(range(&small) > 0.0 && range(&small) == range(&huge));
    }

    #[test]
    fn it_agrees_with_a_search_of_every_game() {
        let fallible = Strategy::Fallible(MistakeRate::new(0.25).unwrap());
        // A strategy leaves a position to chance if these seeds do not all play the same move.
        let dice = 0..64;
        for seed in 0..120 {
            let row = Deal::new(1 + seed as u32 % 8, -3..=6).unwrap().row(seed);
            let seat = [Player::First, Player::Second][seed as usize / 8 % 2];
            for opponent in [
                Strategy::Optimal,
                fallible,
                Strategy::Parity,
                Strategy::Greedy,
                Strategy::Random,
            ] {
                let plays_left =
                    |game: &GradedGame, seed| opponent.choose(game, seed) == Some(Side::Left);
                let on_average = |game: &GradedGame| {
                    let lefts = dice.clone().filter(|&seed| plays_left(game, seed)).count();
                    match (lefts, game.advice().unwrap().best_move) {
                        (0 | 64, _) => lefts as f64 / 64.0,
                        _ if opponent == Strategy::Random => 0.5,
                        (_, Side::Left) => 0.75,
                        (_, Side::Right) => 0.25,
                    }
                };
                assert_eq!(
                    best_score(&row, seat, opponent),
                    search(&row, &[], seat, f64::max, &on_average)
                );

                let this_time = |game: &GradedGame| f64::from(plays_left(game, seed));
                let extreme = |aim| search(&row, &[], seat, aim, &this_time);
                assert_eq!(
                    score_range(&row, seat, opponent, seed),
                    extreme(f64::max) - extreme(f64::min)
                );
            }
        }
    }
}
