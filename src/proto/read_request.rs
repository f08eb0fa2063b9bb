//! From requests to the core's types. Every error names the field at fault.

use std::fmt::Display;

use prost::DecodeError;

use super::pb;
use crate::analysis::{Method, PredictError, PredictOptions};
use crate::game::{Player, Position, Row, Side, TooManyMoves};
use crate::play::{Deal, DealError, MistakeRate, Setup, Strategy};

/// What is wrong with a request.
#[derive(Debug, thiserror::Error)]
#[error("{field}: {problem}")]
pub(crate) struct BadField {
    pub(crate) field: String,
    pub(crate) problem: String,
}

impl BadField {
    pub(crate) fn new(field: impl Display, problem: impl Display) -> Self {
        Self {
            field: field.to_string(),
            problem: problem.to_string(),
        }
    }

    pub(crate) fn check_length(
        field: &str,
        length: usize,
        unit: &str,
        limit: usize,
    ) -> Result<(), Self> {
        if length > limit {
            return Err(Self::new(
                field,
                format!("{length} {unit} are too many; the limit is {limit}"),
            ));
        }
        Ok(())
    }
}

impl From<DecodeError> for BadField {
    fn from(error: DecodeError) -> Self {
        Self::new("message", error)
    }
}

impl From<TooManyMoves> for BadField {
    fn from(error: TooManyMoves) -> Self {
        Self::new("moves", error)
    }
}

impl From<PredictError> for BadField {
    fn from(error: PredictError) -> Self {
        match error {
            PredictError::RecursionTooLong(_) | PredictError::TableTooLong(_) => {
                Self::new("method", error)
            }
            PredictError::TableTooLarge(_) => Self::new("include_table", error),
        }
    }
}

impl From<DealError> for BadField {
    fn from(error: DealError) -> Self {
        match error {
            DealError::Length(_) => Self::new("deal.length", error),
            DealError::EmptyRange { .. } => Self::new("deal.min", error),
            DealError::TooLarge { .. } => Self::new("deal", error),
        }
    }
}

pub(crate) fn read_options(request: &pb::PredictRequest) -> Result<PredictOptions, BadField> {
    let method = match read_enum("method", request.method)? {
        pb::Method::Recursion => Method::Recursion,
        pb::Method::Table => Method::Table,
        pb::Method::Unspecified | pb::Method::Linear => Method::Linear,
    };
    Ok(PredictOptions {
        method,
        include_line: request.include_line,
        include_table: request.include_table,
    })
}

/// The terms of a match. `seed` is the start's own, or the one picked for it.
pub(crate) fn read_start(start: pb::StartMatch, seed: u64) -> Result<Setup, BadField> {
    let client_seat = match read_enum("client_seat", start.client_seat)? {
        pb::Player::Unspecified | pb::Player::First => Player::First,
        pb::Player::Second => Player::Second,
    };
    let strategy = read_strategy(start.strategy, start.mistake_rate)?;
    let row = match start.deal {
        None => read_row(start.nums)?,
        Some(deal) if start.nums.is_empty() => read_deal(deal)?.row(seed),
        Some(_) => return Err(BadField::new("deal", "send either nums or deal, not both")),
    };
    Ok(Setup {
        row,
        client_seat,
        strategy,
        seed,
        moves: read_moves(&start.moves)?,
    })
}

pub(crate) fn read_move(field: impl Display, side: i32) -> Result<Side, BadField> {
    match pb::Side::try_from(side) {
        Ok(pb::Side::Left) => Ok(Side::Left),
        Ok(pb::Side::Right) => Ok(Side::Right),
        _ => Err(BadField::new(
            field,
            format!("{side} is neither SIDE_LEFT (1) nor SIDE_RIGHT (2)"),
        )),
    }
}

pub(crate) fn read_moves(moves: &[i32]) -> Result<Vec<Side>, BadField> {
    let read = |(index, &side): (usize, &i32)| read_move(format_args!("moves[{index}]"), side);
    moves.iter().enumerate().map(read).collect()
}

pub(crate) fn read_position(nums: Vec<i64>, moves: &[i32]) -> Result<Position, BadField> {
    Ok(Position::after(read_row(nums)?, &read_moves(moves)?)?)
}

pub(super) fn read_row(nums: Vec<i64>) -> Result<Row, BadField> {
    Row::new(nums).map_err(|error| BadField::new("nums", error))
}

pub(crate) fn read_deal(deal: pb::Deal) -> Result<Deal, DealError> {
    Deal::new(deal.length, deal.min.unwrap_or(1)..=deal.max.unwrap_or(100))
}

pub(crate) fn read_strategy(strategy: i32, rate: f64) -> Result<Strategy, BadField> {
    let mistake_rate =
        MistakeRate::new(rate).map_err(|error| BadField::new("mistake_rate", error))?;
    Ok(match read_enum("strategy", strategy)? {
        pb::Strategy::Unspecified | pb::Strategy::Optimal => Strategy::Fallible(mistake_rate),
        other if rate > 0.0 => {
            let problem = format!(
                "{rate} needs STRATEGY_OPTIMAL, but strategy is {}",
                other.as_str_name()
            );
            return Err(BadField::new("mistake_rate", problem));
        }
        pb::Strategy::Parity => Strategy::Parity,
        pb::Strategy::Greedy => Strategy::Greedy,
        pb::Strategy::Random => Strategy::Random,
    })
}

fn read_enum<E: TryFrom<i32>>(field: &str, value: i32) -> Result<E, BadField> {
    E::try_from(value).map_err(|_| {
        let last = (1..)
            .take_while(|&known| E::try_from(known).is_ok())
            .count();
        BadField::new(
            field,
            format!("{value} is unknown; the values are 0 to {last}"),
        )
    })
}
