//! From the engine's types to responses.

use super::bad_field::BadField;
use super::pb;
use super::read_request::read_options;
use super::values::{read_moves, read_row, scores, side};
use crate::analysis::{self, Accuracy, Advice, Move, MoveValue, Summary};
use crate::game::{Outcome, Position};
use crate::play::{Rejection, Session};

/// The answer to a Predict request, wherever it is asked.
pub(crate) fn predict(request: pb::PredictRequest) -> Result<pb::PredictResponse, BadField> {
    let options = read_options(&request)?;
    let position = Position::after(read_row(request.nums)?, &read_moves(&request.moves)?)?;
    let prediction = analysis::predict(&position, options)?;
    Ok(pb::PredictResponse {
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
    })
}

/// The answers to a Review request, wherever it is asked. All the work is done before it returns.
pub(crate) fn review(
    request: pb::ReviewRequest,
) -> Result<impl Iterator<Item = pb::ReviewResponse>, BadField> {
    use pb::review_response::Item;
    let review = analysis::review(read_row(request.nums)?, &read_moves(&request.moves)?)?;
    let moves = review
        .moves
        .into_iter()
        .map(|played| Item::Move(played.into()));
    let items = moves.chain([Item::Summary(review.summary.into())]);
    Ok(items.map(|item| pb::ReviewResponse { item: Some(item) }))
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

pub(crate) fn advice(advice: Advice) -> pb::Advice {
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
