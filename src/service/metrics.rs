//! What the server counts. Every label comes from a fixed set, never from a client.

use std::sync::Arc;
use std::time::Duration;

use prometheus::core::Collector;
use prometheus::{
    HistogramVec, IntCounterVec, IntGauge, Registry, Result, TextEncoder, histogram_opts, opts,
};
use tonic::Code;

use super::Budget;

const SECONDS: [f64; 12] = [
    1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0, 60.0, 600.0,
];

/// Status names by code.
const STATUSES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

/// The server's metrics.
#[derive(Debug)]
pub(crate) struct Metrics {
    registry: Registry,
    calls: IntCounterVec,
    call_seconds: HistogramVec,
    live_matches: IntGauge,
    ended_matches: IntCounterVec,
    budget: Arc<Budget>,
    budget_used: IntGauge,
}

impl Metrics {
    pub(super) fn new(budget: Arc<Budget>) -> Result<Self> {
        let registry = Registry::new_custom(Some("coinrow".into()), None)?;
        let gauge = |name: &str, help: &str| register(&registry, IntGauge::new(name, help));
        let counter = |name: &str, help: &str, labels: &[&str]| {
            register(&registry, IntCounterVec::new(opts!(name, help), labels))
        };
        let durations = histogram_opts!(
            "call_duration_seconds",
            "How long calls lasted.",
            SECONDS.into()
        );
        gauge("memory_budget_bytes", "The memory budget.")?.set(budget.total() as i64);
        Ok(Self {
            calls: counter(
                "calls_total",
                "Calls that have ended.",
                &["method", "status"],
            )?,
            call_seconds: register(&registry, HistogramVec::new(durations, &["method"]))?,
            live_matches: gauge("live_matches", "Matches under way.")?,
            ended_matches: counter(
                "matches_ended_total",
                "Matches that have ended.",
                &["ending"],
            )?,
            budget_used: gauge("memory_budget_used_bytes", "The part of the budget in use.")?,
            budget,
            registry,
        })
    }

    pub(crate) fn call_ended(&self, method: &'static str, code: Code, duration: Duration) {
        self.calls
            .with_label_values(&[method, STATUSES[code as usize]])
            .inc();
        self.call_seconds
            .with_label_values(&[method])
            .observe(duration.as_secs_f64());
    }

    pub(super) fn match_started(&self) {
        self.live_matches.inc();
    }

    pub(super) fn match_ended(&self, ending: &'static str) {
        self.ended_matches.with_label_values(&[ending]).inc();
        self.live_matches.dec();
    }

    /// The metrics in Prometheus's text format.
    pub(crate) fn render(&self) -> Result<String> {
        self.budget_used.set(self.budget.used() as i64);
        TextEncoder::new().encode_to_string(&self.registry.gather())
    }
}

fn register<M: Clone + Collector + 'static>(registry: &Registry, metric: Result<M>) -> Result<M> {
    let metric = metric?;
    registry.register(Box::new(metric.clone()))?;
    Ok(metric)
}
