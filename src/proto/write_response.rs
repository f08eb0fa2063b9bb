//! From the engine's types to responses.

use super::pb;
use super::values::{scores, side};
use crate::analysis::{Advice, Move, MoveValue, Prediction, Review};
use crate::game::{Outcome, Position};
use crate::play::Session;

pub(crate) fn prediction(position: &Position, prediction: Prediction) -> pb::PredictResponse {
    pb::PredictResponse {
        first_player_wins: Some(prediction.outcome != Outcome::SecondWins),
        outcome: pb::Outcome::from(prediction.outcome).into(),
        margin: Some(prediction.margin),
        final_scores: Some(scores(prediction.final_scores)),
        to_move: position
            .to_move()
            .map_or(pb::Player::Unspecified, Into::into)
            .into(),
        advice: prediction.advice.map(advice),
        parity: prediction.parity.map(|plan| pb::ParityPlan {
            first_move: side(plan.first_move),
            guaranteed_lead: Some(plan.guaranteed_lead),
        }),
        line: prediction.line.into_iter().map(side).collect(),
        table: prediction
            .table
            .into_iter()
            .map(|leads| pb::TableRow { leads })
            .collect(),
    }
}

/// A response for each move, and then one for the summary.
pub(crate) fn review(review: Review) -> impl Iterator<Item = pb::ReviewResponse> {
    use pb::review_response::Item;
    let moves = review
        .moves
        .into_iter()
        .map(|played| Item::Move(played.into()));
    let items = moves.chain([Item::Summary(review.summary.into())]);
    items.map(|item| pb::ReviewResponse { item: Some(item) })
}

impl pb::PlayMatchResponse {
    /// The response to a request that caused `moves` and left the match as `session`.
    pub(crate) fn new(
        session: &Session,
        moves: impl IntoIterator<Item = Move>,
        hints: bool,
    ) -> Self {
        let position = session.position();
        let state = pb::MatchState {
            ply: Some(position.ply()),
            remaining: Some(position.remaining().len() as u32),
            left_number: position.ends().map(|ends| ends.left),
            right_number: position.ends().map(|ends| ends.right),
            scores: Some(scores(position.scores())),
            advice: hints.then(|| session.advice()).flatten().map(advice),
        };
        Self {
            moves: moves.into_iter().map(Into::into).collect(),
            state: Some(state),
            result: position.outcome().map(|_| session.summary().into()),
            ..Self::default()
        }
    }
}

fn advice(advice: Advice) -> pb::Advice {
    let value = |value: MoveValue| pb::MoveValue {
        margin: Some(value.margin),
        points_lost: Some(value.points_lost),
    };
    pb::Advice {
        best_move: side(advice.best_move),
        left: Some(value(advice.values.left)),
        right: Some(value(advice.values.right)),
    }
}
