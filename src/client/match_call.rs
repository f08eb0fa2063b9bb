//! The stream that carries a match, until it is lost.

use std::pin::pin;
use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};

use super::connect::Client;
use super::error::Error;
use crate::proto::pb;
use crate::proto::pb::play_match_request::Action;

/// How long to wait for an answer before closing our side, which still lets the answer come.
///
/// Some proxies hold an error back until our side has closed. If the server was only slow, the
/// match resumes on a new call at its next move.
const PATIENCE: Duration = Duration::from_secs(3);

/// One PlayMatch call.
#[derive(Debug)]
pub(super) struct MatchCall {
    requests: Requests,
    responses: Box<Streaming<pb::PlayMatchResponse>>,
}

impl MatchCall {
    pub(super) async fn open(
        client: &Client,
        start: pb::StartMatch,
    ) -> Result<(Self, pb::PlayMatchResponse), Error> {
        let (sender, queue) = mpsc::unbounded_channel();
        let mut requests = Requests(Some(sender));
        // A proxy may hold the response's headers back until it has seen a request.
        requests.send(Action::Start(start));
        let mut rpcs = client.rpcs();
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
        self,
        action: Action,
    ) -> Result<(Self, pb::PlayMatchResponse), Error> {
        self.requests.send(action);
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
        if response.result.is_some() {
            // The same proxies hold the final status back, and leaving before it would cancel the
            // call.
            self.requests.close();
            self.responses.message().await.ok();
        }
        Ok((self, response))
    }
}

/// Our side of the call. The sender is absent once that has been closed.
#[derive(Debug)]
struct Requests(Option<mpsc::UnboundedSender<pb::PlayMatchRequest>>);

impl Requests {
    /// If the call has ended, this does nothing, and reading the call says why.
    fn send(&self, action: Action) {
        if let Some(sender) = &self.0 {
            let action = Some(action);
            sender.send(pb::PlayMatchRequest { action }).ok();
        }
    }

    fn close(&mut self) {
        self.0 = None;
    }

    async fn wait_for<T>(&mut self, answer: impl Future<Output = T>) -> T {
        let mut answer = pin!(answer);
        if let Ok(answer) = timeout(PATIENCE, &mut answer).await {
            return answer;
        }
        self.close();
        answer.await
    }
}
