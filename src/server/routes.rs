//! The game, health and reflection, each behind the layers that it needs.

use std::sync::Arc;

use futures_util::{FutureExt, future};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::Status;
use tonic_health::pb::health_server::HealthServer;
use tower::{Service, ServiceBuilder, service_fn};

use super::bridge::{TonicService, bridge};
use super::codec::stubs::game_service_server::GameServiceServer;
use super::layers::{
    admit, admit_health, authenticate, await_at_shutdown, deadline, end_after_drain,
    end_at_shutdown, identify, observe, recover, require_grpc,
};
use super::limits::{CALL_BYTES, MAX_NAME_BYTES, REFLECTION_CALL_BYTES};
use super::reflection;
use super::rpc::GameRpcs;
use super::rpc::Health;
use super::transport::{Handler, Request, Transport};

/// Builds the router and its layers. A call passes through each list of layers from top to bottom.
pub(super) fn routes(
    transport: &Transport,
    game_calls: &TaskTracker,
    calls_drained: &CancellationToken,
) -> Result<impl Handler + use<>, tonic_reflection::server::Error> {
    let game = GameServiceServer::new(GameRpcs {
        metrics: Arc::clone(&transport.metrics),
        stopped: transport.stopped.clone(),
    });
    let mut game = ServiceBuilder::new()
        .layer_fn(authenticate)
        .layer_fn(|inner| await_at_shutdown(game_calls.clone(), inner))
        .layer_fn(|inner| admit(CALL_BYTES, inner))
        // The bridge has already applied the limit on size.
        .service(bridge(game.max_decoding_message_size(usize::MAX)));

    let health = HealthServer::new(Health {
        draining: transport.draining.clone(),
    });
    let mut health = ServiceBuilder::new()
        .layer_fn(|inner| end_after_drain(calls_drained.clone(), inner))
        .layer_fn(admit_health)
        .service(bridge(health.max_decoding_message_size(MAX_NAME_BYTES)));

    let mut v1 = with_reflection_layers(reflection::v1()?, calls_drained);
    let mut v1_alpha = with_reflection_layers(reflection::v1_alpha()?, calls_drained);

    let router = service_fn(move |request: Request| match request.head.uri.path() {
        path if path.starts_with("/game.v1.GameService/") => game.call(request),
        path if path.starts_with("/grpc.health.v1.Health/") => health.call(request),
        reflection::V1 => v1.call(request),
        reflection::V1_ALPHA => v1_alpha.call(request),
        _ => future::err(Status::unimplemented("there is no such service")).boxed(),
    });
    Ok(ServiceBuilder::new()
        .layer_fn(|inner| identify(Arc::clone(&transport.clients), inner))
        .layer_fn(|inner| observe(Arc::clone(&transport.metrics), inner))
        .layer_fn(recover)
        .layer_fn(require_grpc)
        .layer_fn(deadline)
        .layer_fn(end_at_shutdown)
        .service(router))
}

fn with_reflection_layers<S: TonicService>(
    service: S,
    calls_drained: &CancellationToken,
) -> impl Handler + use<S> {
    let calls_drained = calls_drained.clone();
    ServiceBuilder::new()
        .layer_fn(authenticate)
        .layer_fn(move |inner| end_after_drain(calls_drained.clone(), inner))
        .layer_fn(|inner| admit(REFLECTION_CALL_BYTES, inner))
        .service(bridge(service))
}
