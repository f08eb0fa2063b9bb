//! From requests to the engine's types. Every error names the field at fault.

use super::bad_field::BadField;
use super::pb;
use super::values::{read_enum, read_moves, read_player};
use crate::analysis::{Method, PredictOptions};
use crate::game::{Player, Row};
use crate::play::{Deal, MistakeRate, Setup, Strategy};

pub(super) fn read_method(method: pb::Method) -> Option<Method> {
    match method {
        pb::Method::Unspecified => None,
        pb::Method::Recursion => Some(Method::Recursion),
        pb::Method::Table => Some(Method::Table),
        pb::Method::Linear => Some(Method::Linear),
    }
}

pub(crate) fn read_options(request: &pb::PredictRequest) -> Result<PredictOptions, BadField> {
    Ok(PredictOptions {
        method: read_method(read_enum("method", request.method)?).unwrap_or_default(),
        include_line: request.include_line,
        include_table: request.include_table,
    })
}

/// Reads a match's setup. `seed` is the request's seed, or the server's choice if it has none.
pub(crate) fn read_start(start: pb::StartMatch, seed: u64) -> Result<Setup, BadField> {
    let client_seat = read_player("client_seat", start.client_seat)?.unwrap_or(Player::First);
    let strategy = read_strategy(start.strategy, start.mistake_rate)?;
    let row = match start.deal {
        None if start.nums.is_empty() => {
            let problem =
                "the row is empty; send at least 1 number, or a deal such as {\"length\": 10}";
            return Err(BadField::new("nums", problem));
        }
        None => Row::new(start.nums)?,
        Some(_) if !start.nums.is_empty() => {
            return Err(BadField::new("deal", "send either nums or deal, not both"));
        }
        Some(_) if start.seed.is_none() && !start.moves.is_empty() => {
            let problem = "moves on a dealt row need the seed that dealt it; send started.seed from the match's first response";
            return Err(BadField::new("seed", problem));
        }
        Some(deal) => Deal::within(deal.length, deal.min, deal.max)?.row(seed),
    };
    Ok(Setup {
        row,
        client_seat,
        strategy,
        seed,
        moves: read_moves(&start.moves)?,
    })
}

fn read_strategy(strategy: i32, rate: f64) -> Result<Strategy, BadField> {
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
