//! Decoding only a part of a request, so that a row in the rest of it takes no memory.

use prost::{Message, Oneof};

use super::encoded::Encoded;
use crate::game::Side;
use crate::proto::pb;
use crate::proto::{BadField, read_move};

/// A `PlayMatchRequest` without the contents of its `start`.
#[derive(Message)]
struct TurnRequest {
    #[prost(oneof = "Action", tags = "1, 2")]
    action: Option<Action>,
}

#[derive(Oneof)]
enum Action {
    #[prost(message, tag = "1")]
    Start(()),
    #[prost(message, tag = "2")]
    Move(pb::MakeMove),
}

/// The side and ply of a request in a match that is under way, or why it is rejected.
pub(crate) fn read_turn(
    request: &Encoded<pb::PlayMatchRequest>,
) -> Result<(Side, Option<u32>), pb::Rejection> {
    let reject = |reason: pb::RejectionReason, problem: BadField| pb::Rejection {
        reason: reason.into(),
        message: problem.to_string(),
    };
    let invalid = |problem: BadField| reject(pb::RejectionReason::InvalidMove, problem);

    let turn = TurnRequest::decode(&request.bytes[..]).map_err(|error| invalid(error.into()))?;
    match turn.action {
        Some(Action::Move(request)) => {
            let side = read_move("move.side", request.side).map_err(invalid)?;
            Ok((side, request.ply))
        }
        Some(Action::Start(())) => {
            let problem = BadField::new("start", "the match has already started");
            Err(reject(pb::RejectionReason::AlreadyStarted, problem))
        }
        None => Err(invalid(BadField::new("move", "the request is empty"))),
    }
}

/// Decodes only the id of a batch request, for the response when its row is refused.
pub(crate) fn batch_id(request: &Encoded<pb::PredictBatchRequest>) -> String {
    #[derive(Message)]
    struct Id {
        #[prost(string, tag = "1")]
        id: String,
    }
    Id::decode(&request.bytes[..]).unwrap_or_default().id
}
