//! The stream that carries a match, until it is lost.

use std::mem;
use std::pin::pin;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};

use super::connect::Connection;
use super::error::Error;
use super::wait::let_end;
use crate::proto::pb;
use crate::proto::pb::game_service_client::GameServiceClient;
use crate::proto::pb::play_match_request::Action;

/// How long to wait for an answer before sending an empty request, and between such requests.
///
/// Some proxies hold an error back until the client sends more. A server that was only slow rejects
/// the empty request, and the match goes on.
const EMPTY_REQUEST_INTERVAL: Duration = Duration::from_secs(3);

/// One PlayMatch call.
#[derive(Debug)]
pub(super) struct MatchCall {
    requests: Requests,
    responses: Box<Streaming<pb::PlayMatchResponse>>,
}

impl MatchCall {
    pub(super) async fn open(
        mut rpcs: GameServiceClient<impl Connection>,
        start: pb::StartMatch,
    ) -> Result<(Self, pb::PlayMatchResponse), Error> {
        let (sender, queue) = mpsc::unbounded_channel();
        let mut requests = Requests {
            sender,
            empty_requests: 0,
        };
        // A proxy may hold the response's headers back until it has seen a request.
        requests.send(Some(Action::Start(start)));
        let call = rpcs.play_match(UnboundedReceiverStream::new(queue));
        let responses = Box::new(requests.wait_for(call).await?.into_inner());
        Self {
            requests,
            responses,
        }
        .receive()
        .await
    }

    pub(super) async fn exchange(
        mut self,
        action: Action,
    ) -> Result<(Self, pb::PlayMatchResponse), Error> {
        self.requests.send(Some(action));
        // Responses come in order, so the rejections of earlier empty requests come first.
        for _ in 0..mem::take(&mut self.requests.empty_requests) {
            self.requests.wait_for(self.responses.message()).await?;
        }
        self.receive().await
    }

    async fn receive(mut self) -> Result<(Self, pb::PlayMatchResponse), Error> {
        let response = self.requests.wait_for(self.responses.message()).await?;
        let response =
            response.ok_or_else(|| Status::unavailable("the match ended without a result"))?;
        if let Some(rejection) = response.rejection {
            return Err(Error::Refused(Status::failed_precondition(
                rejection.message,
            )));
        }
        Ok((self, response))
    }

    /// Ends the call once the match is over. Some proxies hold its status until our side is closed.
    pub(super) fn close(self) {
        let_end(*self.responses);
    }
}

/// Our side of the call.
#[derive(Debug)]
struct Requests {
    sender: mpsc::UnboundedSender<pb::PlayMatchRequest>,
    /// How many empty requests have been sent since the last start or move.
    empty_requests: usize,
}

impl Requests {
    /// If the call has ended, this does nothing, and reading the call says why.
    fn send(&self, action: Option<Action>) {
        self.sender.send(pb::PlayMatchRequest { action }).ok();
    }

    async fn wait_for<T>(&mut self, answer: impl Future<Output = T>) -> T {
        let mut answer = pin!(answer);
        loop {
            if let Ok(answer) = timeout(EMPTY_REQUEST_INTERVAL, &mut answer).await {
                return answer;
            }
            self.send(None);
            self.empty_requests += 1;
        }
    }
}
