//! Arguments that several subcommands take.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use super::stdout::FlushingInput;
use super::text;
use super::usage::{Usage, require};
use crate::game::Side;
use crate::game::letters::{self, BadLetter};
use crate::play::{Deal, DealError, MistakeRate, MixedDeal, Strategy};
use crate::rows::{self, Columns, Entries, Entry, Format};

pub(super) type Bytes = Box<dyn Read + Send>;

/// Where rows come from.
#[derive(clap::Args)]
pub(super) struct Input {
    /// The row, such as 1 5 233 7; put it in quotes to paste it with brackets
    #[arg(
        value_name = "NUMBERS",
        allow_negative_numbers = true,
        conflicts_with = "Layout"
    )]
    pub(super) numbers: Vec<String>,
    /// Read this file instead; - is standard input
    #[arg(short, long, value_name = "FILE", conflicts_with = "numbers")]
    pub(super) file: Option<PathBuf>,
    #[command(flatten)]
    pub(super) layout: Layout,
}

/// How a file holds its rows.
#[derive(Clone, clap::Args)]
pub(super) struct Layout {
    /// How the file is laid out; without this, a file that could mean two things is refused
    #[arg(long)]
    pub(super) format: Option<Format>,
    /// The columns of a table that hold the row: headings, places from 1, or a range such as
    /// left..right
    #[arg(long, value_name = "LIST")]
    pub(super) columns: Option<Columns>,
}

impl Layout {
    pub(super) fn is_given(&self) -> bool {
        self.format.is_some() || self.columns.is_some()
    }

    pub(super) fn read(&self, bytes: Bytes) -> Result<Entries> {
        let Self { format, columns } = self.clone();
        let note = |note: &str| text::report_note(note);
        rows::read(
            bytes,
            rows::Options {
                format,
                columns,
                note,
            },
        )
    }
}

impl Input {
    pub(super) fn is_given(&self) -> bool {
        !self.numbers.is_empty() || self.file.is_some() || self.layout.is_given()
    }

    /// The row on the command line, if there is one.
    pub(super) fn typed(&self) -> Option<Result<Entry>> {
        (!self.numbers.is_empty()).then(|| rows::typed(self.numbers.join(" ")))
    }

    /// Opens the file, or else standard input. Returns its size too, if it has one.
    pub(super) fn open(&self) -> Result<(Bytes, Option<u64>)> {
        let Some(path) = self.file.as_deref().filter(|&path| path != "-") else {
            ensure!(
                self.file.is_some() || !io::stdin().is_terminal(),
                "give a row, such as 1 5 233 7, or --file; --file - reads rows as you type them"
            );
            return Ok((Box::new(FlushingInput(io::stdin())), None));
        };
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let about = file.metadata().ok();
        ensure!(
            !about.as_ref().is_some_and(|it| it.is_dir()),
            "cannot read {}: it is a folder",
            path.display()
        );
        Ok((
            Box::new(FlushingInput(file)),
            about.filter(|it| it.is_file()).map(|it| it.len()),
        ))
    }

    /// The games to play or review.
    pub(super) fn games(&self) -> Result<Entries> {
        if let Some(row) = self.typed() {
            return Ok(Entries::one(row));
        }
        self.layout.read(self.open()?.0)
    }

    /// A problem with a row, with its line if the row came from a file.
    pub(super) fn locate(&self, line: u64, problem: impl ToString) -> String {
        match self.numbers.is_empty() {
            true => format!("line {line}: {}", problem.to_string()),
            false => problem.to_string(),
        }
    }
}

/// Moves as letters, such as `LRL`.
#[derive(Clone)]
pub(super) struct Moves(pub(super) Vec<Side>);

impl Moves {
    /// Gives these moves to a row, unless it came with others.
    pub(super) fn fill_in(&self, moves: &mut Vec<Side>) -> Result<(), String> {
        if !moves.is_empty() && *moves != self.0 {
            return Err(
                "--moves differs from this object's own moves; leave one of them out".into(),
            );
        }
        moves.clone_from(&self.0);
        Ok(())
    }
}

impl FromStr for Moves {
    type Err = BadLetter;

    fn from_str(text: &str) -> Result<Self, BadLetter> {
        letters::read(text).map(Self)
    }
}

/// How long dealt rows are: one length such as `20`, or a range with both its ends such as `2..20`.
#[derive(Clone, Copy)]
pub(super) struct Lengths {
    shortest: u32,
    longest: u32,
}

impl FromStr for Lengths {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (shortest, longest) = text.split_once("..").unwrap_or((text, text));
        let (Ok(shortest), Ok(longest)) = (shortest.parse(), longest.parse()) else {
            return Err("write a length such as 20, or a range such as 2..20");
        };
        if shortest > longest {
            return Err("write the shorter length first");
        }
        Ok(Self { shortest, longest })
    }
}

/// The range of a dealt row.
#[derive(clap::Args)]
pub(super) struct DealRange {
    /// The least number to deal [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub(super) min: Option<i64>,
    /// The greatest number to deal [default: 100]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub(super) max: Option<i64>,
}

impl DealRange {
    pub(super) fn is_given(&self) -> bool {
        self.min.or(self.max).is_some()
    }

    pub(super) fn deal(&self, length: u32) -> Result<Deal, DealError> {
        Deal::within(length, self.min, self.max)
    }

    pub(super) fn mixed_deal(&self, lengths: Lengths) -> Result<MixedDeal, DealError> {
        MixedDeal::new(lengths.shortest, self.deal(lengths.longest)?)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum StrategyName {
    /// Perfect play
    Optimal,
    /// Aims for the better of the odd and the even places
    Parity,
    /// Takes the larger end
    Greedy,
    /// Takes either end with equal chance
    Random,
}

impl StrategyName {
    /// The strategy with the mistake rate that `flag` gave.
    pub(super) fn with_rate(self, rate: f64, flag: &'static str) -> Result<Strategy> {
        let mistake_rate =
            MistakeRate::new(rate).map_err(|error| Usage(format!("{flag}: {error}")))?;
        require!(
            rate == 0.0 || matches!(self, Self::Optimal),
            "{flag} needs the optimal strategy, not {}",
            name_of(&self)
        );
        Ok(match self {
            Self::Optimal => Strategy::Fallible(mistake_rate),
            Self::Parity => Strategy::Parity,
            Self::Greedy => Strategy::Greedy,
            Self::Random => Strategy::Random,
        })
    }
}

/// What a value of a flag is called on the command line.
pub(super) fn name_of(value: &impl ValueEnum) -> String {
    value
        .to_possible_value()
        .map(|it| it.get_name().into())
        .unwrap_or_default()
}
