//! Ctrl-C and SIGTERM, for the commands that wind down when they get one.

use std::io;
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::sync::mpsc;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

/// How long work that a signal has told to stop may go on after a second signal.
const LAST_WAIT: Duration = Duration::from_secs(2);

/// The exit status after Ctrl-C, which is the one that shells use.
pub(super) const INTERRUPTED: u8 = 130;

/// The exit status after SIGTERM.
#[cfg(unix)]
const TERMINATED: u8 = 143;

/// The signals that have come since it was made.
pub(super) struct Signals {
    statuses: mpsc::UnboundedReceiver<u8>,
    last: Option<u8>,
    count: usize,
}

impl Signals {
    pub(super) fn watch() -> io::Result<Self> {
        #[cfg(unix)]
        let sources = {
            use tokio::signal::unix::{SignalKind, signal};
            [
                (signal(SignalKind::interrupt())?, INTERRUPTED),
                (signal(SignalKind::terminate())?, TERMINATED),
            ]
        };
        #[cfg(windows)]
        let sources = [(tokio::signal::windows::ctrl_c()?, INTERRUPTED)];

        let (sender, statuses) = mpsc::unbounded_channel();
        for (mut source, status) in sources {
            let sender = sender.clone();
            tokio::spawn(async move {
                while source.recv().await.is_some() {
                    sender.send(status).ok();
                }
            });
        }
        Ok(Self {
            statuses,
            last: None,
            count: 0,
        })
    }

    /// Waits for the next signal.
    pub(super) async fn next(&mut self) {
        self.last = self.statuses.recv().await;
        self.count += 1;
    }

    /// How many signals have come.
    pub(super) fn count(&mut self) -> usize {
        while let Ok(status) = self.statuses.try_recv() {
            self.last = Some(status);
            self.count += 1;
        }
        self.count
    }

    /// Runs `work`, and cancels `stop` at a signal. Work can be stuck, as on a pipe that nobody reads,
    /// so a second signal ends the wait for it.
    pub(super) async fn run<T>(
        &mut self,
        stop: &CancellationToken,
        work: impl Future<Output = T>,
    ) -> Result<T> {
        let signalled_twice = async {
            self.next().await;
            stop.cancel();
            self.next().await;
            sleep(LAST_WAIT).await;
        };
        tokio::select! {
            output = work => Ok(output),
            () = signalled_twice => bail!("the run was stopped with no report"),
        }
    }

    /// The exit status that a signal calls for, if one has come.
    pub(super) fn exit_status(&mut self) -> Option<u8> {
        self.count();
        self.last
    }
}
