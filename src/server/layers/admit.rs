//! Charging a call to the memory budget.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use futures_util::{FutureExt, future};
use tonic::{Code, Status};
use tower::service_fn;

use crate::server::limits::{Call, HEALTH_CALL_BYTES};
use crate::server::transport::{Handler, Request};

/// A request whose call has been charged for.
type Admitted = (Request, Arc<Call>);

/// Reserves `bytes` for each call from its client's account, or refuses the call.
pub(crate) fn admit(bytes: usize, mut inner: impl Handler<Admitted>) -> impl Handler {
    service_fn(
        move |request: Request| match Call::new(&request.client, bytes) {
            Ok(call) => {
                let peer = Arc::clone(&request.peer);
                let in_use = peer.admitted.token();
                let on_end = move |result: &Result<(), Status>| {
                    let code = result.as_ref().err().map(Status::code);
                    peer.was_refused
                        .store(code == Some(Code::ResourceExhausted), Relaxed);
                    drop(in_use);
                };
                inner.call((request, call)).inspect(on_end).boxed()
            }
            Err(over) => future::err(over.into()).boxed(),
        },
    )
}

/// Charges health calls to their connection, since they need no token. Checks and watchers are
/// counted apart, so that no number of watchers can crowd out a check.
pub(crate) fn admit_health(mut inner: impl Handler<Admitted>) -> impl Handler {
    service_fn(move |request: Request| {
        let is_check = request.head.uri.path().ends_with("/Check");
        let peer = &request.peer;
        let payer = if is_check {
            &peer.essential
        } else {
            &peer.background
        };
        match Call::new(payer, HEALTH_CALL_BYTES) {
            Ok(call) => inner.call((request, call)),
            Err(over) => future::err(over.into()).boxed(),
        }
    })
}
