//! The game's four RPCs, and health.

mod decode;
mod health;
mod play_match;
mod predict;
mod predict_batch;
mod review;

use std::sync::Arc;

use futures_util::stream::BoxStream;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status, Streaming};

pub(crate) use health::Health;

use crate::proto::pb;
use crate::server::codec::Encoded;
use crate::server::codec::stubs::game_service_server::GameService;
use crate::server::limits::Call;
use crate::server::metrics::Metrics;

/// A stream of responses, each computed when the transport asks for it. So a slow reader slows the
/// work, and cancelling the call drops it.
type Responses<T> = BoxStream<'static, Result<Encoded<T>, Status>>;

/// The game service. Each request carries its [`Call`], and a match is owned by its stream.
#[derive(Debug)]
pub(crate) struct GameRpcs {
    pub(crate) metrics: Arc<Metrics>,
    /// Cancelled when the grace period of a shutdown is over.
    pub(crate) stopped: CancellationToken,
}

#[tonic::async_trait]
impl GameService for GameRpcs {
    type PlayMatchStream = Responses<pb::PlayMatchResponse>;
    type PredictBatchStream = Responses<pb::PredictBatchResponse>;
    type ReviewStream = Responses<pb::ReviewResponse>;

    async fn predict(
        &self,
        request: Request<Encoded<pb::PredictRequest>>,
    ) -> Result<Response<Encoded<pb::PredictResponse>>, Status> {
        let (call, request) = split_call(request)?;
        predict::serve(call, request).await.map(Response::new)
    }

    async fn play_match(
        &self,
        request: Request<Streaming<Encoded<pb::PlayMatchRequest>>>,
    ) -> Result<Response<Self::PlayMatchStream>, Status> {
        // Headers go out when this returns. Awaiting the start here would deadlock the clients
        // that wait for headers before they send.
        let (call, requests) = split_call(request)?;
        let observers = play_match::Observers {
            metrics: Arc::clone(&self.metrics),
            stopped: self.stopped.clone(),
            span: tracing::Span::current(),
        };
        Ok(Response::new(play_match::serve(call, requests, observers)))
    }

    async fn predict_batch(
        &self,
        request: Request<Streaming<Encoded<pb::PredictBatchRequest>>>,
    ) -> Result<Response<Self::PredictBatchStream>, Status> {
        let (call, requests) = split_call(request)?;
        predict_batch::serve(call, requests).map(Response::new)
    }

    async fn review(
        &self,
        request: Request<Encoded<pb::ReviewRequest>>,
    ) -> Result<Response<Self::ReviewStream>, Status> {
        let (call, request) = split_call(request)?;
        review::serve(call, request).await.map(Response::new)
    }
}

/// Splits a request into its [`Call`] and its body.
pub(crate) fn split_call<T>(mut request: Request<T>) -> Result<(Arc<Call>, T), Status> {
    let call = request.extensions_mut().remove();
    let call = call.ok_or_else(|| Status::internal("the call was not admitted"))?;
    Ok((call, request.into_inner()))
}
