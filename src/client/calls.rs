//! The two calls that are pure, and so can simply be made again.

use http::uri::PathAndQuery;
use tonic::client::Grpc;
use tonic::{Request, Status, Streaming};
use tonic_prost::ProstCodec;

use super::connect::{Client, Connection, MAX_RESPONSE_BYTES};
use super::error::Error;
use super::wait::{Wait, let_end};
use crate::analysis::{PredictOptions, Prediction, Review};
use crate::game::{Row, Side};
use crate::proto::pb::review_response::Item;
use crate::proto::{self, pb};

impl Client {
    /// Solves `row` after `moves`, as [`predict`](crate::predict) does without a server.
    ///
    /// If the server is lost, or is short of memory for the moment, it tries again for
    /// [`Settings::resume_for`](super::Settings::resume_for).
    ///
    /// # Errors
    ///
    /// It fails with [`Error::Refused`] if the request is not valid, is past the server's limits or
    /// has a wrong token, or if the server stays short of memory. It fails with [`Error::Lost`] if
    /// the server does not come back in time, with [`Error::Connect`] if it comes back but TLS then
    /// fails, and with [`Error::Protocol`] if its answer makes no sense.
    pub async fn predict(
        &self,
        row: &Row,
        moves: &[Side],
        options: PredictOptions,
    ) -> Result<Prediction, Error> {
        predict(&mut Wait::new(self), row, moves, options).await
    }

    /// Grades each move of a game, as [`review`](crate::review) does without a server. It tries
    /// again as [`Self::predict`] does.
    ///
    /// # Errors
    ///
    /// It fails as [`Self::predict`] does.
    pub async fn review(&self, row: &Row, moves: &[Side]) -> Result<Review, Error> {
        let mut wait = Wait::new(self);
        loop {
            let (mut rpcs, request) = (wait.rpcs(), proto::review_request(row, moves));
            let attempt = async { read_review(rpcs.review(request).await?.into_inner()).await };
            match wait.attempt(attempt).await {
                Ok(review) => return Ok(review),
                Err(error) => wait.before_retry(error).await?,
            }
        }
    }
}

pub(super) async fn predict(
    wait: &mut Wait<'_>,
    row: &Row,
    moves: &[Side],
    options: PredictOptions,
) -> Result<Prediction, Error> {
    loop {
        let attempt = predict_once(
            wait.connection(),
            proto::predict_request(row, moves, options),
        );
        match wait.attempt(attempt).await {
            Ok(response) => return proto::read_prediction(response).map_err(Error::bad_response),
            Err(error) => wait.before_retry(error).await?,
        }
    }
}

/// Reads the call as a stream, since the generated client would wait for its status.
async fn predict_once(
    connection: impl Connection,
    request: pb::PredictRequest,
) -> Result<pb::PredictResponse, Error> {
    let mut grpc = Grpc::new(connection).max_decoding_message_size(MAX_RESPONSE_BYTES);
    grpc.ready()
        .await
        .map_err(|error| Status::from_error(error.into()))?;
    let path = PathAndQuery::from_static("/game.v1.GameService/Predict");
    let call = grpc.server_streaming(Request::new(request), path, ProstCodec::default());
    let mut responses = call.await?.into_inner();
    let response = responses.message().await?;
    let_end(responses);
    response.ok_or_else(|| Error::bad_response("the prediction is missing"))
}

async fn read_review(mut responses: Streaming<pb::ReviewResponse>) -> Result<Review, Error> {
    let mut moves = Vec::new();
    while let Some(response) = responses.message().await? {
        match response.item {
            Some(Item::Move(played)) => {
                moves.push(proto::read_played(played).map_err(Error::bad_response)?);
            }
            Some(Item::Summary(summary)) => {
                let_end(responses);
                let summary = proto::read_summary(summary).map_err(Error::bad_response)?;
                return Ok(Review { moves, summary });
            }
            None => {}
        }
    }
    Err(Error::bad_response("the review has no summary"))
}
