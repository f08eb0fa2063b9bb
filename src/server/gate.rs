//! Admission: the one door that every call passes on its way to a service.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use http::{Request, Response};
use hyper::body::Incoming;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;
use tonic::codegen::Service;
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use super::inbound::Inbound;
use super::linger::Lingering;
use super::outbound::{Outbound, Record};
use super::{Settings, Token};
use crate::service::{Budget, Call, Game, Limits, Resources, status};
use crate::wire;
use crate::wire::stubs::game_service_server::{GameServiceServer, SERVICE_NAME};

/// Health has a budget of its own, so that it answers when the main one is spent, and so that
/// callers without the token cannot spend that one.
const HEALTH_BUDGET: usize = 64 << 20;

/// The largest request that health and reflection decode.
const MAX_NAME_BYTES: usize = 4 << 10;

const HEALTH: &str = "Health";
const REFLECTION: &str = "Reflection";

/// The services, and the rules for reaching them.
#[derive(Debug)]
pub(super) struct Gate {
    pub(super) resources: Arc<Resources>,
    /// Cancelled when shutdown begins.
    pub(super) draining: CancellationToken,
    routes: Routes,
    token: Option<Token>,
    health: HealthReporter,
    health_budget: Arc<Budget>,
    game_calls: TaskTracker,
}

impl Gate {
    pub(super) async fn new(settings: &Settings) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let limits = Limits {
            max_row_length: settings.max_row_length,
            idle_timeout: settings.idle_timeout,
        };
        let (health, health_service) = tonic_health::server::health_reporter();
        health
            .set_service_status(SERVICE_NAME, ServingStatus::Serving)
            .await;
        // grpcurl needs health's descriptors to call it, and google.rpc's to show error details.
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(wire::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let game =
            GameServiceServer::new(Game).max_decoding_message_size(limits.max_message_bytes());
        let routes = Routes::new(game)
            .add_service(health_service.max_decoding_message_size(MAX_NAME_BYTES))
            .add_service(
                reflection()
                    .build_v1()?
                    .max_decoding_message_size(MAX_NAME_BYTES),
            )
            // Python's reflection client speaks only v1alpha.
            .add_service(
                reflection()
                    .build_v1alpha()?
                    .max_decoding_message_size(MAX_NAME_BYTES),
            );
        Ok(Self {
            resources: Resources::new(limits, settings.memory_budget)?,
            draining: CancellationToken::new(),
            routes: routes.prepare(),
            token: settings.token.clone(),
            health,
            health_budget: Budget::new(HEALTH_BUDGET),
            game_calls: TaskTracker::new(),
        })
    }

    /// Refuses new calls, and waits up to `grace` for the game's open ones.
    pub(super) async fn drain(&self, grace: Duration) {
        for service in ["", SERVICE_NAME] {
            self.health
                .set_service_status(service, ServingStatus::NotServing)
                .await;
        }
        self.draining.cancel();
        self.game_calls.close();
        timeout(grace, self.game_calls.wait()).await.ok();
    }

    /// Answers one call, or ends it once `stopped` is cancelled.
    pub(super) async fn handle(
        self: Arc<Self>,
        request: Request<Incoming>,
        stopped: CancellationToken,
    ) -> Response<Outbound> {
        let request = request.map(Lingering::new);
        let method = method_label(request.uri().path());
        let record = Record::start(Arc::clone(&self.resources), method);
        let call = match self.admit(&request, method) {
            Ok(call) => call,
            Err(refusal) => return Outbound::wrap(refusal.into_http(), record, None, stopped),
        };
        let mut request = request.map(|body| Inbound::new(body, Arc::clone(&call)));
        request.extensions_mut().insert(Arc::clone(&call));
        let response = match stopped
            .run_until_cancelled(self.routes.clone().call(request))
            .await
        {
            Some(Ok(response)) => response,
            None => status::shutting_down().into_http(),
        };
        Outbound::wrap(response, record, Some(call), stopped)
    }

    fn admit(&self, request: &Request<Lingering>, method: &str) -> Result<Arc<Call>, Status> {
        if method == HEALTH {
            return Call::new(&self.resources, &self.health_budget, None);
        }
        if self
            .token
            .as_ref()
            .is_some_and(|token| !token.is_in(request.headers()))
        {
            return Err(status::unauthenticated());
        }
        // Reflection stays up while draining, since grpcurl needs it to ask for health.
        if method == REFLECTION {
            return Call::new(&self.resources, &self.resources.budget, None);
        }
        let awaited = self.game_calls.token();
        if self.game_calls.is_closed() {
            return Err(status::shutting_down());
        }
        Call::new(&self.resources, &self.resources.budget, Some(awaited))
    }
}

fn method_label(path: &str) -> &'static str {
    match path {
        "/game.v1.GameService/Predict" => "Predict",
        "/game.v1.GameService/PlayMatch" => "PlayMatch",
        "/game.v1.GameService/PredictBatch" => "PredictBatch",
        "/game.v1.GameService/Review" => "Review",
        _ if path.starts_with("/grpc.health.v1.Health/") => HEALTH,
        _ if path.starts_with("/grpc.reflection.") => REFLECTION,
        _ => "Other",
    }
}
