//! The end of a run: closing the programs, the records, the report, and the wait for saving.

use std::io::{self, Write};
use std::mem;
use std::process::ExitCode;

use anyhow::{Context, Result};
use tokio_util::sync::CancellationToken;

use super::plan::Output;
use super::{json, page, programs, report, status};
use crate::arena::{Contestant, Exiting, Lineup, Recorder, Report, Role, shrink};
use crate::cli::signals::Signals;
use crate::cli::{render, text};

/// What is left to do once the programs have been closed.
pub(super) struct Finish<'a> {
    lineup: &'a Lineup,
    /// The programs, until they have been waited for.
    closed: Vec<Exiting<'a>>,
    /// Cancelled by a signal that comes after the matches.
    kill: CancellationToken,
    signals: &'a mut Signals,
}

impl<'a> Finish<'a> {
    pub(super) async fn close(lineup: &'a Lineup, signals: &'a mut Signals) -> Result<Self> {
        let kill = CancellationToken::new();
        let closed = signals.run(&kill, programs::close(lineup, &kill)).await?;
        Ok(Self {
            lineup,
            closed,
            kill,
            signals,
        })
    }

    /// Prints the report as early as it can be, since a program may take a minute to save its state.
    pub(super) async fn report(
        mut self,
        report: Result<Report>,
        mut recorder: Option<Recorder>,
        output: &Output,
        first_unused_match: u64,
    ) -> Result<ExitCode> {
        // The search starts each bot anew, which should find the state that it has saved.
        if output.shrinks && self.signals.exit_status().is_none() {
            self.wait_for_programs().await?;
        }
        let mut is_sound = self.remove_void_records(&mut recorder);
        let reported = self.voids();
        let status = async {
            let mut report = report?;
            report.finish();
            if output.shrinks && self.signals.exit_status().is_none() {
                let searches = shrink_mistakes(&mut report, first_unused_match, &self.kill);
                self.signals.run(&self.kill, searches).await?;
            }
            print(&report, output)?;
            anyhow::Ok(status::of(&report, output.max_points_lost))
        };
        let status = status.await;

        self.wait_for_programs().await?;
        for (bot, was_void) in self.lineup.bots.iter().zip(reported) {
            if let Some((culprit, _)) = self.lineup.what_voids(bot).filter(|_| !was_void) {
                let name = page::name(self.lineup, bot);
                text::report_error(format!(
                    "the {culprit} gave an extra answer after the report was printed, so the figures of {name} do not count"
                ))?;
                is_sound = false;
            }
        }
        is_sound &= self.remove_void_records(&mut recorder);
        status.map(|status| if is_sound { status } else { ExitCode::FAILURE })
    }

    pub(super) async fn wait_for_programs(&mut self) -> Result<()> {
        let waiting = programs::wait(self.lineup, mem::take(&mut self.closed), &self.kill);
        self.signals.run(&self.kill, waiting).await
    }

    /// Whether each bot has been left with no result.
    fn voids(&self) -> Vec<bool> {
        let is_void = |bot: &Contestant| self.lineup.what_voids(bot).is_some();
        self.lineup.bots.iter().map(is_void).collect()
    }

    /// Returns whether it succeeded. A failure must not cost the user the report.
    fn remove_void_records(&self, recorder: &mut Option<Recorder>) -> bool {
        match recorder.take().map(|it| it.without(&self.voids())) {
            Some(Ok(left)) => *recorder = left,
            Some(Err(error)) => {
                text::report_error(error).ok();
                return false;
            }
            None => {}
        }
        true
    }
}

/// Searches for each bot's smallest mistake, in matches whose numbers start at `first_number`.
async fn shrink_mistakes(report: &mut Report, first_number: u64, interrupt: &CancellationToken) {
    for standing in &mut report.standings {
        let bot = &report.lineup.bots[standing.bot];
        if let (Some(program), Some(start)) = (bot.program(), standing.smallest_mistake())
            && bot.role == Role::Bot
            && !interrupt.is_cancelled()
        {
            standing.shrunk = Some(shrink(program, start, first_number, interrupt).await);
            text::report_note(format!(
                "the search's own processes of {} were killed before the end of their input; anything that they wrote as they played, such as a log, stays",
                page::name(&report.lineup, bot)
            ));
        }
    }
}

/// Writes the report. A broken pipe is ignored, because a build may depend on the exit status.
fn print(report: &Report, output: &Output) -> Result<()> {
    let mut out = anstream::stdout();
    let written = match output.is_json {
        true => render::json(&mut out, &json::of(report)),
        false => {
            let mut page = page::Page::default();
            report::write(&mut page, report, output);
            out.write_all(page.0.as_bytes())
        }
    };
    match written.and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the report"),
    }
}
