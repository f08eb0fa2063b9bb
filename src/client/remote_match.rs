//! A match on a server, which resumes on a new stream if its stream is lost.

use tonic::{Code, Status};

use super::connect::Client;
use super::error::Error;
use super::match_call::MatchCall;
use super::wait::Wait;
use crate::analysis::{Move, Summary};
use crate::game::{History, Position, Row, Side};
use crate::play::Setup;
use crate::proto::pb::play_match_request::Action;
use crate::proto::{self, BadField, pb};

/// A match on a server. Between calls it is the client's turn, or the match is over.
///
/// After UNAVAILABLE, GOAWAY, a reset or the server's idle timeout, it resumes on a new stream. It
/// keeps trying for [`Settings::resume_for`](super::Settings::resume_for).
#[derive(Debug)]
pub struct Match {
    client: Client,
    /// The open call. It is `None` at the end, and after a failure, when the next move opens another.
    call: Option<MatchCall>,
    /// The request that started the match, with its seed.
    start: pb::StartMatch,
    history: History,
    summary: Option<Summary>,
}

impl Client {
    /// Starts or resumes a match, as [`Session::start`](crate::Session::start) does without a
    /// server. It returns the engine's move too, if it was the engine's turn.
    ///
    /// # Errors
    ///
    /// It fails as [`Self::predict`] does, except that it does not wait for a server that is short of
    /// memory.
    pub async fn start(&self, setup: Setup) -> Result<(Match, Option<Move>), Error> {
        let (game, first) = self.start_match(setup).await?;
        match moves_of(first)?[..] {
            [] => Ok((game, None)),
            [opening] => Ok((game, Some(opening))),
            _ => Err(Error::bad_response(
                "the engine opened with more than one move",
            )),
        }
    }

    /// [`Self::start`] in protobuf messages. Use it to ask for hints or for a row that the server
    /// deals, which a [`Setup`] cannot. It returns the server's first response too.
    ///
    /// # Errors
    ///
    /// It fails as [`Self::start`] does.
    pub async fn start_match(
        &self,
        start: impl Into<pb::StartMatch>,
    ) -> Result<(Match, pb::PlayMatchResponse), Error> {
        let mut start = start.into();
        let mut wait = Wait::new(self);
        let (call, first) = loop {
            let open = MatchCall::open(wait.rpcs(), start.clone());
            match wait.attempt(open).await {
                Ok(opened) => break opened,
                // A new match that is refused for load does not wait for others to end.
                Err(error)
                    if error.is_refusal(&[Code::ResourceExhausted]) && !wait.has_retried() =>
                {
                    return Err(error);
                }
                Err(error) => wait.before_retry(error).await?,
            }
        };
        let Some(started) = &first.started else {
            return Err(Error::Protocol("the server did not start the match".into()));
        };
        start.seed = started.seed;
        let mut game = Match {
            client: self.clone(),
            call: None,
            history: history_of(&start, started).map_err(Error::bad_response)?,
            start,
            summary: None,
        };
        game.follow(call, &first).map_err(Error::bad_response)?;
        Ok((game, first))
    }
}

impl Match {
    /// Plays a move. It returns that move and then the engine's reply, if a number was left.
    ///
    /// # Errors
    ///
    /// It fails with [`Error::Refused`] if the match is over, and otherwise as [`Client::predict`]
    /// does. A lost stream is an error only if the match cannot be resumed.
    pub async fn take(&mut self, side: Side) -> Result<Vec<Move>, Error> {
        moves_of(self.play(side).await?)
    }

    /// [`Self::take`] in protobuf messages. Use it to read hints, which are in the whole response.
    ///
    /// # Errors
    ///
    /// It fails as [`Self::take`] does.
    pub async fn play(&mut self, side: Side) -> Result<pb::PlayMatchResponse, Error> {
        if self.position().ends().is_none() {
            return Err(Error::Refused(Status::failed_precondition(
                "the match is over",
            )));
        }
        let turn = Action::Move(pb::MakeMove {
            side: pb::Side::from(side).into(),
            ply: Some(self.position().ply()),
        });
        let mut wait = Wait::new(&self.client);
        let (call, response) = loop {
            let result = match self.call.take() {
                // A turn is a few bytes, so it needs no meter to tell slow from stuck.
                Some(call) => wait.attempt(call.exchange(turn.clone())).await,
                None => Box::pin(self.resume(&mut wait, turn.clone())).await,
            };
            match result {
                Ok(answered) => break answered,
                Err(error) => wait.before_retry(error).await?,
            }
        };
        self.follow(call, &response).map_err(Error::bad_response)?;
        Ok(response)
    }

    /// The current position.
    pub fn position(&self) -> &Position {
        self.history.position()
    }

    /// The outcome, and how well each player played, once the match is over.
    pub fn summary(&self) -> Option<Summary> {
        self.summary
    }

    /// [`Self::summary`] as a protobuf message, for a program that passes it on.
    pub fn result(&self) -> Option<pb::Summary> {
        self.summary.map(Into::into)
    }

    /// Makes one attempt to play a turn on a new call.
    async fn resume(
        &self,
        wait: &mut Wait<'_>,
        turn: Action,
    ) -> Result<(MatchCall, pb::PlayMatchResponse), Error> {
        let mut start = self.start.clone();
        start.moves = proto::sides(self.history.moves());
        let open = MatchCall::open(wait.rpcs(), start);
        wait.attempt(async { open.await?.0.exchange(turn).await })
            .await
    }

    /// Plays the moves of a response on our own copy of the row, and keeps its call unless it is the last.
    fn follow(
        &mut self,
        call: MatchCall,
        response: &pb::PlayMatchResponse,
    ) -> Result<(), BadField> {
        match response.result {
            Some(_) => call.close(),
            None => self.call = Some(call),
        }
        for played in &response.moves {
            self.history.take(proto::read_move("side", played.side)?);
        }
        self.summary = response.result.map(proto::read_summary).transpose()?;
        Ok(())
    }
}

/// The game as it stood when `start` was sent.
fn history_of(start: &pb::StartMatch, started: &pb::MatchStarted) -> Result<History, BadField> {
    let nums = match start.deal {
        Some(_) => &started.dealt,
        None => &start.nums,
    };
    let row = Row::new(nums.clone())?;
    Ok(History::new(row, proto::read_moves(&start.moves)?)?)
}

fn moves_of(response: pb::PlayMatchResponse) -> Result<Vec<Move>, Error> {
    let read = |played: pb::Move| proto::read_played(played).map_err(Error::bad_response);
    response.moves.into_iter().map(read).collect()
}
