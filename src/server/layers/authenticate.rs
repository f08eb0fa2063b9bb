//! Identifying a call's client, and refusing the call if its token is wrong.

use std::sync::Arc;

use futures_util::{FutureExt, future};
use http::HeaderMap;
use http::header::AUTHORIZATION;
use tower::service_fn;

use crate::server::clients::Clients;
use crate::server::status;
use crate::server::transport::{Handler, Request};

/// Reads each call's token. It refuses nothing, so that it can come before the logs and metrics.
pub(crate) fn identify(clients: Arc<Clients>, mut inner: impl Handler) -> impl Handler {
    service_fn(move |mut request: Request| {
        if let Ok(named) = clients.of_token(bearer_token(&request.head.headers)) {
            request.is_authenticated = true;
            if let Some(client) = named {
                request.client = client;
            }
        }
        inner.call(request)
    })
}

/// Refuses the calls whose token [`identify`] did not accept.
pub(crate) fn authenticate(mut inner: impl Handler) -> impl Handler {
    service_fn(move |request: Request| {
        if !request.is_authenticated {
            let has_token = bearer_token(&request.head.headers).is_some();
            return future::err(status::unauthenticated(has_token)).boxed();
        }
        inner.call(request)
    })
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}
