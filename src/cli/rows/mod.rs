//! Reading rows as people save and type them, a row at a time. `docs/cli.md` has the rules.

mod cell;
mod judge;
mod line;
mod object;
mod record;
mod scanner;
mod separators;
mod sniff;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use clap::ValueEnum;

use super::text;
use crate::wire::pb;
use judge::Judge;
pub(super) use record::Entry;
use record::{Record, Shape};
use scanner::Scanner;

pub(super) const NO_ROWS: &str = "the input has no rows";

type Bytes = Box<dyn Read + Send>;

#[derive(Clone, Copy, Eq, PartialEq, ValueEnum)]
pub(super) enum Format {
    /// A row a line: separated numbers, a JSON array, or a JSON object with "nums"
    Rows,
    /// A count, then that many numbers however wrapped, repeated; a 0 may end it
    Judge,
    /// The whole input is one row
    Single,
}

/// Opens a file, or else standard input. Returns its size too, if it has one.
pub(super) fn open(path: Option<&Path>) -> Result<(Bytes, Option<u64>)> {
    let Some(path) = path.filter(|&path| path != "-") else {
        return Ok((Box::new(io::stdin()), None));
    };
    let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
    let size = file
        .metadata()
        .ok()
        .filter(|about| about.is_file())
        .map(|about| about.len());
    Ok((Box::new(file), size))
}

/// One row from the command line, where nothing is skipped as a title.
pub(super) fn typed(row: &str) -> Result<pb::PredictRequest> {
    let records = Scanner::new(Box::new(io::Cursor::new(row.to_owned())), Format::Single);
    let entry = join(records)?.context("the row is empty")?;
    entry.request.map_err(|problem| anyhow!(problem))
}

/// The rows of an input. An `Err` item is a failure to read it at all.
pub(super) struct Rows {
    /// Records that were read to check the format, and then the rest.
    records: Box<dyn Iterator<Item = io::Result<Record>> + Send>,
    format: Format,
    judge: Judge,
}

impl Rows {
    /// Skips any titles. If no format is `given`, refuses input that does not look like rows.
    pub(super) fn new(input: Bytes, given: Option<Format>) -> Result<Self> {
        let format = given.unwrap_or(Format::Rows);
        let mut records = Scanner::new(input, format);
        let mut held = VecDeque::new();
        while held.is_empty() {
            let record = records
                .next()
                .context(NO_ROWS)?
                .context("cannot read the input")?;
            match &record.shape {
                Shape::Title(start) => {
                    text::report_note(format!(
                        "line {}: skipped as a title or header: {start}",
                        record.line
                    ));
                }
                _ => held.push_back(record),
            }
        }
        if given.is_none()
            && let Some(doubt) = sniff::doubt(&mut held, &mut records)?
        {
            bail!("line {}: {doubt}", held[0].line);
        }
        Ok(Self {
            records: Box::new(held.into_iter().map(Ok).chain(records)),
            format,
            judge: Judge::default(),
        })
    }
}

impl Iterator for Rows {
    type Item = Result<Entry>;

    fn next(&mut self) -> Option<Self::Item> {
        let entry = match self.format {
            Format::Rows => self
                .records
                .next()
                .transpose()
                .map(|record| record.map(Entry::from)),
            Format::Judge => self.judge.next(&mut self.records),
            Format::Single => join(&mut self.records),
        };
        entry.context("cannot read the input").transpose()
    }
}

/// All the records as one row, or the first problem among them.
fn join(mut records: impl Iterator<Item = io::Result<Record>>) -> io::Result<Option<Entry>> {
    let Some(mut row) = records.next().transpose()? else {
        return Ok(None);
    };
    for record in records {
        let mut record = record?;
        if row.problem.is_some() {
            continue;
        }
        if record.problem.is_none() && (row.shape == Shape::Json || record.shape == Shape::Json) {
            record.problem = Some("a JSON array or object must be the only row here".into());
        }
        match record.problem {
            Some(_) => row = record,
            None => row.request.nums.append(&mut record.request.nums),
        }
    }
    Ok(Some(row.into()))
}
