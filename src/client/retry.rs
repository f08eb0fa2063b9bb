//! Trying a call again after it is lost or is refused for load, and the two calls that are pure
//! and so need nothing more.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::backoff::jittered;
use super::connect::Client;
use super::error::Error;
use crate::analysis::{PredictOptions, Prediction, Review};
use crate::game::{Row, Side};
use crate::proto;
use crate::proto::pb::review_response::Item;

/// The pause before the first retry. It doubles with each try, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

impl Client {
    /// Returns `first` unless it is an error that may pass. Then it retries `again` for up to
    /// `resume_for`.
    pub(super) async fn retry<T, F>(
        &self,
        first: Result<T, Error>,
        again: impl Fn() -> F,
    ) -> Result<T, Error>
    where
        F: Future<Output = Result<T, Error>>,
    {
        let mut last = match first {
            Err(error) if error.may_pass() => error,
            other => return other,
        };
        (self.on_resume)(&last);
        let tries = async {
            let mut pause = FIRST_PAUSE;
            loop {
                sleep(jittered(pause)).await;
                pause = LONGEST_PAUSE.min(2 * pause);
                last = match again().await {
                    Err(error) if error.may_pass() => error,
                    other => return other,
                };
            }
        };
        // The box keeps this future small for calls that need no retry.
        let result = timeout(self.resume_for, Box::pin(tries)).await;
        result.unwrap_or(Err(last))
    }

    /// Solves `row` after `moves`, as [`predict`](crate::predict) does without a server.
    ///
    /// If the server is lost, or is short of memory for the moment, it tries again for
    /// [`Settings::resume_for`](super::Settings::resume_for).
    pub async fn predict(
        &self,
        row: &Row,
        moves: &[Side],
        options: PredictOptions,
    ) -> Result<Prediction, Error> {
        let ask = || async {
            let request = proto::predict_request(row, moves, options);
            Ok(self.rpcs().predict(request).await?)
        };
        let response = self.retry(ask().await, ask).await?;
        proto::read_prediction(response.into_inner()).map_err(Error::bad_response)
    }

    /// Grades each move of a game, as [`review`](crate::review) does without a server. It tries
    /// again as [`Self::predict`] does.
    pub async fn review(&self, row: &Row, moves: &[Side]) -> Result<Review, Error> {
        let ask = || self.review_once(row, moves);
        self.retry(ask().await, ask).await
    }

    async fn review_once(&self, row: &Row, moves: &[Side]) -> Result<Review, Error> {
        let request = proto::review_request(row, moves);
        let mut responses = self.rpcs().review(request).await?.into_inner();
        let mut graded = Vec::with_capacity(moves.len());
        let mut summary = None;
        while let Some(response) = responses.message().await? {
            match response.item {
                Some(Item::Move(played)) => {
                    graded.push(proto::read_played(played).map_err(Error::bad_response)?);
                }
                Some(Item::Summary(last)) => summary = Some(last),
                None => {}
            }
        }
        let summary = summary.ok_or_else(|| Error::bad_response("the review has no summary"))?;
        Ok(Review {
            moves: graded,
            summary: proto::read_summary(summary).map_err(Error::bad_response)?,
        })
    }
}
