//! The path of every call, from its headers to its status.
//!
//! [`Router::admit`] decides at once whether a call may start. [`Router::run`] then carries it out,
//! and [`Router::record`] counts and logs how it ended.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Poll;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::OptionFuture;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;
use tonic::{Code, Status};
use tonic_health::pb::health_server::HealthServer;
use tracing::{Span, debug, debug_span, info_span, warn};

use super::bridge::{Bridge, Exchange};
use super::clients::Clients;
use super::codec::stubs::game_service_server::GameServiceServer;
use super::endpoint::Endpoint;
use super::limits::{
    CALL_BYTES, Call, ClientAccount, HEALTH_CALL_BYTES, MAX_NAME_BYTES, REFLECTION_CALL_BYTES,
};
use super::metrics::Metrics;
use super::rpc::{GameRpcs, Health};
use super::timer::Timer;
use super::transport::{Peer, Reply, Request, Transport};
use super::{headers, reflection, status, warnings};

/// Most clients cancel at their deadline, and their timers start before ours. So a cancel within
/// this time of the deadline, plus 1% of the timeout for rounding, counts as DEADLINE_EXCEEDED.
const CANCEL_SLACK: Duration = Duration::from_millis(20);

/// The services, and what every call needs on its way to one.
pub(super) struct Router {
    game: Bridge,
    health: Bridge,
    reflection_v1: Bridge,
    reflection_v1_alpha: Bridge,
    clients: Arc<Clients>,
    metrics: Arc<Metrics>,
    /// The game's open calls, which a shutdown waits for during its grace period.
    pub(super) game_calls: TaskTracker,
    /// Cancelled during a shutdown once those have ended. That ends health's and reflection's calls.
    pub(super) calls_drained: CancellationToken,
}

/// Who is calling what, and since when.
struct Caller {
    endpoint: Endpoint,
    client: Arc<ClientAccount>,
    peer: Arc<Peer>,
    start: Instant,
    span: Span,
}

/// A call that has been charged for and handed to its service.
struct Admitted {
    exchange: Exchange,
    timeout: Option<Duration>,
    /// Keeps its connection from counting as idle, unless it is a health call.
    _in_use: Option<TaskTrackerToken>,
    /// Makes a shutdown wait for it, if it is one of the game's.
    _awaited: Option<TaskTrackerToken>,
}

impl Router {
    pub(super) fn new(transport: &Transport) -> Result<Self, tonic_reflection::server::Error> {
        let game = GameServiceServer::new(GameRpcs {
            metrics: Arc::clone(&transport.metrics),
            stopped: transport.stopped.clone(),
        });
        let health = HealthServer::new(Health {
            draining: transport.draining.clone(),
        });
        Ok(Self {
            // The bridge has already applied the limit on size.
            game: Bridge::new(game.max_decoding_message_size(usize::MAX)),
            health: Bridge::new(health.max_decoding_message_size(MAX_NAME_BYTES)),
            reflection_v1: Bridge::new(reflection::v1()?),
            reflection_v1_alpha: Bridge::new(reflection::v1_alpha()?),
            clients: Arc::clone(&transport.clients),
            metrics: Arc::clone(&transport.metrics),
            game_calls: TaskTracker::new(),
            calls_drained: transport.stopped.child_token(),
        })
    }

    /// Starts a call. It is admitted before this returns, so no call waits without being charged.
    pub(super) fn call(self: Arc<Self>, request: Request) -> Reply {
        let endpoint = Endpoint::of(request.head.uri.path());
        let token = headers::bearer_token(&request.head.headers);
        let identified = self.clients.of_token(token);
        let is_authenticated = identified.is_ok();
        let named = identified.ok().flatten();
        let peer = Arc::clone(&request.peer);
        let method = endpoint.label();
        let caller = Caller {
            endpoint,
            client: named.unwrap_or_else(|| Arc::clone(&peer.client)),
            // Recording a span takes a fifth of a short call's time. Only a match logs at the info
            // level, so the spans of other calls are at the debug level.
            span: match endpoint {
                Endpoint::PlayMatch => info_span!("call", method, peer = %peer.address),
                _ => debug_span!("call", method, peer = %peer.address),
            },
            peer,
            start: Instant::now(),
        };
        if let Some(named) = &caller.client.named {
            named.calls.fetch_add(1, Relaxed);
        }
        let mut admitted = self.admit(request, &caller, is_authenticated);
        Box::pin(async move {
            let result = match &mut admitted {
                Ok(call) => self.run(call, &caller).await,
                Err(refusal) => Err(refusal.clone()),
            };
            self.record(&caller, &result);
            result
        })
    }

