//! A progress bar on standard error, for work that turns out to be long.

use std::fmt;
use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressState, ProgressStyle};

/// How often the bar of a run of matches is drawn.
const TICK: Duration = Duration::from_millis(100);

/// Reading that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(300);

/// The process's one bar. It draws nothing unless it is started on a terminal.
static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

/// Shows the bar until it is stopped or dropped.
pub(super) struct Progress(());

impl Progress {
    pub(super) fn of_bytes(size: Option<u64>) -> Self {
        let template = match size {
            Some(_) => "{bar:40} {bytes} of {total_bytes}, {eta} left",
            None => "{spinner} {bytes} read",
        };
        // Without a file, someone may be typing.
        if io::stderr().is_terminal() && (size.is_some() || !io::stdin().is_terminal()) {
            thread::spawn(|| {
                thread::sleep(DELAY);
                if !BAR.is_finished() {
                    BAR.set_draw_target(ProgressDrawTarget::stderr());
                }
            });
        }
        Self::styled(size.unwrap_or_default(), template)
    }

    /// A bar that starts at once and keeps moving, however slow the matches are.
    pub(super) fn of_matches(count: u64) -> Self {
        let template = "{spinner} {bar:24} {pos} of {len} matches{msg}{time_left}";
        let progress = Self::styled(count, template);
        BAR.set_draw_target(ProgressDrawTarget::stderr());
        BAR.enable_steady_tick(TICK);
        progress
    }

    fn styled(length: u64, template: &str) -> Self {
        BAR.set_length(length);
        if let Ok(style) = ProgressStyle::with_template(template) {
            BAR.set_style(style.with_key("time_left", write_time_left));
        }
        Self(())
    }

    pub(super) fn bar(&self) -> &ProgressBar {
        &BAR
    }

    pub(super) fn stop(&self) {
        BAR.finish_and_clear();
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.stop();
    }
}

/// Estimates from the mean pace so far. indicatif's own estimate follows the last few seconds, and
/// swings wildly when matches are slow or end in bunches.
fn write_time_left(state: &ProgressState, out: &mut dyn fmt::Write) {
    let left = state.len().unwrap_or_default().saturating_sub(state.pos());
    let seconds = state.elapsed().as_secs_f64() * left as f64 / state.pos() as f64;
    if let Ok(time) = Duration::try_from_secs_f64(seconds) {
        write!(out, ", about {} left", HumanDuration(time)).ok();
    }
}

/// Counts one more match, given how many have failed in all.
pub(super) fn count_match(failed: u64) {
    BAR.inc(1);
    if failed > 0 {
        BAR.set_message(format!(", {failed} failed"));
    }
}

/// Clears the bar while something is printed.
pub(super) fn suspend<T>(print: impl FnOnce() -> T) -> T {
    BAR.suspend(print)
}
