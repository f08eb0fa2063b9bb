//! The small values that many messages hold, each written and read side by side.

use std::fmt::Display;

use super::bad_field::BadField;
use super::pb;
use crate::game::{ByPlayer, Outcome, Player, Row, Side};

impl From<Side> for pb::Side {
    fn from(side: Side) -> Self {
        match side {
            Side::Left => Self::Left,
            Side::Right => Self::Right,
        }
    }
}

impl From<Player> for pb::Player {
    fn from(player: Player) -> Self {
        match player {
            Player::First => Self::First,
            Player::Second => Self::Second,
        }
    }
}

impl From<Outcome> for pb::Outcome {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::FirstWins => Self::FirstWins,
            Outcome::SecondWins => Self::SecondWins,
            Outcome::Draw => Self::Draw,
        }
    }
}

pub(super) fn side(side: Side) -> i32 {
    pb::Side::from(side).into()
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

pub(super) fn scores(scores: ByPlayer<i64>) -> pb::Scores {
    pb::Scores {
        first: Some(scores.first),
        second: Some(scores.second),
    }
}

pub(crate) fn read_row(nums: Vec<i64>) -> Result<Row, BadField> {
    Ok(Row::new(nums)?)
}

pub(super) fn read_enum<E: TryFrom<i32>>(field: &str, value: i32) -> Result<E, BadField> {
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
