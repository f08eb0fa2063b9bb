//! Refusing input whose first lines could mean two things.

use std::{iter, mem};

use anyhow::{Context, Result, ensure};

use super::Format;
use super::counts::Fit;
use crate::rows::entry::{Item, Shape};
use crate::rows::reader::Reader;

/// How many lines are looked at to find the formats with counts that fit an input.
const MAX_LOOKED_AT: usize = 10_000;

const COUNTED: &str = "--format judge if each row comes after its count, or --format cases if a count of cases comes first";

/// Reads until the input is beyond doubt, and returns the items that were read. A column has been
/// made one item.
pub(in crate::rows) fn check(
    reader: &mut Reader,
    format: Option<Format>,
    note: fn(&str),
) -> Result<Vec<Item>> {
    let mut held = Vec::new();
    let mut first = reader.next().context("the input has no rows")??;
    match format {
        Some(Format::Judge) => return check_judge(first, reader),
        Some(_) => return Ok(vec![first]),
        None => {}
    }
    // The lines after a refused one are as much in doubt as if they were first.
    while first.problem.is_some()
        && !first.is_lone()
        && held.len() < MAX_LOOKED_AT
        && let Some(next) = reader.next()
    {
        held.push(mem::replace(&mut first, next?));
    }
    let may_have_lost_cell = first.is_lone() && !held.is_empty();
    let mut rest = match first.is_lone() {
        true => read_column(first, reader)?,
        false => check_pair(first, reader, note)?,
    };
    if let Some(column) = rest.first_mut().filter(|_| may_have_lost_cell) {
        let problem = "this could be the rest of a column that starts at a refused line; mend that line, or pass --format rows if each line is a row";
        column.fail(column.line, problem);
    }
    held.extend(rest);
    Ok(held)
}

/// Looks at a second line if the first is in doubt.
fn check_pair(first: Item, reader: &mut Reader, note: fn(&str)) -> Result<Vec<Item>> {
    let line = first.line;
    let is_numbered = is_plain(&first) && (0..).zip(&first.numbers).all(|(n, it)| n == *it);
    if !is_numbered && !has_own_count(&first) && !first.may_be_one_number {
        return Ok(vec![first]);
    }
    let Some(second) = reader.next().transpose()? else {
        if has_own_count(&first) {
            note(&format!(
                "line {line}: the first number is played, but it could be a count; if it is, pass --format judge"
            ));
        }
        return Ok(vec![first]);
    };
    ensure!(
        !is_numbered,
        "line {line}: this could be a header, as pandas writes one; pass --columns 0.. if it is, or --format rows if it is a row"
    );
    ensure!(
        !has_own_count(&first) || !has_own_count(&second),
        "line {line}: these lines could start with their counts; pass --format judge if they do, or --format rows if every number is played"
    );
    ensure!(
        !first.may_be_one_number || !second.may_be_one_number && !second.is_lone(),
        "line {line}: each line could be one number, with its thousands or decimals marked; remove the marks if it is, or pass --format rows if each line is a row"
    );
    Ok(vec![first, second])
}

fn is_plain(item: &Item) -> bool {
    item.shape == Shape::Plain && item.problem.is_none()
}

fn has_own_count(item: &Item) -> bool {
    is_plain(item) && item.numbers.first() == Some(&(item.numbers.len() as i64 - 1))
}

/// Reads an input that starts with one cell, and so is a column unless it is in doubt.
fn read_column(mut column: Item, reader: &mut Reader) -> Result<Vec<Item>> {
    let (line, shape) = (column.line, column.shape);
    let mut has_several = false;
    while let Some(mut next) = reader.next().transpose()? {
        if !next.is_lone() && column.problem.is_some() && !has_several {
            // The first line was only a bad row.
            return Ok(vec![column, next]);
        }
        ensure!(
            next.is_lone(),
            "line {line}: this lone number could be a count or a row, since line {} is longer; pass {COUNTED}, or --format rows if each line is a row",
            next.line
        );
        column.check_joinable();
        next.check_joinable();
        if let Some(problem) = next.problem {
            column.fail(next.line, problem);
        }
        has_several = true;
        column.shape = Shape::Plain;
        column.numbers.extend(next.numbers);
        column.extras.id = None;
        reader.read_column(&mut column.numbers);
    }
    let single = "--format single if the whole column is one row";
    ensure!(
        !has_several || reader.may_be_column(),
        "line {line}: each line has one number; pass --format rows if each is a row, or {single}"
    );
    if has_several && column.problem.is_none() {
        let fits = |has_cases: bool| {
            let mut format = Fit::new(has_cases);
            column.numbers.chunks(1).all(|line| format.read(line)) && format.holds(true)
        };
        ensure!(
            !fits(false) && !fits(true),
            "line {line}: the first number could be a count; pass {COUNTED}, or {single}"
        );
        ensure!(
            column.numbers[0] != 0 || shape != Shape::Plain,
            "line {line}: this 0 could be a heading, as pandas writes one; pass --columns 0 if it is, or {single}"
        );
    }
    Ok(vec![column])
}

/// Refuses a file that is said to be in the `judge` format, but whose lines fit only `cases`.
fn check_judge(first: Item, reader: &mut Reader) -> Result<Vec<Item>> {
    let [mut judge, mut cases] = [false, true].map(Fit::new);
    let (line, mut held) = (first.line, Vec::new());
    let mut items = iter::once(Ok(first)).chain(reader);
    let mut has_ended = false;
    while !cases.has_failed && held.len() < MAX_LOOKED_AT && !has_ended {
        let item = items.next().transpose()?;
        has_ended = item.is_none();
        if let Some(item) = item {
            judge.read(&item.numbers);
            cases.read(&item.numbers);
            held.push(item);
        }
    }
    ensure!(
        judge.holds(has_ended) || !cases.holds(has_ended),
        "line {line}: with --format judge, the counts would not start their lines; this looks like a count of cases, so pass --format cases"
    );
    Ok(held)
}
