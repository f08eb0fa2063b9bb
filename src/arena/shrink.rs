//! Finding a small position in which a bot still makes a mistake.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::mistake::Mistake;
use super::program::{MatchTag, Program, Protocol};
use crate::analysis::{Advice, PredictOptions, predict};
use crate::game::{Position, Row, Side};

/// The search ends after this many questions, this much time, or this many faults of the bot.
const MAX_QUESTIONS: usize = 2000;
const MAX_SEARCH_TIME: Duration = Duration::from_secs(10);
const MAX_FAULTS: usize = 3;

/// How many times the bot must repeat the mistake. Once `RECURRENCE_TIME` has passed,
/// `FEWEST_RECURRENCES` are enough.
const RECURRENCES: usize = 20;
const FEWEST_RECURRENCES: usize = 3;
const RECURRENCE_TIME: Duration = Duration::from_secs(2);

/// Rows up to this long are tried without each pair of their numbers.
const SHORT: usize = 12;

/// What the search has found.
pub(crate) enum SmallestMistake {
    /// A newly started process makes this mistake every time that it is asked.
    Confirmed(Mistake),
    /// A newly started process does not make a mistake that an older one made.
    DependsOnEarlierQuestions,
}

/// Searches from `start` in one new process of `bot`, and confirms the result in another. Each
/// question is the opening of a new match, and their numbers count up from `first_number`.
pub(crate) async fn smallest_mistake(
    bot: &Program,
    start: &Mistake,
    first_number: u64,
    interrupt: &CancellationToken,
) -> Option<SmallestMistake> {
    let (position, advice) = solved(start.position.remaining())?;
    let opening = Mistake::of(&position, &advice, start.side)?;
    let search = async |bot: &Program| {
        let search = Search {
            bot,
            match_number: first_number,
            asked: HashSet::new(),
            faults: 0,
            deadline: Instant::now() + MAX_SEARCH_TIME,
        };
        interrupt.run_until_cancelled(search.shrink(opening)).await
    };
    let smallest = bot.with_new_process(search).await?;
    let unused_number = first_number + MAX_QUESTIONS as u64;
    let confirm = async |bot: &Program| {
        let asking = recurs(bot, &smallest, unused_number);
        interrupt.run_until_cancelled(asking).await?
    };
    if bot.with_new_process(confirm).await? {
        return Some(SmallestMistake::Confirmed(smallest));
    }
    // With JSON, the first mistake came with a match's history, which an opening does not have.
    let was_asked_alike =
        bot.protocol == Protocol::Plain || smallest.position.remaining() != position.remaining();
    was_asked_alike.then_some(SmallestMistake::DependsOnEarlierQuestions)
}

/// Whether the bot makes the mistake every time that it is asked, or `None` after a fault.
async fn recurs(bot: &Program, mistake: &Mistake, first_number: u64) -> Option<bool> {
    let start = Instant::now();
    for (count, number) in (1..=RECURRENCES).zip(first_number..) {
        if first_move(bot, &mistake.position, number).await? != mistake.side {
            return Some(false);
        }
        if count >= FEWEST_RECURRENCES && start.elapsed() > RECURRENCE_TIME {
            break;
        }
    }
    Some(true)
}

/// The bot's first move in a new match, or `None` after a fault.
async fn first_move(bot: &Program, opening: &Position, number: u64) -> Option<Side> {
    let game = opening.row().clone().into();
    let answer = bot.ask(MatchTag { number, slot: 0 }, &game).await;
    Some(answer.ok()?.side)
}

struct Search<'a> {
    bot: &'a Program,
    /// The number of the next match.
    match_number: u64,
    asked: HashSet<Vec<i64>>,
    faults: usize,
    deadline: Instant,
}

impl Search<'_> {
    async fn shrink(mut self, mut smallest: Mistake) -> Mistake {
        while let Some(smaller) = self.find_smaller(smallest.position.remaining()).await {
            smallest = smaller;
        }
        smallest
    }

    /// A mistake on a shorter row than `numbers`, or on smaller numbers.
    async fn find_smaller(&mut self, numbers: &[i64]) -> Option<Mistake> {
        for candidate in shorter(numbers).chain(smaller(numbers)) {
            if self.is_over() {
                break;
            }
            let Some((position, advice)) = solved(&candidate) else {
                continue;
            };
            // Where both moves are equally good, there is no mistake to make.
            let is_tie = advice.values.left == advice.values.right;
            if is_tie || size(&candidate) >= size(numbers) || !self.asked.insert(candidate) {
                continue;
            }
            let side = first_move(self.bot, &position, self.match_number).await;
            self.match_number += 1;
            self.faults += usize::from(side.is_none());
            if let Some(mistake) = side.and_then(|side| Mistake::of(&position, &advice, side)) {
                return Some(mistake);
            }
        }
        None
    }

    fn is_over(&self) -> bool {
        self.asked.len() >= MAX_QUESTIONS
            || self.faults >= MAX_FAULTS
            || Instant::now() >= self.deadline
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

/// The opening position on `numbers`, and the values of its moves.
fn solved(numbers: &[i64]) -> Option<(Position, Advice)> {
    let position = Position::new(Row::new(numbers.to_vec()).ok()?);
    let advice = predict(&position, PredictOptions::default()).ok()?.advice?;
    Some((position, advice))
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
