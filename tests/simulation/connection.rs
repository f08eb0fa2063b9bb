//! A client's HTTP/2 connection, and the calls that it makes.

use std::time::Duration;

use bytes::Bytes;
use futures_util::future::{join, pending};
use futures_util::{StreamExt, stream};
use h2::Ping;
use h2::client::{Builder, SendRequest};
use tokio::io::{DuplexStream, duplex};
use tokio::time::{Instant, sleep, sleep_until};

use crate::bystander::PATIENCE;
use crate::caller::Caller;
use crate::link::{Link, MAX_LAG};
use crate::scenario::{CallPlan, ClientPlan, Mishap, Rpc};
use crate::script::Script;
use crate::world::World;

/// The largest window that HTTP/2 allows.
const MAX_WINDOW: u32 = i32::MAX as u32;

pub struct Connection<'a> {
    pub world: &'a World<'a>,
    pub plan: &'a ClientPlan,
    pub calls: SendRequest<Bytes>,
    /// The most that a stream's window ever is.
    pub stream_window: usize,
    link: Link,
}

impl<'a> Connection<'a> {
    /// Connects for as long as `work` takes. The connection is sized for making `scripts`.
    pub async fn with(
        world: &'a World<'a>,
        plan: &'a ClientPlan,
        scripts: &[Script],
        work: impl AsyncFnOnce(&Connection<'a>),
    ) {
        let sum = |size: fn(&Script) -> usize| -> usize {
            scripts
                .iter()
                .map(|script| size(script) * script.plan.copies)
                .sum()
        };
        let replies = sum(Script::response_bytes);
        let requests = sum(|script| script.request_bytes() + script.plan.metadata_bytes + 50);
        let traffic = (replies + requests) * plan.copies as usize;
        let link = Link::new(plan.link, traffic, 3 * world.scenario.idle_timeout);
        // Tiny windows are only for little traffic, to keep the run short.
        let stream_window = plan
            .stream_window
            .max(replies * plan.copies as usize / 2000);

        let (ours, near) = duplex(link.buffer);
        let (far, theirs) = duplex(link.buffer);
        world.connect(theirs);
        let network = async {
            link.carry(near, far, world.epoch).await;
            pending().await
        };
        let client = async {
            let Ok((calls, driver)) = settings(plan, stream_window).handshake(ours).await else {
                return;
            };
            let connection = Connection {
                world,
                plan,
                calls,
                stream_window,
                link,
            };
            let driving = async {
                drive(driver, plan.adapts_windows.then_some(stream_window as u32)).await;
                pending().await
            };
            tokio::select! {
                biased;
                () = work(&connection) => {}
                () = driving => {}
            }
        };
        tokio::select! {
            biased;
            () = client => {}
            () = network => {}
        }
    }

    /// Makes all the calls, and meanwhile checks that they do not hold up the connection.
    pub async fn perform(&self, scripts: &[Script]) {
        let start = Instant::now();
        let calls = scripts
            .iter()
            .flat_map(|script| (0..script.plan.copies).map(move |_| script));
        let count = calls.clone().count();
        let all = stream::iter(calls).for_each_concurrent(None, async |script| {
            sleep_until(start + script.plan.start).await;
            Caller::new(self, script).call().await;
        });
        let is_sound = self.plan.link.outage.is_none();
        tokio::select! {
            biased;
            () = all => {}
            () = self.keep_checking_health(count), if is_sound && self.plan.copies == 1 => {}
        }
    }

    /// A new call must get through however much the connection's other calls send and receive.
    async fn keep_checking_health(&self, other_calls: usize) {
        let script = Script::new(&CallPlan::polite(Rpc::Check), 0);
        // The reply has 7 bytes, and each window's worth may wait for a piece of every other reply.
        let round = MAX_LAG + self.link.time_per_byte * (other_calls << 14) as u32;
        let rounds = 1 + 7_usize.div_ceil(self.stream_window.div_ceil(4)) as u32;
        let patience = PATIENCE + round * rounds * self.plan.link.is_slow.into();
        let mut pause = Duration::from_millis(200);
        loop {
            sleep(pause).await;
            pause = (2 * pause).min(Duration::from_secs(4));
            let start = Instant::now();
            Caller::new(self, &script).call().await;
            let wait = start.elapsed();
            assert!(
                wait <= patience,
                "a health check waited {wait:?} on a busy connection"
            );
        }
    }
}

fn settings(plan: &ClientPlan, stream_window: usize) -> Builder {
    // A stream that is not being read would use up a small window, and stop its own connection.
    let lags = |call: &CallPlan| {
        matches!(
            call.mishap,
            Some(Mishap::StopsReading { .. } | Mishap::ReadsSlowly)
        )
    };
    let is_small =
        plan.has_small_connection_window && !plan.link.is_slow && !plan.calls.iter().any(lags);
    let mut settings = Builder::new();
    settings
        .initial_window_size(stream_window as u32)
        .initial_connection_window_size(if is_small { 65_535 } else { MAX_WINDOW })
        .data_frame_budget(usize::MAX)
        .max_local_error_reset_streams(None);
    settings
}

/// Reads and writes the link. With `adapting`, it also pings, and moves the streams' window between
/// that size and a quarter of it.
async fn drive(mut driver: h2::client::Connection<DuplexStream>, adapting: Option<u32>) {
    if let Some(window) = adapting {
        let mut pings = driver.ping_pong().unwrap();
        let mut pause = Duration::from_millis(1);
        for window in [window.div_ceil(4), window].into_iter().cycle() {
            tokio::select! {
                biased;
                _ = &mut driver => return,
                _ = join(pings.ping(Ping::opaque()), sleep(pause)) => {}
            }
            pause += pause / 4;
            // This fails while the last change is still unanswered.
            driver.set_initial_window_size(window).ok();
        }
    }
    driver.await.ok();
}
