//! Conversions of the values inside messages, which both the client and the server use.

use std::fmt::Display;

use super::bad_field::BadField;
use super::pb;
use crate::analysis::{Accuracy, Move, Summary};
use crate::game::{ByPlayer, Outcome, Player, Side};
use crate::play::Rejection;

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

impl From<Rejection> for pb::Rejection {
    fn from(rejection: Rejection) -> Self {
        let reason = match rejection {
            Rejection::WrongPly { .. } => pb::RejectionReason::WrongPly,
            Rejection::Finished => pb::RejectionReason::InvalidMove,
        };
        Self {
            reason: reason.into(),
            message: rejection.to_string(),
        }
    }
}

impl From<Move> for pb::Move {
    fn from(played: Move) -> Self {
        Self {
            ply: Some(played.ply),
            player: pb::Player::from(played.player).into(),
            side: side(played.side),
            number: Some(played.number),
            points_lost: Some(played.points_lost),
            margin: Some(played.margin),
        }
    }
}

impl From<Summary> for pb::Summary {
    fn from(summary: Summary) -> Self {
        let accuracy = |accuracy: Accuracy| pb::Accuracy {
            moves: Some(accuracy.moves),
            mistakes: Some(accuracy.mistakes),
            points_lost: Some(accuracy.points_lost),
        };
        Self {
            outcome: summary
                .outcome
                .map_or(pb::Outcome::Unspecified, Into::into)
                .into(),
            scores: Some(scores(summary.scores)),
            first: Some(accuracy(summary.accuracy.first)),
            second: Some(accuracy(summary.accuracy.second)),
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

pub(super) fn read_player(field: &str, player: i32) -> Result<Option<Player>, BadField> {
    Ok(match read_enum(field, player)? {
        pb::Player::Unspecified => None,
        pb::Player::First => Some(Player::First),
        pb::Player::Second => Some(Player::Second),
    })
}
