//! From responses to the engine's types. Every error names the field at fault.

use super::bad_field::BadField;
use super::pb;
use super::values::{read_enum, read_move, read_moves, read_player};
use crate::analysis::{Accuracy, Advice, Move, MoveValue, Prediction, Summary};
use crate::game::{ByPlayer, BySide, Outcome};
use crate::solver::ParityPlan;

pub(crate) fn read_prediction(response: pb::PredictResponse) -> Result<Prediction, BadField> {
    Ok(Prediction {
        outcome: required("outcome", read_outcome(response.outcome)?)?,
        margin: required("margin", response.margin)?,
        final_scores: read_scores(required("final_scores", response.final_scores)?)?,
        advice: response.advice.map(read_advice).transpose()?,
        parity: response.parity.map(read_plan).transpose()?,
        line: read_moves(&response.line)?,
        table: response.table.into_iter().map(|row| row.leads).collect(),
    })
}

pub(crate) fn read_played(played: pb::Move) -> Result<Move, BadField> {
    Ok(Move {
        ply: required("ply", played.ply)?,
        player: required("player", read_player("player", played.player)?)?,
        side: read_move("side", played.side)?,
        number: required("number", played.number)?,
        points_lost: required("points_lost", played.points_lost)?,
        margin: required("margin", played.margin)?,
    })
}

pub(crate) fn read_summary(summary: pb::Summary) -> Result<Summary, BadField> {
    Ok(Summary {
        outcome: read_outcome(summary.outcome)?,
        scores: read_scores(required("scores", summary.scores)?)?,
        accuracy: ByPlayer {
            first: read_accuracy(required("first", summary.first)?)?,
            second: read_accuracy(required("second", summary.second)?)?,
        },
    })
}

fn read_advice(advice: pb::Advice) -> Result<Advice, BadField> {
    Ok(Advice {
        best_move: read_move("best_move", advice.best_move)?,
        values: BySide {
            left: read_value(required("left", advice.left)?)?,
            right: read_value(required("right", advice.right)?)?,
        },
    })
}

fn read_value(value: pb::MoveValue) -> Result<MoveValue, BadField> {
    Ok(MoveValue {
        margin: required("margin", value.margin)?,
        points_lost: required("points_lost", value.points_lost)?,
    })
}

fn read_plan(plan: pb::ParityPlan) -> Result<ParityPlan, BadField> {
    Ok(ParityPlan {
        first_move: read_move("first_move", plan.first_move)?,
        guaranteed_lead: required("guaranteed_lead", plan.guaranteed_lead)?,
    })
}

fn read_accuracy(accuracy: pb::Accuracy) -> Result<Accuracy, BadField> {
    Ok(Accuracy {
        moves: required("moves", accuracy.moves)?,
        mistakes: required("mistakes", accuracy.mistakes)?,
        points_lost: required("points_lost", accuracy.points_lost)?,
    })
}

fn read_scores(scores: pb::Scores) -> Result<ByPlayer<i64>, BadField> {
    Ok(ByPlayer {
        first: required("first", scores.first)?,
        second: required("second", scores.second)?,
    })
}

fn read_outcome(outcome: i32) -> Result<Option<Outcome>, BadField> {
    Ok(match read_enum("outcome", outcome)? {
        pb::Outcome::Unspecified => None,
        pb::Outcome::FirstWins => Some(Outcome::FirstWins),
        pb::Outcome::SecondWins => Some(Outcome::SecondWins),
        pb::Outcome::Draw => Some(Outcome::Draw),
    })
}

fn required<T>(field: &str, value: Option<T>) -> Result<T, BadField> {
    value.ok_or_else(|| BadField::new(field, "it is missing"))
}
