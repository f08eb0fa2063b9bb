//! The one rule for waiting for a server.
//!
//! A call gives up only when a fresh attempt has failed after [`Settings::resume_for`] without
//! progress. Progress is receiving more of the answer than any earlier attempt did. An attempt is cut
//! off only when it has stopped moving, and time for which the process is suspended does not count.
//!
//! [`Settings::resume_for`]: super::Settings::resume_for

use std::pin::pin;
use std::time::Duration;

use http::HeaderValue;
use tokio::time::{Instant, sleep, timeout};
use tonic::{Status, Streaming};

use super::backoff::jittered;
use super::connect::{Client, Connection, generated_client};
use super::error::Error;
use super::meter::Meter;
use super::proxy;
use crate::proto::pb::game_service_client::GameServiceClient;

/// The pause before the first retry. It doubles with each try, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// An attempt fails when nothing of it has moved for this long, or for `resume_for` if that is longer.
/// Pings notice a frozen server sooner, but a proxy in front of one answers them itself.
const STALL: Duration = Duration::from_mins(1);

/// The clock is read at least this often. If it has jumped by twice as much, the process was suspended.
const TICK: Duration = Duration::from_secs(1);

/// How long a call that has all its answers stays open for its status. A connection has few streams.
const STATUS_TIMEOUT: Duration = Duration::from_millis(500);

/// A proxy that resets this many attempts in a row, at the same point, is refusing them.
const MAX_RESETS: u32 = 5;

/// The attempts to get one answer.
pub(super) struct Wait<'a> {
    client: &'a Client,
    meter: Meter,
    /// The token of the last call that was opened through this.
    token: Option<HeaderValue>,
    since_progress: Duration,
    /// The most bytes that an attempt has received, once one has failed.
    furthest: Option<u64>,
    /// Whether the last attempt began when the time was up, and ran without a suspension.
    was_last_chance: bool,
    /// How many attempts in a row a proxy has reset.
    resets: u32,
    /// The pause before the next attempt, once there has been a retry.
    pause: Option<Duration>,
}

impl<'a> Wait<'a> {
    pub(super) fn new(client: &'a Client) -> Self {
        Self {
            client,
            meter: Meter::default(),
            token: None,
            since_progress: Duration::ZERO,
            furthest: None,
            was_last_chance: false,
            resets: 0,
            pause: None,
        }
    }

    /// Starts to wait for the next answer on the same call.
    #[cfg(feature = "cli")]
    pub(super) fn start_again(&mut self) {
        (self.since_progress, self.furthest, self.pause) = (Duration::ZERO, None, None);
        self.resets = 0;
    }

    /// The way to the server, for an attempt to open its call on.
    pub(super) fn connection(&mut self) -> impl Connection + use<> {
        self.token = self.client.credentials.header();
        self.client.connection(Some(self.meter.clone()))
    }

    /// The generated client on that connection.
    pub(super) fn rpcs(&mut self) -> GameServiceClient<impl Connection + use<>> {
        generated_client(self.connection())
    }

    pub(super) fn has_retried(&self) -> bool {
        self.pause.is_some()
    }

    /// Runs one attempt, for as long as it moves.
    pub(super) async fn attempt<T>(
        &mut self,
        attempt: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        self.was_last_chance = self.since_progress >= self.client.resume_for;
        let (received_before, mut moved) = (self.meter.received(), self.meter.moved());
        let mut attempt = pin!(attempt);
        let mut since_movement = Duration::ZERO;
        let error = loop {
            let start = Instant::now();
            let error = match timeout(TICK, &mut attempt).await {
                Ok(Ok(answer)) => return Ok(answer),
                Ok(Err(error)) => Some(error),
                Err(_) => None,
            };
            since_movement += self.count(start);
            if self.meter.moved() != moved {
                (moved, since_movement) = (self.meter.moved(), Duration::ZERO);
            }
            match error {
                Some(error) => break error,
                None if since_movement < STALL.max(self.client.resume_for) => {}
                None => {
                    break Status::deadline_exceeded(
                        "the server does not answer; it may be stuck or too busy",
                    )
                    .into();
                }
            }
        };
        let received = self.meter.received() - received_before;
        if self.furthest.is_none_or(|furthest| received > furthest) {
            self.furthest = Some(received);
            (self.since_progress, self.resets) = (since_movement, 0);
        }
        Err(error)
    }

    /// Waits until another attempt is due after `error`, or returns the error that ends the call.
    pub(super) async fn before_retry(&mut self, error: Error) -> Result<(), Error> {
        let Client {
            credentials,
            resume_for,
            dialer,
            ..
        } = self.client;
        if error.is_about_token() && credentials.has_other_token(self.token.as_ref()) {
            return Ok(());
        }
        self.resets = if proxy::is_reset(&error) {
            self.resets + 1
        } else {
            0
        };
        if self.resets == MAX_RESETS {
            return Err(proxy::keeps_resetting());
        }
        let error = credentials.explain(error);
        let is_time_up = |wait: &Self| wait.since_progress >= *resume_for;
        if !error.may_pass() || self.was_last_chance && is_time_up(self) {
            return Err(error);
        }
        if !self.has_retried() {
            (self.client.on_resume)(&error);
        }
        let pause = self.pause.unwrap_or(FIRST_PAUSE);
        self.pause = Some(LONGEST_PAUSE.min(2 * pause));
        let start = Instant::now();
        sleep(jittered(pause)).await;
        self.count(start);
        if is_time_up(self) {
            // Until then, an attempt would fail without having dialled.
            dialer.wait_until_due().await;
        }
        Ok(())
    }

    /// Counts the time since `start`, which should be a tick at most, and returns it.
    fn count(&mut self, start: Instant) -> Duration {
        let mut time = start.elapsed();
        if time > 2 * TICK {
            // The connection's own timeouts may have fired, which says nothing of the server.
            (time, self.was_last_chance) = (Duration::ZERO, false);
        }
        self.since_progress += time;
        time
    }
}

/// Makes a first connection, and makes it again if it has failed across a suspension.
pub(super) async fn despite_suspension<T, E, F>(connect: impl Fn() -> F) -> Result<T, E>
where
    F: Future<Output = Result<T, E>>,
{
    loop {
        let (mut attempt, mut was_suspended) = (pin!(connect()), false);
        let result = loop {
            let start = Instant::now();
            let result = timeout(TICK, &mut attempt).await;
            was_suspended |= start.elapsed() > 2 * TICK;
            if let Ok(result) = result {
                break result;
            }
        };
        if result.is_ok() || !was_suspended {
            return result;
        }
    }
}

/// Lets a call end by itself once all its answers have come. Dropping it before its status would
/// cancel it, but some proxies hold that back, so nothing waits for it.
pub(super) fn let_end<T: Send + 'static>(mut responses: Streaming<T>) {
    tokio::spawn(async move { timeout(STATUS_TIMEOUT, responses.message()).await.is_ok() });
}
