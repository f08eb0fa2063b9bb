//! Refusing input whose first lines could mean two things.

use std::{iter, mem};

use anyhow::{Context, Result, bail, ensure};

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
    let counts_from =
        |start: i64| is_plain(&first) && (start..).zip(&first.numbers).all(|(n, it)| n == *it);
    let is_numbered = counts_from(0);
    let may_head_index = first.is_indented && (is_numbered || counts_from(1));
    if !is_numbered && !may_head_index && !has_own_count(&first) && !first.may_be_one_number {
        return Ok(vec![first]);
    }
    let Some(second) = reader.next().transpose()? else {
        if has_own_count(&first) {
            note(&format!(
                "line {line}: the first number is played, but it could be a count; if it is, pass --format judge"
            ));
        }
        ensure!(
            !first.may_be_one_number || first.shape != Shape::InOneCell,
            "line {line}: the cell could be one number, with its thousands or decimals marked; remove the marks if it is, or else put a space after each comma"
        );
        return Ok(vec![first]);
    };
    ensure!(
        !may_head_index || second.numbers.len() != first.numbers.len() + 1,
        "line {line}: this could be a header above an index, as pandas prints one; save the table with to_csv if it is, or remove its indent if it is a row"
    );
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
    let mut blocks = Blocks::starting_on(line);
    while let Some(mut next) = reader.next().transpose()? {
        if !next.is_lone() && column.problem.is_some() && !has_several {
            // The first line was only a bad row.
            return Ok(vec![column, next]);
        }
        if !next.is_lone() {
            bail!("line {line}: {}", why_not_a_column(&column, &next));
        }
        column.check_joinable();
        next.check_joinable();
        if let Some(problem) = next.problem {
            column.fail(next.line, problem);
        }
        has_several = true;
        column.shape = Shape::Plain;
        column.extras.id = None;
        let count = column.numbers.len();
        column.numbers.extend(next.numbers);
        reader.read_column(&mut column.numbers);
        blocks.add(next.line, (column.numbers.len() - count) as u64);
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
        if let Some(second) = blocks.second_block() {
            bail!(
                "line {second}: another block of the column starts here; write each row on one line, or pass {single}"
            );
        }
    }
    Ok(vec![column])
}

/// Why an input is refused if it starts with lone numbers, and then has a `longer` line.
fn why_not_a_column(column: &Item, longer: &Item) -> String {
    let line = longer.line;
    if longer.may_be_one_number && (longer.shape == Shape::InOneCell || longer.numbers.len() == 2) {
        format!(
            "line {line} could be one number too, with its thousands or decimals marked; remove the marks if it is, or else put a space after each comma"
        )
    } else if column.numbers == [0] && column.shape == Shape::Plain {
        "this 0 could be a heading, as pandas writes one; pass --columns 0 if it is, or write [0] if it is a row".into()
    } else if column.shape == Shape::InOneCell {
        format!(
            "this lone number could start a column, but line {line} is longer; pass --format rows if each line is a row"
        )
    } else {
        format!(
            "this lone number could be a count or a row, since line {line} is longer; pass {COUNTED}, or --format rows if each line is a row"
        )
    }
}

/// How blank lines and comments divide a column.
struct Blocks {
    /// The line that is directly below the last number.
    line_below: u64,
    /// The line of the first number that has a gap above it.
    after_first_gap: Option<u64>,
    has_neighbours: bool,
}

impl Blocks {
    fn starting_on(line: u64) -> Self {
        Self {
            line_below: line + 1,
            after_first_gap: None,
            has_neighbours: false,
        }
    }

    /// Adds `count` numbers that are on `line` and on the lines directly below it.
    fn add(&mut self, line: u64, count: u64) {
        if line > self.line_below {
            self.after_first_gap.get_or_insert(line);
        }
        self.has_neighbours |= line == self.line_below || count > 1;
        self.line_below = line + count;
    }

    /// Where a second block starts. A column with a gap after every number has only one.
    fn second_block(&self) -> Option<u64> {
        self.after_first_gap.filter(|_| self.has_neighbours)
    }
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
