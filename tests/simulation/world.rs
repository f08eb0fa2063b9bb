//! One run of a scenario: the server, its clients, and the checks at the end.

use std::cell::Cell;
use std::future::{pending, poll_fn};
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use coinrow::server::simulated::{Gauges, Simulated};
use coinrow::server::{Settings, Token};
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use tokio::io::DuplexStream;
use tokio::runtime;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::bystander;
use crate::caller::Ending;
use crate::connection::Connection;
use crate::meter::{Meter, ServerEnd};
use crate::scenario::{AMPLE_BUDGET, ClientPlan, Scenario};
use crate::script::Script;

/// How many times its estimate a job takes, so that a few cheap jobs make a long queue.
const SLOWDOWN: u32 = 100;

/// How long the jobs that had started may take to end. It is less than every timeout.
const SETTLING_TIME: Duration = Duration::from_secs(5);

/// No scenario lasts this long unless something hangs.
const FOREVER: Duration = Duration::from_hours(10);

pub struct World<'a> {
    pub scenario: &'a Scenario,
    pub epoch: Instant,
    server: &'a Simulated,
    port: mpsc::UnboundedSender<DuplexStream>,
    /// How many of the careless connections have calls to make, and when one last finished them.
    working: Cell<(usize, Instant)>,
}

/// Runs a scenario, and panics if the server breaks a promise.
pub fn run(scenario: &Scenario) {
    fastrand::seed(scenario.seed);
    let mut runtime = runtime::Builder::new_current_thread();
    let runtime = runtime.enable_time().start_paused(true).build().unwrap();
    let server = Arc::new(Simulated::new(settings(scenario), scenario.cores, SLOWDOWN).unwrap());
    let meter = Meter::start(Arc::clone(&server));
    runtime.block_on(async {
        let (port, pipes) = mpsc::unbounded_channel();
        let world = World {
            scenario,
            epoch: Instant::now(),
            server: &server,
            port,
            working: Cell::new((0, Instant::now())),
        };
        let stop = scenario.shutdown.map(|shutdown| world.epoch + shutdown.at);
        let serving = tokio::spawn(serve(Arc::clone(&server), pipes, Arc::clone(&meter), stop));

        let mut clients = pin!(timeout(FOREVER, world.run_clients()));
        let measured = poll_fn(|cx| {
            meter.check(scenario);
            meter.exempt(|| clients.as_mut().poll(cx))
        });
        measured.await.expect("a call hangs");

        sleep(SETTLING_TIME).await;
        assert_eq!(server.gauges(), Gauges::default(), "the clients have gone");
        meter.check(scenario);
        if let Some(stop) = stop {
            sleep_until(stop + Duration::from_secs(1)).await;
            assert!(serving.is_finished(), "the shutdown waits for nobody");
            serving.await.unwrap();
        }
    });
}

fn settings(scenario: &Scenario) -> Settings {
    let mut settings = Settings::default();
    settings.memory_budget = scenario.budget;
    settings.max_row_length = scenario.max_row_length;
    settings.idle_timeout = scenario.idle_timeout;
    settings.token = Some(Token::new("shared").unwrap());
    settings.clients = "team named".parse().unwrap();
    if let Some(shutdown) = scenario.shutdown {
        settings.shutdown_grace = shutdown.grace;
    }
    settings
}

async fn serve(
    server: Arc<Simulated>,
    pipes: mpsc::UnboundedReceiver<DuplexStream>,
    meter: Arc<Meter>,
    stop: Option<Instant>,
) {
    let address = SocketAddr::from((Ipv4Addr::LOCALHOST, 1));
    let accept = |pipe| (ServerEnd::new(pipe, Arc::clone(&meter)), address);
    let shutdown = async {
        match stop {
            Some(stop) => sleep_until(stop).await,
            None => pending().await,
        }
    };
    server
        .serve(UnboundedReceiverStream::new(pipes).map(accept), shutdown)
        .await;
}

impl World<'_> {
    async fn run_clients(&self) {
        let careless = join_all(
            self.scenario
                .clients
                .iter()
                .map(|plan| self.run_client(plan)),
        );
        tokio::select! {
            biased;
            () = bystander::run(self) => {}
            _ = careless => {}
        }
    }

    async fn run_client(&self, plan: &ClientPlan) {
        let script = |call| Script::new(call, self.scenario.max_row_length);
        let scripts: Vec<Script> = plan.calls.iter().map(script).collect();
        let copy = async |index: u32| {
            sleep(plan.stagger * index).await;
            let work = async |connection: &Connection<'_>| {
                self.working.update(|(count, at)| (count + 1, at));
                connection.perform(&scripts).await;
                self.working
                    .update(|(count, _)| (count - 1, Instant::now()));
                self.check_release(plan).await;
                sleep(plan.stays).await;
            };
            Connection::with(self, plan, &scripts, work).await;
        };
        stream::iter(0..plan.copies)
            .for_each_concurrent(None, copy)
            .await;
    }

    /// Checks that calls give their memory back while their connection stays open. That can be seen
    /// if there is just one connection with the named token.
    async fn check_release(&self, plan: &ClientPlan) {
        let named = self.scenario.clients.iter().filter(|plan| plan.is_named);
        if plan.is_named && named.map(|plan| plan.copies).sum::<u32>() == 1 {
            sleep(SETTLING_TIME).await;
            assert_eq!(self.server.named_bytes(), 0, "all its calls have ended");
        }
    }

    /// Gives the server its end of a new link. If the port has closed, the link is dropped.
    pub fn connect(&self, pipe: DuplexStream) {
        self.port.send(pipe).ok();
    }

    /// Whether the clients may want more than the budget.
    pub fn may_run_short(&self) -> bool {
        self.scenario.budget < AMPLE_BUDGET
    }

    /// Whether careless clients have calls open, or may have left jobs running.
    pub fn has_live_work(&self) -> bool {
        let (count, last_finished) = self.working.get();
        count > 0 || last_finished.elapsed() < SETTLING_TIME
    }

    /// Whether the reserve has room for the bystander beside all the other connections.
    pub fn has_a_reserve(&self) -> bool {
        self.scenario.budget >= 16 << 20 && self.scenario.connections() <= 10
    }

    pub fn is_shutting_down(&self) -> bool {
        self.scenario
            .shutdown
            .is_some_and(|it| self.epoch.elapsed() >= it.at)
    }

    pub fn is_past_grace(&self) -> bool {
        self.scenario
            .shutdown
            .is_some_and(|it| self.epoch.elapsed() >= it.at + it.grace)
    }

    /// Whether the server may never have taken up a call that was made at `start`.
    pub fn may_turn_away(&self, start: Instant, ending: &Ending) -> bool {
        // With hundreds of connections arriving at once, some wait a moment in the port's backlog.
        let backlog_time = Duration::from_millis(100) * (self.scenario.connections() / 300);
        let was_too_late = self
            .scenario
            .shutdown
            .is_some_and(|it| start + backlog_time >= self.epoch + it.at);
        // A real client opens another connection after GOAWAY, and makes the call there.
        let was_told = matches!(ending, Ending::Broken(error) if error.is_go_away());
        was_too_late || was_told && (self.is_shutting_down() || self.may_run_short())
    }
}
