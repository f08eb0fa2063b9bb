//! Finding a small position in which a bot still makes a mistake.

use std::collections::HashSet;
use std::time::Duration;

use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::fault::Fault;
use super::mistake::Mistake;
use super::program::{MatchTag, Program};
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

/// Why the search has no mistake to show.
pub(crate) enum NotShrunk {
    /// A newly started process does not make a mistake that an older one made.
    NotRepeated,
    Fault(Fault),
    NothingSmaller,
    Interrupted,
}

/// A small mistake that a newly started process makes every time. The search goes from `start` in
/// one new process, and is confirmed in another. Each question is the opening of a new match, and
/// their numbers count up from `first_number`.
pub(crate) async fn shrink(
    program: &Program,
    start: &Mistake,
    first_number: u64,
    interrupt: &CancellationToken,
) -> Result<Mistake, NotShrunk> {
    let search = async |program: &Program| {
        let search = Search {
            program,
            match_number: first_number,
            asked: HashSet::new(),
            faults: Vec::new(),
            deadline: Instant::now() + MAX_SEARCH_TIME,
        };
        search.shrink(start.clone()).await
    };
    let smallest = program.with_new_process(interrupt, search).await;
    let (smallest, fault) = smallest.ok_or(NotShrunk::Interrupted)?;
    let unused_number = first_number + MAX_QUESTIONS as u64;
    let confirm = async |program: &Program| confirm(program, &smallest, unused_number).await;
    let confirmed = program.with_new_process(interrupt, confirm).await;
    confirmed.ok_or(NotShrunk::Interrupted)??;
    if smallest.position == start.position {
        return Err(fault.map_or(NotShrunk::NothingSmaller, NotShrunk::Fault));
    }
    Ok(smallest)
}

/// Checks that the program makes the mistake every time that it is asked.
async fn confirm(program: &Program, mistake: &Mistake, first_number: u64) -> Result<(), NotShrunk> {
    let start = Instant::now();
    for (count, number) in (1..=RECURRENCES).zip(first_number..) {
        let side = first_move(program, &mistake.position, number).await;
        if side.map_err(NotShrunk::Fault)? != mistake.side {
            return Err(NotShrunk::NotRepeated);
        }
        if count >= FEWEST_RECURRENCES && start.elapsed() > RECURRENCE_TIME {
            break;
        }
    }
    Ok(())
}

/// The program's first move in a new match, on the numbers that remain in `position`.
async fn first_move(program: &Program, position: &Position, number: u64) -> Result<Side, Fault> {
    let row =
        Row::new(position.remaining().to_vec()).expect("numbers remain wherever a move is made");
    Ok(program
        .ask(MatchTag { number, slot: 0 }, &row.into())
        .await?
        .side)
}

struct Search<'a> {
    program: &'a Program,
    /// The number of the next match.
    match_number: u64,
    asked: HashSet<Vec<i64>>,
    faults: Vec<Fault>,
    deadline: Instant,
}

impl Search<'_> {
    /// The smallest mistake that it finds, and the last fault on the way.
    async fn shrink(mut self, mut smallest: Mistake) -> (Mistake, Option<Fault>) {
        while let Some(smaller) = self.find_smaller(smallest.position.remaining()).await {
            smallest = smaller;
        }
        (smallest, self.faults.pop())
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
            let side = first_move(self.program, &position, self.match_number).await;
            self.match_number += 1;
            let side = side.map_err(|fault| self.faults.push(fault)).ok();
            if let Some(mistake) = side.and_then(|side| Mistake::of(&position, &advice, side)) {
                return Some(mistake);
            }
        }
        None
    }

    fn is_over(&self) -> bool {
        self.asked.len() >= MAX_QUESTIONS
            || self.faults.len() >= MAX_FAULTS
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
