//! Many predictions on one call.

use tonic::{Code, Status, Streaming};

use super::connect::Client;
use super::error::Error;
use crate::analysis::{PredictOptions, Prediction};
use crate::game::History;
use crate::proto::pb::predict_batch_response::Result as Outcome;
use crate::proto::{self, pb};

/// The predictions for a list of positions, in order.
pub(crate) struct Batch<'a> {
    client: &'a Client,
    /// The positions that have not been answered yet.
    questions: &'a [(&'a History, PredictOptions)],
    answers: Option<Streaming<pb::PredictBatchResponse>>,
}

impl<'a> Batch<'a> {
    /// Nothing is sent until the first answer is asked for.
    pub(crate) fn new(client: &'a Client, questions: &'a [(&'a History, PredictOptions)]) -> Self {
        Self {
            client,
            questions,
            answers: None,
        }
    }

    /// The next prediction, or why the server refused that row. The outer error ends the batch.
    pub(crate) async fn next(&mut self) -> Result<Result<Prediction, String>, Error> {
        if let (None, [(game, options)]) = (&self.answers, self.questions) {
            self.questions = &[];
            return predict_alone(self.client, game, *options).await;
        }
        let answers = match &mut self.answers {
            Some(answers) => answers,
            None => self
                .answers
                .insert(send(self.client, self.questions).await?),
        };
        self.questions = self.questions.get(1..).unwrap_or_default();
        match answers.message().await.map(|response| response?.result) {
            Ok(Some(Outcome::Prediction(prediction))) => Ok(Ok(
                proto::read_prediction(prediction).map_err(Error::bad_response)?
            )),
            Ok(Some(Outcome::Error(error))) => Ok(Err(error.message)),
            Ok(None) => Err(Error::bad_response("a row was left unanswered")),
            // A row too large to be received ends its call. The later rows go on a new call.
            Err(status) if is_too_large(&status) => {
                self.answers = None;
                Ok(Err(status.message().into()))
            }
            Err(status) => Err(status.into()),
        }
    }

    /// Waits for the call's status, since dropping the stream sooner would cancel the call.
    pub(crate) async fn close(self) {
        if let Some(mut answers) = self.answers {
            answers.message().await.ok();
        }
    }
}

fn is_too_large(status: &Status) -> bool {
    matches!(status.code(), Code::OutOfRange | Code::ResourceExhausted)
}

/// Uses Predict, since a loaded server may have memory for that but not for a batch's buffers.
async fn predict_alone(
    client: &Client,
    game: &History,
    options: PredictOptions,
) -> Result<Result<Prediction, String>, Error> {
    match client
        .predict(game.position().row(), game.moves(), options)
        .await
    {
        Err(Error::Refused(status))
            if status.code() == Code::InvalidArgument || is_too_large(&status) =>
        {
            Ok(Err(status.message().into()))
        }
        result => result.map(Ok),
    }
}

async fn send(
    client: &Client,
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
    let response = client
        .rpcs()
        .predict_batch(tokio_stream::iter(requests))
        .await?;
    Ok(response.into_inner())
}
