//! The stream that carries a match, until it is lost.

use tokio::sync::mpsc;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};

use super::connect::Client;
use super::error::Error;
use crate::proto::pb;
use crate::proto::pb::play_match_request::Action;

/// One PlayMatch call.
#[derive(Debug)]
pub(super) struct MatchCall {
    /// It is absent once our side has been closed.
    requests: Option<mpsc::UnboundedSender<pb::PlayMatchRequest>>,
    responses: Box<Streaming<pb::PlayMatchResponse>>,
}

impl MatchCall {
    pub(super) async fn open(
        client: &Client,
        start: pb::StartMatch,
    ) -> Result<(Self, pb::PlayMatchResponse), Error> {
        let (requests, queue) = mpsc::unbounded_channel();
        // A proxy may hold the response's headers back until it has seen a request.
        requests.send(request(Action::Start(start))).ok();
        let call = client
            .rpcs()
            .play_match(UnboundedReceiverStream::new(queue))
            .await?;
        let responses = Box::new(call.into_inner());
        Self {
            requests: Some(requests),
            responses,
        }
        .receive()
        .await
    }

    pub(super) async fn exchange(
        self,
        action: Action,
    ) -> Result<(Self, pb::PlayMatchResponse), Error> {
        // If the stream has ended, reading it says why.
        if let Some(requests) = &self.requests {
            requests.send(request(action)).ok();
        }
        self.receive().await
    }

    async fn receive(mut self) -> Result<(Self, pb::PlayMatchResponse), Error> {
        let response = self.responses.message().await?;
        let response =
            response.ok_or_else(|| Status::unavailable("the match ended without a result"))?;
        if let Some(rejection) = response.rejection {
            return Err(Error::Refused(Status::failed_precondition(
                rejection.message,
            )));
        }
        if response.result.is_some() {
            // Some proxies hold the final status back until our side has closed.
            self.requests = None;
            // Leaving before the final status would cancel the call.
            self.responses.message().await.ok();
        }
        Ok((self, response))
    }
}

fn request(action: Action) -> pb::PlayMatchRequest {
    pb::PlayMatchRequest {
        action: Some(action),
    }
}
