//! Finding a small position in which a bot still makes a mistake.

use std::collections::HashSet;

use super::bot::{Answer, Bot};
use super::mistake::Mistake;
use crate::analysis::{PredictOptions, predict};
use crate::game::{BySide, Position, Row};

/// The search ends after this many questions, or this many faults of the bot.
const MAX_QUESTIONS: usize = 2000;
const MAX_FAULTS: usize = 3;

/// Rows up to this long are tried without each pair of their numbers.
const SHORT: usize = 12;

/// Replaces `smallest` with a mistake on a shorter row, or on smaller numbers, for as long as one
/// can be found. It may be dropped at any point, and `smallest` is then the best so far.
pub(super) async fn shrink(bot: &Bot, mut match_number: u64, smallest: &mut Mistake) {
    let (mut asked, mut faults) = (HashSet::new(), 0);
    'search: loop {
        let numbers = smallest.position.remaining().to_vec();
        for candidate in shorter(&numbers).chain(smaller(&numbers)) {
            let Some((position, costs)) = value(&candidate) else {
                continue;
            };
            // Where both moves are equally good, there is no mistake to make.
            if size(&candidate) >= size(&numbers)
                || costs.left == costs.right
                || !asked.insert(candidate)
            {
                continue;
            }
            match_number += 1;
            match bot.ask(match_number, &position.row().clone().into()).await {
                Ok(Answer { side, .. }) if costs[side] > 0 => {
                    *smallest = Mistake {
                        position,
                        side,
                        points_lost: costs[side],
                    };
                    if asked.len() < MAX_QUESTIONS {
                        continue 'search;
                    }
                }
                Ok(_) => {}
                Err(_) => faults += 1,
            }
            if asked.len() >= MAX_QUESTIONS || faults == MAX_FAULTS {
                break;
            }
        }
        return;
    }
}

fn size(numbers: &[i64]) -> (usize, u128) {
    (
        numbers.len(),
        numbers
            .iter()
            .map(|number| u128::from(number.unsigned_abs()))
            .sum(),
    )
}

/// The position on `numbers`, and the points that each move loses.
fn value(numbers: &[i64]) -> Option<(Position, BySide<i64>)> {
    let position = Position::new(Row::new(numbers.to_vec()).ok()?);
    let advice = predict(&position, PredictOptions::default()).ok()?.advice?;
    Some((
        position,
        BySide::from_fn(|side| advice.values[side].points_lost),
    ))
}

/// The row without some of its numbers, with the largest cuts first.
fn shorter(numbers: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    let length = numbers.len();
    let halvings =
        std::iter::successors(Some(length / 2), |cut| Some(cut / 2)).take_while(|&cut| cut > 0);
    // The ends matter most, so the first tries keep only a few numbers at each.
    let ends = (2..length.min(SHORT))
        .flat_map(move |kept| (0..=kept).map(move |left| left..length - (kept - left)));
    let runs = halvings.flat_map(move |cut| {
        (0..=length - cut)
            .step_by(cut)
            .map(move |start| start..start + cut)
    });
    let cuts = ends
        .chain(runs)
        .map(move |cut| [&numbers[..cut.start], &numbers[cut.end..]].concat());
    let places = if length <= SHORT { 0..length } else { 0..0 };
    let pairs = places.flat_map(move |i| {
        (i + 1..length)
            .map(move |j| [&numbers[..i], &numbers[i + 1..j], &numbers[j + 1..]].concat())
    });
    cuts.chain(pairs)
}

/// The row with smaller numbers. A bot may count on positive numbers, so those stay positive.
fn smaller(numbers: &[i64]) -> impl Iterator<Item = Vec<i64>> {
    let least = numbers.iter().copied().min().unwrap_or_default();
    let floor = least.clamp(0, 1);
    let mut levels = numbers.to_vec();
    levels.sort_unstable();
    levels.dedup();
    let map = |change: &dyn Fn(i64) -> i64| numbers.iter().map(|&number| change(number)).collect();
    let together: [Vec<i64>; 3] = [
        map(&|number| floor + levels.partition_point(|&level| level < number) as i64),
        map(&|number| number - least + floor),
        map(&|number| floor + (number - floor) / 2),
    ];
    let one_by_one = (0..numbers.len()).flat_map(move |place| {
        // Each number moves all the way to the floor, then half of the way, and so on.
        let steps = std::iter::successors(Some(numbers[place] - floor), |step| Some(step / 2));
        steps.take_while(|&step| step != 0).map(move |step| {
            let mut row = numbers.to_vec();
            row[place] -= step;
            row
        })
    });
    together.into_iter().chain(one_by_one)
}
