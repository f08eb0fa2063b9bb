//! The client's side of one PlayMatch stream.

use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};

use super::connect::Client;
use crate::game::Side;
use crate::wire::pb;
use crate::wire::pb::play_match_request::Action;

/// A match on a server.
pub(super) struct RemoteMatch {
    requests: mpsc::UnboundedSender<pb::PlayMatchRequest>,
    responses: Streaming<pb::PlayMatchResponse>,
}

impl RemoteMatch {
    /// Opens the stream, and returns it with the server's first response.
    pub(super) async fn start(
        mut client: Client,
        start: pb::StartMatch,
    ) -> Result<(Self, pb::PlayMatchResponse), Status> {
        let (requests, queue) = mpsc::unbounded_channel();
        let responses = client
            .play_match(UnboundedReceiverStream::new(queue))
            .await?
            .into_inner();
        let mut remote = Self {
            requests,
            responses,
        };
        let first = remote.exchange(Action::Start(start)).await?;
        Ok((remote, first))
    }

    pub(super) async fn play(
        &mut self,
        side: Side,
        ply: u32,
    ) -> Result<pb::PlayMatchResponse, Status> {
        let side = pb::Side::from(side).into();
        self.exchange(Action::Move(pb::MakeMove {
            side,
            ply: Some(ply),
        }))
        .await
    }

    async fn exchange(&mut self, action: Action) -> Result<pb::PlayMatchResponse, Status> {
        // If the stream has ended, reading it says why.
        self.requests
            .send(pb::PlayMatchRequest {
                action: Some(action),
            })
            .ok();
        let response = self.responses.message().await?;
        let response =
            response.ok_or_else(|| Status::unavailable("the match ended without a result"))?;
        if let Some(rejection) = response.rejection {
            return Err(Status::failed_precondition(rejection.message));
        }
        if response.result.is_some() {
            // Leaving before the final status would cancel the call.
            self.responses.message().await.ok();
        }
        Ok(response)
    }
}
