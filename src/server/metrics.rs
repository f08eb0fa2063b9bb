//! The server's Prometheus metrics. No label is text that a caller can choose.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use prometheus::core::Collector;
use prometheus::{
    Histogram, HistogramVec, IntCounter, IntCounterVec, IntGauge, IntGaugeVec, Registry, Result,
    TextEncoder, histogram_opts, opts,
};
use tokio_util::task::TaskTracker;
use tonic::Code;

use super::clients::Clients;
use super::endpoint::Endpoint;

/// How many log lines this process has dropped because its standard error was not being read.
pub(crate) static DROPPED_LOG_LINES: AtomicU64 = AtomicU64::new(0);

const SECONDS: [f64; 12] = [
    1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0, 60.0, 600.0,
];

/// The server's metrics.
#[derive(Debug)]
pub(crate) struct Metrics {
    registry: Registry,
    calls: IntCounterVec,
    call_seconds: HistogramVec,
    /// Each endpoint's series for calls that succeed, kept so that they need no lookup.
    successes: [OnceLock<CallSeries>; Endpoint::COUNT],
    /// Each open connection holds a token of this.
    pub(crate) open_connections: TaskTracker,
    pub(crate) live_matches: IntGauge,
    ended_matches: IntCounterVec,
}

/// The counter and the histogram for one method and status.
#[derive(Debug)]
struct CallSeries {
    count: IntCounter,
    seconds: Histogram,
}

impl CallSeries {
    fn add(&self, duration: Duration) {
        self.count.inc();
        self.seconds.observe(duration.as_secs_f64());
    }
}

impl Metrics {
    pub(crate) fn new() -> Result<Self> {
        let registry = new_registry()?;
        let counter = |name: &str, help: &str, labels: &[&str]| {
            register(&registry, IntCounterVec::new(opts!(name, help), labels))
        };
        let durations = histogram_opts!(
            "call_duration_seconds",
            "How long calls lasted.",
            SECONDS.into()
        );
        Ok(Self {
            calls: counter(
                "calls_total",
                "Calls that have ended.",
                &["method", "status"],
            )?,
            call_seconds: register(&registry, HistogramVec::new(durations, &["method"]))?,
            successes: Default::default(),
            open_connections: TaskTracker::new(),
            live_matches: register(
                &registry,
                IntGauge::new("live_matches", "Matches under way."),
            )?,
            ended_matches: counter(
                "matches_ended_total",
                "Matches that have ended.",
                &["ending"],
            )?,
            registry,
        })
    }

    pub(crate) fn call_ended(&self, endpoint: Endpoint, code: Code, duration: Duration) {
        let method = endpoint.label();
        let look_up = || CallSeries {
            count: self.calls.with_label_values(&[method, &label_of(code)]),
            seconds: self.call_seconds.with_label_values(&[method]),
        };
        match code {
            Code::Ok => self.successes[endpoint as usize]
                .get_or_init(look_up)
                .add(duration),
            _ => look_up().add(duration),
        }
    }

    pub(super) fn match_started(&self) {
        self.live_matches.inc();
    }

    pub(super) fn match_ended(&self, ending: &'static str) {
        self.ended_matches.with_label_values(&[ending]).inc();
        self.live_matches.dec();
    }

    /// The metrics in Prometheus's text format, with the memory that is held at this moment.
    pub(super) fn render(&self, clients: &Clients) -> Result<String> {
        let budget = &clients.resources.budget;
        let now = new_registry()?;
        let gauge = |name: &str, help: &str| register(&now, IntGauge::new(name, help));
        let open = self.open_connections.len();
        gauge("open_connections", "Connections that are open.")?.set(open as i64);
        gauge("memory_budget_bytes", "The memory budget.")?.set(budget.total() as i64);
        gauge("memory_budget_used_bytes", "The part of the budget in use.")?
            .set(budget.used() as i64);
        let held = opts!(
            "client_memory_bytes",
            "The part of the budget that each named client holds."
        );
        let held = register(&now, IntGaugeVec::new(held, &["client"]))?;
        let calls = opts!(
            "client_calls_total",
            "Calls that each named client has made."
        );
        let calls = register(&now, IntCounterVec::new(calls, &["client"]))?;
        for (name, count) in clients.call_counts() {
            calls.with_label_values(&[name]).inc_by(count);
        }
        for client in clients.named() {
            held.with_label_values(&[&client.name])
                .add(client.held() as i64);
        }
        let dropped = IntCounter::new(
            "log_lines_dropped_total",
            "Log lines that could not be written.",
        );
        register(&now, dropped)?.inc_by(DROPPED_LOG_LINES.load(Relaxed));
        TextEncoder::new().encode_to_string(&[self.registry.gather(), now.gather()].concat())
    }
}

/// Such as `INVALID_ARGUMENT`.
fn label_of(code: Code) -> String {
    heck::AsShoutySnakeCase(format!("{code:?}")).to_string()
}

fn new_registry() -> Result<Registry> {
    Registry::new_custom(Some("coinrow".into()), None)
}

fn register<M: Clone + Collector + 'static>(registry: &Registry, metric: Result<M>) -> Result<M> {
    let metric = metric?;
    registry.register(Box::new(metric.clone()))?;
    Ok(metric)
}
