//! Arguments that several subcommands take.

use std::env;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow};
use clap::ValueEnum;

use super::rows::{self, Format, Rows};
use super::text;
use crate::game::Side;
use crate::server::Token;
use crate::wire::pb;

/// Where rows come from.
#[derive(clap::Args)]
pub(super) struct Input {
    /// The row, such as 1 5 233 7, or pasted in quotes with commas and brackets
    #[arg(value_name = "NUMBERS", allow_negative_numbers = true)]
    pub(super) numbers: Vec<String>,
    /// Read this file instead; - is standard input
    #[arg(short, long, value_name = "FILE", conflicts_with = "numbers")]
    pub(super) file: Option<PathBuf>,
}

impl Input {
    /// The one row that the arguments give, or else the whole file or standard input.
    pub(super) fn one_row(&self) -> Result<pb::PredictRequest> {
        if !self.numbers.is_empty() {
            return rows::typed(&self.numbers.join(" "));
        }
        let (input, _) = rows::open(self.file.as_deref())?;
        let entry = Rows::new(input, Some(Format::Single))?
            .next()
            .context(rows::NO_ROWS)??;
        entry
            .request
            .map_err(|problem| anyhow!("line {}: {problem}", entry.line))
    }
}

/// Moves as letters, such as `LRL`.
#[derive(Clone)]
pub(super) struct Moves(Vec<Side>);

impl Moves {
    /// Gives these moves to a row that came without its own.
    pub(super) fn fill_in(&self, moves: &mut Vec<i32>) {
        if moves.is_empty() {
            moves.extend(self.0.iter().map(|&side| i32::from(pb::Side::from(side))));
        }
    }
}

impl FromStr for Moves {
    type Err = String;

    fn from_str(letters: &str) -> Result<Self, String> {
        let sides = letters
            .chars()
            .filter(|&c| c != ',' && c != ' ')
            .map(|letter| match letter {
                'L' | 'l' => Ok(Side::Left),
                'R' | 'r' => Ok(Side::Right),
                _ => Err(format!("{letter:?} is not a move; use L and R, as in LRL")),
            });
        sides.collect::<Result<_, _>>().map(Self)
    }
}

/// The range of a dealt row.
#[derive(clap::Args)]
pub(super) struct DealRange {
    /// The least number to deal [default: 1]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    min: Option<i64>,
    /// The greatest number to deal [default: 100]
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    max: Option<i64>,
}

impl DealRange {
    pub(super) fn is_given(&self) -> bool {
        self.min.or(self.max).is_some()
    }

    pub(super) fn deal(&self, length: u32) -> pb::Deal {
        pb::Deal {
            length,
            min: self.min,
            max: self.max,
        }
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

impl From<StrategyName> for i32 {
    fn from(name: StrategyName) -> Self {
        Self::from(match name {
            StrategyName::Optimal => pb::Strategy::Optimal,
            StrategyName::Parity => pb::Strategy::Parity,
            StrategyName::Greedy => pb::Strategy::Greedy,
            StrategyName::Random => pb::Strategy::Random,
        })
    }
}

/// The token in `file`, or else in `COINROW_TOKEN`. It has no flag, which `ps` would show.
pub(super) fn token(file: Option<&Path>) -> Result<Option<Token>> {
    let (text, source) = match (file, env::var_os("COINROW_TOKEN")) {
        (Some(path), _) => (text::read_file(path)?, path.display().to_string()),
        (None, Some(value)) => (value.to_string_lossy().into(), "COINROW_TOKEN".into()),
        (None, None) => return Ok(None),
    };
    Token::new(&text).map(Some).context(source)
}
