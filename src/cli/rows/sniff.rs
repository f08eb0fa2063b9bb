//! Noticing input that would parse as a row a line, but was probably not meant that way.

use std::collections::VecDeque;
use std::io;

use super::record::{Record, Shape};
use super::scanner::Scanner;

const COUNT_FIRST: &str = "this looks like a count and then that many numbers; pass --format \
    judge, or --format rows if each line is a row";
const CASES_FIRST: &str = "this looks like a count of cases; remove it and pass --format judge, \
    or --format rows if each line is a row";
const COLUMN: &str = "this looks like a single column; pass --format single if it is one row, \
    --format judge if it starts with a count, or --format rows if each number is a row";

/// How many lines in a row must fit a pattern, in an input that has more.
const ENOUGH_LINES: usize = 8;

/// How many lines are held while a count is neither met nor passed.
const MAX_WRAPPED_LINES: usize = 10_000;

/// Why the input may be in another format. Reads into `held`, which starts with the first record,
/// only for as long as that is in question.
pub(super) fn doubt(
    held: &mut VecDeque<Record>,
    records: &mut Scanner,
) -> io::Result<Option<&'static str>> {
    let mut failure = None;
    let lines = (0..).map_while(|index| {
        if index == held.len() {
            held.push_back(
                records
                    .next()?
                    .map_err(|error| failure = Some(error))
                    .ok()?,
            );
        }
        let (record, nums) = (&held[index], &held[index].request.nums);
        (record.shape == Shape::Bare).then(|| Line {
            first: nums.first().and_then(|&first| first.try_into().ok()),
            length: nums.len(),
        })
    });
    let doubt = pattern(lines);
    failure.map_or(Ok(doubt), Err)
}

struct Line {
    /// Its first number, if that could be a count.
    first: Option<usize>,
    length: usize,
}

fn pattern(mut lines: impl Iterator<Item = Line>) -> Option<&'static str> {
    let top = lines.next()?;
    if top.length != 1 {
        // `3 1 5 2`. One such line alone is too likely by chance.
        let counts_rest = |line: &Line| line.first.is_some_and(|count| count + 1 == line.length);
        let mut all = [top].into_iter().chain(lines).take(ENOUGH_LINES);
        let fitting = all.try_fold(0, |fitting, line| counts_rest(&line).then_some(fitting + 1))?;
        return (fitting > 1).then_some(COUNT_FIRST);
    }

    let (mut numbers, mut is_column, mut second) = (0, true, None);
    for (index, line) in lines.enumerate() {
        numbers += line.length;
        is_column &= line.length == 1;
        if is_column {
            second = line.first.filter(|_| index == 0);
            if numbers == ENOUGH_LINES {
                break;
            }
        } else if top.first == Some(numbers) || index == MAX_WRAPPED_LINES {
            return Some(COUNT_FIRST);
        } else if index == 1 && second == Some(line.length) {
            return Some(CASES_FIRST);
        } else if top.first < Some(numbers) {
            return None;
        }
    }
    (is_column && numbers > 0).then_some(COLUMN)
}
