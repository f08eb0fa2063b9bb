//! The adapter between an HTTP/2 stream and one of tonic's generated services.

mod gzip;
mod requests;

use std::convert::Infallible;
use std::future::{pending, poll_fn};
use std::mem;
use std::pin::pin;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use http::uri::PathAndQuery;
use http::{HeaderMap, HeaderName, HeaderValue, Response, Uri};
use http_body_util::BodyExt;
use tonic::Status;
use tonic::body::Body;
use tower::Service;
use tracing::Span;

use super::transport::{Request, Stream};
use crate::server::endpoint::Endpoint;
use crate::server::limits::Call;
use crate::server::status;

static ENCODING: HeaderName = HeaderName::from_static("grpc-encoding");

/// A service that tonic has generated.
pub trait TonicService:
    Service<
        http::Request<Body>,
        Response = Response<Body>,
        Error = Infallible,
        Future = TonicFuture,
    > + Clone
    + Send
    + Sync
    + 'static
{
}

impl<S> TonicService for S where
    S: Service<
            http::Request<Body>,
            Response = Response<Body>,
            Error = Infallible,
            Future = TonicFuture,
        > + Clone
        + Send
        + Sync
        + 'static
{
}

type TonicFuture = BoxFuture<'static, Result<Response<Body>, Infallible>>;

/// Carries out calls with a service of tonic's.
pub(super) struct Bridge(Box<dyn Fn(http::Request<Body>) -> TonicFuture + Send + Sync>);

/// A call that tonic has been given.
pub(super) struct Exchange {
    response: TonicFuture,
    stream: Stream,
    call: Arc<Call>,
    may_compress: bool,
}

impl Bridge {
    pub(super) fn new(service: impl TonicService) -> Self {
        Self(Box::new(move |request| service.clone().call(request)))
    }

    pub(super) fn start(&self, request: Request, call: Arc<Call>) -> Result<Exchange, Status> {
        let Request { head, stream, .. } = request;
        let is_gzip = match head.headers.get(&ENCODING).map(HeaderValue::as_bytes) {
            None | Some(b"identity") => false,
            Some(b"gzip") => true,
            Some(_) => return Err(status::unknown_encoding()),
        };
        let mut bare =
            http::Request::new(requests::body(stream.clone(), Arc::clone(&call), is_gzip));
        *bare.uri_mut() = copy_path(&head.uri);
        bare.extensions_mut().insert(Arc::clone(&call));
        Ok(Exchange {
            response: self.0(bare),
            stream,
            call,
            // tonic's client can be set to compress what it sends and yet accept nothing compressed.
            may_compress: is_gzip && accepts_gzip(&head.headers),
        })
    }
}

impl Exchange {
    /// Runs the call to its status. Its handler starts in `span`.
    pub(super) async fn run(&mut self, span: &Span) -> Result<(), Status> {
        // Taking it out lets it be freed as soon as the headers are ready.
        let mut response = mem::replace(&mut self.response, pending().boxed());
        let response = poll_fn(move |cx| span.in_scope(|| response.poll_unpin(cx)));
        let replies = pin!(send_response(
            response,
            &self.stream,
            &self.call,
            self.may_compress
        ));
        self.stream.drive(&self.call, replies).await
    }
}

/// Copies the path for tonic. The original shares a buffer with the request's headers, so it would
/// keep them in memory without a charge to the budget.
fn copy_path(uri: &Uri) -> Uri {
    match uri.path() {
        // Predict is so fast that parsing its path again would slow it measurably.
        Endpoint::PREDICT_PATH => {
            const { PathAndQuery::from_static(Endpoint::PREDICT_PATH) }.into()
        }
        path => path.parse().unwrap_or_default(),
    }
}

fn accepts_gzip(headers: &HeaderMap) -> bool {
    let lists = headers.get_all("grpc-accept-encoding").into_iter();
    let mut names = lists.flat_map(|list| list.as_bytes().split(|&byte| byte == b','));
    names.any(|name| name.trim_ascii() == b"gzip")
}

/// Sends the headers and messages of tonic's response, and returns its status.
async fn send_response(
    response: impl Future<Output = Result<Response<Body>, Infallible>>,
    stream: &Stream,
    call: &Arc<Call>,
    may_compress: bool,
) -> Result<(), Status> {
    let mut body = {
        let Ok(response) = response.await;
        let (mut head, body) = response.into_parts();
        if head.headers.contains_key(Status::GRPC_STATUS) {
            return status_in(&head.headers);
        }
        if may_compress {
            head.headers
                .insert(&ENCODING, HeaderValue::from_static("gzip"));
        }
        stream.send_headers(Response::from_parts(head, ()))?;
        body
    };
    loop {
        let mut messages = match body
            .frame()
            .await
            .transpose()?
            .map(|frame| frame.into_data())
        {
            Some(Ok(messages)) => messages,
            Some(Err(end)) => return end.trailers_ref().map_or(Ok(()), status_in),
            None => return Ok(()),
        };
        if may_compress {
            messages = Box::pin(gzip::compress_each(messages, call)).await?;
        }
        stream.send(messages, call).await?;
    }
}

fn status_in(headers: &HeaderMap) -> Result<(), Status> {
    if headers
        .get(Status::GRPC_STATUS)
        .is_some_and(|code| code == "0")
    {
        return Ok(());
    }
    Status::from_header_map(headers).map_or(Ok(()), Err)
}
