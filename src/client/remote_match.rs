//! A match on a server, which outlives its streams.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Code, Status, Streaming};

use super::backoff::jittered;
use super::connect::Client;
use super::error::Error;
use crate::game::{Position, Side};
use crate::proto::pb::play_match_request::Action;
use crate::proto::{self, BadField, pb};

/// The pause before the first try at resuming, which doubles up to the second value.
const PAUSES: [Duration; 2] = [Duration::from_millis(5), Duration::from_millis(500)];

/// A match on a server. Between calls it is the client's turn, or the match is over.
///
/// After UNAVAILABLE, GOAWAY, a reset or the server's idle timeout, it resumes on a new stream. It
/// keeps trying for [`Settings::resume_for`](super::Settings::resume_for).
#[derive(Debug)]
pub struct Match {
    client: Client,
    /// It is absent after a failure, and the next move then opens another.
    stream: Option<MatchCall>,
    /// The request that would resume the match now.
    start: pb::StartMatch,
    position: Position,
    result: Option<pb::Summary>,
}

impl Client {
    /// Starts a match from a [`Setup`](crate::Setup) or a [`pb::StartMatch`]. It returns the
    /// server's first response too, which has the engine's move if the engine began.
    pub async fn start_match(
        &self,
        start: impl Into<pb::StartMatch>,
    ) -> Result<(Match, pb::PlayMatchResponse), Error> {
        let mut start = start.into();
        let (stream, first) = self
            .retry(MatchCall::open(self, &start).await, || {
                MatchCall::open(self, &start)
            })
            .await?;
        let started = first.started.as_ref();
        let started =
            started.ok_or_else(|| Error::Protocol("the server did not start the match".into()))?;
        start.seed = started.seed;
        let nums = if start.deal.is_some() {
            &started.dealt
        } else {
            &start.nums
        };
        let position = proto::read_position(nums.clone(), &start.moves).map_err(misreported)?;
        let mut game = Match {
            client: self.clone(),
            stream: Some(stream),
            start,
            position,
            result: None,
        };
        game.follow(&first)?;
        Ok((game, first))
    }

    /// Returns `first` unless that lost its stream. If it did, this tries `again` for a time.
    async fn retry<T, F>(&self, first: Result<T, Error>, again: impl Fn() -> F) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let mut last = match first {
            Err(error @ Error::Lost(_)) => error,
            other => return other,
        };
        (self.on_resume)(&last);
        let tries = async {
            let mut pause = PAUSES[0];
            loop {
                sleep(jittered(pause)).await;
                pause = PAUSES[1].min(2 * pause);
                last = match again().await {
                    Err(error @ Error::Lost(_)) => error,
                    // The room that the match had may soon be free again.
                    Err(Error::Refused(status)) if status.code() == Code::ResourceExhausted => {
                        Error::Refused(status)
                    }
                    other => return other,
                };
            }
        };
        // The box keeps a match that is going well from carrying the room for this.
        let result = timeout(self.resume_for, Box::pin(tries)).await;
        result.unwrap_or(Err(last))
    }
}

impl Match {
    /// Plays a move. The response has that move and the engine's reply, each with what it cost.
    pub async fn play(&mut self, side: Side) -> Result<pb::PlayMatchResponse, Error> {
        if self.position.ends().is_none() {
            return Err(Error::Refused(Status::failed_precondition(
                "the match is over",
            )));
        }
        let turn = pb::MakeMove {
            side: pb::Side::from(side).into(),
            ply: Some(self.position.ply()),
        };
        let first = match self.stream.take() {
            Some(stream) => stream.exchange(Action::Move(turn)).await,
            None => Err(Status::unavailable("the last move was interrupted").into()),
        };
        let resume = || async {
            let (stream, _) = MatchCall::open(&self.client, &self.start).await?;
            stream.exchange(Action::Move(turn)).await
        };
        let (stream, response) = self.client.retry(first, resume).await?;
        self.stream = Some(stream);
        self.follow(&response).map(|()| response)
    }

    /// Where the match stands.
    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The outcome, and how well each player played, once the match is over.
    pub fn result(&self) -> Option<pb::Summary> {
        self.result
    }

    /// Plays the moves of a response on our own copy of the row.
    fn follow(&mut self, response: &pb::PlayMatchResponse) -> Result<(), Error> {
        for played in &response.moves {
            self.position
                .take(proto::read_move("side", played.side).map_err(misreported)?);
            self.start.moves.push(played.side);
        }
        self.result = response.result;
        Ok(())
    }
}

fn misreported(problem: BadField) -> Error {
    Error::Protocol(format!("the server reported the match wrongly: {problem}"))
}

/// One PlayMatch call.
#[derive(Debug)]
struct MatchCall {
    /// It is absent once our side has been closed.
    requests: Option<mpsc::UnboundedSender<pb::PlayMatchRequest>>,
    responses: Box<Streaming<pb::PlayMatchResponse>>,
}

impl MatchCall {
    async fn open(
        client: &Client,
        start: &pb::StartMatch,
    ) -> Result<(Self, pb::PlayMatchResponse), Error> {
        let (requests, queue) = mpsc::unbounded_channel();
        // A proxy may hold the response's headers back until it has seen a request.
        requests.send(request(Action::Start(start.clone()))).ok();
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

    async fn exchange(self, action: Action) -> Result<(Self, pb::PlayMatchResponse), Error> {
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
