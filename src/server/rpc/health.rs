//! gRPC's standard health service.
//!
//! tonic's own version ends a Watch on an unknown service, which the protocol says must stay open.

use futures_util::stream::{self, BoxStream, StreamExt};
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response, Status};
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse, health_server};

use crate::server::codec::stubs::game_service_server::SERVICE_NAME;

/// Reports on the server as a whole, whose name is empty, and on the game.
#[derive(Debug)]
pub(crate) struct Health {
    /// Cancelled when shutdown begins.
    pub(crate) draining: CancellationToken,
}

impl Health {
    fn status(&self, request: &HealthCheckRequest) -> ServingStatus {
        match request.service.as_str() {
            "" | SERVICE_NAME if self.draining.is_cancelled() => ServingStatus::NotServing,
            "" | SERVICE_NAME => ServingStatus::Serving,
            _ => ServingStatus::ServiceUnknown,
        }
    }
}

#[tonic::async_trait]
impl health_server::Health for Health {
    type WatchStream = BoxStream<'static, Result<HealthCheckResponse, Status>>;

    async fn check(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<HealthCheckResponse>, Status> {
        match self.status(request.get_ref()) {
            ServingStatus::ServiceUnknown => Err(Status::not_found("service not registered")),
            status => Ok(Response::new(response(status))),
        }
    }

    async fn watch(
        &self,
        request: Request<HealthCheckRequest>,
    ) -> Result<Response<Self::WatchStream>, Status> {
        let now = self.status(request.get_ref());
        // The only change that can ever come is from serving to shutting down.
        let draining = (now == ServingStatus::Serving).then(|| self.draining.clone());
        let change = stream::iter(draining).then(CancellationToken::cancelled_owned);
        let statuses = stream::iter([now])
            .chain(change.map(|()| ServingStatus::NotServing))
            .chain(stream::pending());
        Ok(Response::new(statuses.map(response).map(Ok).boxed()))
    }
}

fn response(status: ServingStatus) -> HealthCheckResponse {
    HealthCheckResponse {
        status: status.into(),
    }
}
