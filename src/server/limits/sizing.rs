//! Fitting the memory budget to the memory that the process may use.

use bytesize::ByteSize;

/// The default budget where there is room for it.
pub(crate) const USUAL_BUDGET: usize = 1 << 30;

/// The least default budget. A limit that allows less draws a warning.
const LEAST_BUDGET: usize = 1 << 20;

/// The process may use 1.5 times its budget, plus this.
const MARGIN_BYTES: u64 = 32 << 20;

pub(crate) fn default_budget() -> usize {
    default_within(memory_limit())
}

/// Logs the budget, with a warning if the kernel could kill the process before it is spent.
pub(crate) fn log_budget(bytes: usize) {
    let budget = ByteSize(bytes as u64);
    match memory_limit() {
        Some(limit) if bytes > most_within(limit) => {
            let [limit, most] = [limit, most_within(limit) as u64].map(ByteSize);
            tracing::warn!(%budget, %limit, %most, "the memory budget does not fit the process's memory limit");
        }
        _ => tracing::info!(%budget, "memory budget"),
    }
}

fn default_within(limit: Option<u64>) -> usize {
    limit.map_or(USUAL_BUDGET, |limit| {
        most_within(limit).clamp(LEAST_BUDGET, USUAL_BUDGET)
    })
}

fn most_within(limit: u64) -> usize {
    usize::try_from(limit.saturating_sub(MARGIN_BYTES) / 3 * 2).unwrap_or(usize::MAX)
}

/// The least limit of the process's cgroup and those above it, or the machine's memory if less.
#[cfg(target_os = "linux")]
fn memory_limit() -> Option<u64> {
    use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};
    let (id, mut system) = (sysinfo::get_current_pid().ok()?, System::new().ok()?);
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, nothing);
    system.refresh_memory();
    let own = system.process(id)?.cgroup_limits();
    // A size that cannot be read is 0.
    Some(own.map_or(system.total_memory(), |it| it.total_memory)).filter(|&it| it > 0)
}

#[cfg(not(target_os = "linux"))]
fn memory_limit() -> Option<u64> {
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_is_the_largest_budget_up_to_1_gib_that_fits_the_limit() {
        assert_eq!(default_within(Some(512 << 20)), 320 << 20);
        assert_eq!(default_within(Some(0)), LEAST_BUDGET);
        for limit in [None, Some(1568 << 20), Some(u64::MAX)] {
            assert_eq!(default_within(limit), 1 << 30);
        }
        for limit in (34 << 20..1568 << 20).step_by(999_983) {
            let needed = default_within(Some(limit)) as u64 * 3 / 2 + (32 << 20);
            assert!((limit - 2..=limit).contains(&needed), "{limit}");
        }
    }
}
