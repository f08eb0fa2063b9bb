//! Many predictions on one call.

use tonic::{Code, Status, Streaming};

use super::calls;
use super::connect::Client;
use super::error::Error;
use super::wait::{Wait, let_end};
use crate::analysis::{PredictOptions, Prediction};
use crate::game::History;
use crate::proto::pb::predict_batch_response::Result as Outcome;
use crate::proto::{self, pb};

/// How many rows go one at a time after a batch has failed. The next could fail in the same way, for
/// want of memory or at a proxy's limit on a request's size.
const ROWS_AFTER_FAILURE: usize = 64;

/// The predictions for a list of positions, in order.
///
/// PredictBatch is only the fast path. A row that it fails to answer is put to [`Client::predict`],
/// which needs less of the server's memory and tries again. The later rows go on a new call.
pub(crate) struct Batch<'a> {
    wait: Wait<'a>,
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
            wait: Wait::new(client),
            questions,
            answers: None,
            rows_alone: 0,
        }
    }

    /// The next prediction. It may be called once for each position.
    pub(crate) async fn next(&mut self) -> Result<Prediction, Error> {
        let (game, options) = self.questions[0];
        let row = game.position().row();
        self.wait.start_again();
        let is_alone = self.rows_alone > 0 || self.answers.is_none() && self.questions.len() == 1;
        let outcome = match is_alone {
            true => None,
            false => Some(self.receive().await),
        };
        self.questions = &self.questions[1..];
        if self.questions.is_empty() && matches!(outcome, Some(Ok(_))) {
            self.answers.take().into_iter().for_each(let_end);
        }
        match outcome {
            Some(Ok(Some(Outcome::Prediction(prediction)))) => {
                return proto::read_prediction(prediction).map_err(Error::bad_response);
            }
            Some(Ok(Some(Outcome::Error(error)))) if error.code == Code::InvalidArgument as i32 => {
                return Err(Status::invalid_argument(error.message).into());
            }
            Some(Err(error)) => {
                (self.answers, self.rows_alone) = (None, ROWS_AFTER_FAILURE);
                if let Error::Lost(_) = error {
                    Box::pin(self.wait.before_retry(error)).await?;
                }
            }
            _ => self.rows_alone = self.rows_alone.saturating_sub(1),
        }
        // The row may need the memory that the batch holds.
        self.answers = None;
        // The boxes here keep the future small for the rows that a batch answers.
        Box::pin(calls::predict(&mut self.wait, row, game.moves(), options)).await
    }

    async fn receive(&mut self) -> Result<Option<Outcome>, Error> {
        let answers = match &mut self.answers {
            Some(answers) => answers,
            None => self
                .answers
                .insert(Box::pin(send(&mut self.wait, self.questions)).await?),
        };
        let response = self
            .wait
            .attempt(async { Ok(answers.message().await?) })
            .await?;
        Ok(response.and_then(|it| it.result))
    }
}

async fn send(
    wait: &mut Wait<'_>,
    questions: &[(&History, PredictOptions)],
) -> Result<Streaming<pb::PredictBatchResponse>, Error> {
    let request = |&(game, options): &(&History, PredictOptions)| pb::PredictBatchRequest {
        id: String::new(),
        request: Some(proto::predict_request(
            game.position().row(),
            game.moves(),
            options,
        )),
    };
    let requests: Vec<pb::PredictBatchRequest> = questions.iter().map(request).collect();
    let mut rpcs = wait.rpcs();
    let call = async { Ok(rpcs.predict_batch(tokio_stream::iter(requests)).await?) };
    Ok(wait.attempt(call).await?.into_inner())
}
