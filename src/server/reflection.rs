//! gRPC's standard reflection service.
//!
//! tonic's version reads a stream in a task of its own, which outlives the call and turns any error
//! into OK. So this module reads the stream itself, and passes each request to tonic's version as a
//! separate call.

use std::future;
use std::sync::Arc;

use futures_util::{FutureExt, TryStreamExt};
use http::uri::PathAndQuery;
use tonic::body::Body;
use tonic::{Request, Response, Status, Streaming};
use tonic_reflection::server::{Builder, Error};
use tower::service_fn;

use super::bridge::TonicService;
use super::codec::{self, Encoded, PassThrough};
use super::limits::{Call, MAX_NAME_BYTES};
use super::rpc::split_call;

pub(super) const V1: &str = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";

/// Python's reflection client speaks only this version.
pub(super) const V1_ALPHA: &str = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo";

/// A request or a response, which is passed on without being decoded.
type Opaque = Encoded<()>;
type OpaqueCodec = PassThrough<Opaque, Opaque>;

pub(super) fn v1() -> Result<impl TonicService, Error> {
    Ok(relay(descriptors().build_v1()?, V1))
}

pub(super) fn v1_alpha() -> Result<impl TonicService, Error> {
    Ok(relay(descriptors().build_v1alpha()?, V1_ALPHA))
}

/// grpcurl needs health's descriptors to call it, and google.rpc's to show error details.
fn descriptors() -> Builder<'static> {
    Builder::configure()
        .register_encoded_file_descriptor_set(codec::DESCRIPTORS)
        .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
        .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
}

/// Answers each request of a stream with one call to `stock` at `path`.
fn relay(stock: impl TonicService, path: &'static str) -> impl TonicService {
    let answer_all = service_fn(move |request: Request<Streaming<Opaque>>| {
        let stock = stock.clone();
        future::ready(split_call(request).map(|(call, requests)| {
            let answer = move |request| ask(stock.clone(), path, Arc::clone(&call), request);
            Response::new(requests.and_then(answer))
        }))
    });
    service_fn(move |request: http::Request<Body>| {
        let answer_all = answer_all.clone();
        let response = async move {
            let server = tonic::server::Grpc::new(OpaqueCodec::default());
            let mut server = server.max_decoding_message_size(MAX_NAME_BYTES);
            Ok(server.streaming(answer_all, request).await)
        };
        response.boxed()
    })
}

async fn ask(
    stock: impl TonicService,
    path: &'static str,
    call: Arc<Call>,
    request: Opaque,
) -> Result<Opaque, Status> {
    call.mark_progress();
    let mut client = tonic::client::Grpc::new(stock);
    let path = PathAndQuery::from_static(path);
    let response = client.unary(Request::new(request), path, OpaqueCodec::default());
    response.await.map(Response::into_inner)
}
