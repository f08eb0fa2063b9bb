//! Many predictions on one call.

use tonic::{Code, Status, Streaming};

use super::connect::Client;
use super::error::Error;
use crate::analysis::{PredictOptions, Prediction};
use crate::game::History;
use crate::proto::pb::predict_batch_response::Result as Outcome;
use crate::proto::{self, pb};

/// How many rows go one at a time after the server has had no memory for a batch.
const ROWS_AFTER_REFUSAL: usize = 64;

/// The predictions for a list of positions, in order.
///
/// PredictBatch is only the fast path. A row that it fails to answer is put to [`Client::predict`],
/// which needs less of the server's memory and tries again. The later rows go on a new call.
pub(crate) struct Batch<'a> {
    client: &'a Client,
    /// The positions that have not been answered yet.
    questions: &'a [(&'a History, PredictOptions)],
    answers: Option<Streaming<pb::PredictBatchResponse>>,
    /// How many rows are to go one at a time before the next batch.
    rows_alone: usize,
}

impl<'a> Batch<'a> {
    /// Nothing is sent until the first answer is asked for.
    pub(crate) fn new(client: &'a Client, questions: &'a [(&'a History, PredictOptions)]) -> Self {
        Self {
            client,
            questions,
            answers: None,
            rows_alone: 0,
        }
    }

    /// The next prediction. It may be called once for each position.
    pub(crate) async fn next(&mut self) -> Result<Prediction, Error> {
        let (game, options) = self.questions[0];
        let row = game.position().row();
        let is_alone = self.rows_alone > 0 || self.answers.is_none() && self.questions.len() == 1;
        let outcome = match is_alone {
            true => None,
            false => Some(self.receive().await),
        };
        self.questions = &self.questions[1..];
        match outcome {
            Some(Ok(Some(Outcome::Prediction(prediction)))) => {
                return proto::read_prediction(prediction).map_err(Error::bad_response);
            }
            Some(Ok(Some(Outcome::Error(error)))) if error.code == Code::InvalidArgument as i32 => {
                return Err(Status::invalid_argument(error.message).into());
            }
            Some(Err(status)) if status.code() == Code::ResourceExhausted => {
                self.rows_alone = ROWS_AFTER_REFUSAL;
            }
            _ => self.rows_alone = self.rows_alone.saturating_sub(1),
        }
        // The row may need the memory that the batch holds.
        self.answers = None;
        // This box and the one below keep the future small for the rows that a batch answers.
        Box::pin(self.client.predict(row, game.moves(), options)).await
    }

    async fn receive(&mut self) -> Result<Option<Outcome>, Status> {
        let answers = match &mut self.answers {
            Some(answers) => answers,
            None => self
                .answers
                .insert(Box::pin(send(self.client, self.questions)).await?),
        };
        Ok(answers
            .message()
            .await?
            .and_then(|response| response.result))
    }

    /// Waits for the call's status, since dropping the stream sooner would cancel the call.
    pub(crate) async fn close(self) {
        if let Some(mut answers) = self.answers {
            answers.message().await.ok();
        }
    }
}

async fn send(
    client: &Client,
    questions: &[(&History, PredictOptions)],
) -> Result<Streaming<pb::PredictBatchResponse>, Status> {
    let request = |&(game, options): &(&History, PredictOptions)| pb::PredictBatchRequest {
        id: String::new(),
        request: Some(proto::predict_request(
            game.position().row(),
            game.moves(),
            options,
        )),
    };
    let requests: Vec<pb::PredictBatchRequest> = questions.iter().map(request).collect();
    let response = client
        .rpcs()
        .predict_batch(tokio_stream::iter(requests))
        .await?;
    Ok(response.into_inner())
}
