//! A progress bar on standard error, for work that turns out to be long.

use std::io::{self, IsTerminal};
use std::sync::LazyLock;
use std::thread;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

/// Work that ends sooner shows no bar.
const DELAY: Duration = Duration::from_millis(300);

/// The process's one bar. It draws nothing unless it is started on a terminal.
static BAR: LazyLock<ProgressBar> = LazyLock::new(ProgressBar::hidden);

/// Shows the bar until it is stopped or dropped.
pub(super) struct Progress(());

impl Progress {
    pub(super) fn of_bytes(size: Option<u64>) -> Self {
        match size {
            Some(_) => Self::start(size, "{bar:40} {bytes} of {total_bytes}, {eta} left"),
            // Someone may be typing.
            None if io::stdin().is_terminal() => Self(()),
            None => Self::start(size, "{spinner} {bytes} read"),
        }
    }

    pub(super) fn of_matches(count: u64) -> Self {
        Self::start(Some(count), "{bar:40} {pos} of {len} matches, {eta} left")
    }

    fn start(length: Option<u64>, template: &str) -> Self {
        length.into_iter().for_each(|length| BAR.set_length(length));
        ProgressStyle::with_template(template)
            .into_iter()
            .for_each(|style| BAR.set_style(style));
        thread::spawn(|| {
            thread::sleep(DELAY);
            if !BAR.is_finished() {
                BAR.set_draw_target(ProgressDrawTarget::stderr());
            }
        });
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

/// Clears the bar while something is printed.
pub(super) fn suspend<T>(print: impl FnOnce() -> T) -> T {
    BAR.suspend(print)
}