    /// Checks a call's headers and charges it to the budget.
    fn admit(
        &self,
        request: Request,
        caller: &Caller,
        is_authenticated: bool,
    ) -> Result<Admitted, Status> {
        headers::require_grpc(&request)?;
        let timeout = headers::timeout(&request.head.headers)?;
        let Caller { client, peer, .. } = caller;
        let path = request.head.uri.path();
        let (service, payer, bytes) = match (caller.endpoint, path) {
            // Health needs no token, so its connection pays. Checks and watchers are counted apart,
            // so that no number of watchers can crowd out a check.
            (Endpoint::Health, _) if path.ends_with("/Check") => {
                (&self.health, &peer.essential, HEALTH_CALL_BYTES)
            }
            (Endpoint::Health, _) => (&self.health, &peer.background, HEALTH_CALL_BYTES),
            (_, reflection::V1) => (&self.reflection_v1, client, REFLECTION_CALL_BYTES),
            (_, reflection::V1_ALPHA) => (&self.reflection_v1_alpha, client, REFLECTION_CALL_BYTES),
            (Endpoint::Reflection | Endpoint::Other, _) => {
                return Err(Status::unimplemented("there is no such service or method"));
            }
            _ => (&self.game, client, CALL_BYTES),
        };
        let is_health = caller.endpoint == Endpoint::Health;
        if !is_health && !is_authenticated {
            let has_token = headers::bearer_token(&request.head.headers).is_some();
            return Err(status::unauthenticated(has_token));
        }
        let is_game = !is_health && caller.endpoint != Endpoint::Reflection;
        Ok(Admitted {
            exchange: service.start(request, Call::new(payer, bytes)?)?,
            timeout,
            _in_use: (!is_health).then(|| peer.admitted.token()),
            _awaited: is_game.then(|| self.game_calls.token()),
        })
    }

    /// Carries out a call, responses included, unless something ends it first. That drops all its
    /// work, and any job that it has queued.
    async fn run(&self, call: &mut Admitted, caller: &Caller) -> Result<(), Status> {
        let Caller { peer, start, .. } = caller;
        let mut timer = Timer::default();
        let deadline = poll_fn(|cx| match call.timeout {
            Some(timeout) => timer.poll_until(cx, *start + timeout),
            None => Poll::Pending,
        });
        let shutdown = match caller.endpoint {
            Endpoint::Health | Endpoint::Reflection => &self.calls_drained,
            _ => &peer.stopped,
        };
        let is_health = caller.endpoint == Endpoint::Health;
        // Health needs no token, so its calls outlast one.
        let named = caller.client.named.as_ref().filter(|_| !is_health);
        let revoked = OptionFuture::from(named.map(|it| it.revoked.cancelled()));
        let result = tokio::select! {
            biased;
            Some(()) = revoked => Err(status::revoked()),
            () = deadline => Err(status::deadline_passed()),
            result = catch_panic(call.exchange.run(&caller.span)) => result,
            () = shutdown.cancelled() => Err(status::shutting_down()),
        };
        let code = result.as_ref().err().map(Status::code);
        if !is_health {
            peer.was_refused
                .store(code == Some(Code::ResourceExhausted), Relaxed);
        }
        let is_late = |timeout| start.elapsed() + CANCEL_SLACK + timeout / 100 >= timeout;
        if code == Some(Code::Cancelled) && call.timeout.is_some_and(is_late) {
            return Err(status::deadline_passed());
        }
        result
    }

    fn record(&self, caller: &Caller, result: &Result<(), Status>) {
        let status = result.as_ref().map_or_else(Status::code, |()| Code::Ok);
        let duration = caller.start.elapsed();
        self.metrics.call_ended(caller.endpoint, status, duration);
        let client = &caller.client.name;
        debug!(parent: &caller.span, client, ?status, ?duration, "call ended");
        if let (Code::Unauthenticated | Code::ResourceExhausted | Code::OutOfRange, Err(refusal)) =
            (status, result)
        {
            let (method, peer) = (caller.endpoint.label(), caller.peer.address);
            let reason = refusal.message();
            warnings::warn(|suppressed| {
                warn!(parent: None, method, client, %peer, ?status, reason, suppressed, "call refused");
            });
        }
    }
}

/// Turns a panic into the status INTERNAL, so that it ends only its own call.
fn catch_panic(
    work: impl Future<Output = Result<(), Status>>,
) -> impl Future<Output = Result<(), Status>> {
    // Nothing of the call is used after a panic, and our locks are not poisoned by one.
    let caught = AssertUnwindSafe(work).catch_unwind();
    caught.map(|result| result.unwrap_or_else(|_| Err(status::panicked())))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::server::limits::{Class, Cost, Pool};
    use crate::server::{Core, Settings};

    #[tokio::test]
    async fn a_job_that_panics_ends_its_call_and_gives_back_its_memory_and_thread() {
        let core = Core::new(Settings::usual(), Pool::new(2, None)).unwrap();
        let resources = &core.transport.clients.resources;
        let client = ClientAccount::new(resources, String::new(), Class::Game, None);
        for size in [1, 10_000, 1_000_000].repeat(300) {
            let call = Call::new(&client, 1000).unwrap();
            let work =
                async move { Ok(call.run(Cost::of_reading(size), || panic!("a bug")).await?) };
            assert_eq!(catch_panic(work).await.unwrap_err().code(), Code::Internal);
        }
        assert_eq!(client.held(), 0);
    }
}
