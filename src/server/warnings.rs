//! Warnings that clients can cause, and that therefore must not flood the log.

use std::mem;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

const PERIOD: Duration = Duration::from_secs(1);
const MAX_PER_PERIOD: u32 = 5;

struct Rate {
    period_start: Option<Instant>,
    logged: u32,
    suppressed: u64,
}

/// A process has one log, so it has one limit.
static RATE: Mutex<Rate> = Mutex::new(Rate {
    period_start: None,
    logged: 0,
    suppressed: 0,
});

/// Calls `log` unless there have been too many warnings lately. It passes the count of those that
/// were left out since the last one, if any were.
pub(super) fn warn(log: impl FnOnce(Option<u64>)) {
    let mut rate = RATE.lock();
    if rate
        .period_start
        .is_none_or(|start| start.elapsed() >= PERIOD)
    {
        rate.period_start = Some(Instant::now());
        rate.logged = 0;
    }
    if rate.logged == MAX_PER_PERIOD {
        rate.suppressed += 1;
        return;
    }
    rate.logged += 1;
    let suppressed = mem::take(&mut rate.suppressed);
    drop(rate);
    log((suppressed > 0).then_some(suppressed));
}
