//! The end of a run: closing the programs, the records, the report, and the wait for saving.

use std::io::{self, Write};
use std::mem;
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow};
use tokio_util::sync::CancellationToken;

use super::plan::Output;
use super::{json, page, programs, report, status};
use crate::arena::{Contestant, Exiting, Lineup, Recorder, Report, Role, shrink};
use crate::cli::signals::Signals;
use crate::cli::{render, text};

/// What the matches have left.
pub(super) struct Played {
    pub(super) report: Report,
    /// What ended them, if an error did.
    pub(super) error: Option<anyhow::Error>,
    pub(super) recorder: Option<Recorder>,
}

/// What is left to do once the programs have been closed.
pub(super) struct Finish<'a> {
    lineup: &'a Lineup,
    /// The programs, until they have been waited for.
    exiting: Vec<Exiting<'a>>,
    /// Cancelled by a second signal, or by one that comes during a wait for saving or a search.
    kill: CancellationToken,
    signals: &'a mut Signals,
    /// Whether an error has been printed that must fail the run.
    has_failed: bool,
}

impl<'a> Finish<'a> {
    pub(super) async fn close(lineup: &'a Lineup, signals: &'a mut Signals) -> Result<Self> {
        let (hurry, kill) = (CancellationToken::new(), CancellationToken::new());
        if signals.count() > 0 {
            hurry.cancel();
        }
        let exiting = signals.run(&hurry, programs::close(lineup, &hurry)).await?;
        if signals.count() > 1 {
            kill.cancel();
        }
        Ok(Self {
            lineup,
            exiting,
            kill,
            signals,
            has_failed: false,
        })
    }

    /// Prints the report as early as it can be, since a program may take a minute to save its state.
    pub(super) async fn report(
        mut self,
        played: Played,
        output: &Output,
        first_unused_match: u64,
    ) -> Result<ExitCode> {
        let Played {
            mut report,
            error,
            mut recorder,
        } = played;
        if let Some(error) = error {
            self.fail(error);
        }
        // The search starts each bot anew, which should find the state that it has saved.
        if output.shrinks && self.signals.count() == 0 {
            self.wait_for_programs().await?;
        }
        self.remove_void_records(&mut recorder);
        let were_void = self.voids();
        report.finish();
        if output.shrinks && self.signals.count() == 0 {
            let searches = shrink_mistakes(&mut report, first_unused_match, &self.kill);
            self.signals.run(&self.kill, searches).await?;
        }
        print(&report, output).unwrap_or_else(|error| self.fail(error));
        let status = status::of(&report, output.max_points_lost);

        self.wait_for_programs().await?;
        for (bot, was_void) in self.lineup.bots.iter().zip(were_void) {
            if let Some((culprit, _)) = self.lineup.what_voids(bot).filter(|_| !was_void) {
                self.fail(anyhow!(
                    "the figures of {} do not count, because the {culprit} gave an extra answer after the report was printed",
                    bot.name
                ));
            }
        }
        self.remove_void_records(&mut recorder);
        Ok(if self.has_failed {
            ExitCode::FAILURE
        } else {
            status
        })
    }

    pub(super) async fn wait_for_programs(&mut self) -> Result<()> {
        let waiting = programs::wait(self.lineup, mem::take(&mut self.exiting), &self.kill);
        self.signals.run(&self.kill, waiting).await
    }

    /// Prints an error that must not cost the user the report, or a program its time to save.
    fn fail(&mut self, error: anyhow::Error) {
        text::report_error(format!("{error:#}")).ok();
        self.has_failed = true;
    }

    /// Whether each bot has been left with no result.
    fn voids(&self) -> Vec<bool> {
        let is_void = |bot: &Contestant| self.lineup.what_voids(bot).is_some();
        self.lineup.bots.iter().map(is_void).collect()
    }

    fn remove_void_records(&mut self, recorder: &mut Option<Recorder>) {
        match recorder.take().map(|it| it.without(&self.voids())) {
            Some(Ok(left)) => *recorder = left,
            Some(Err(error)) => self.fail(error),
            None => {}
        }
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
