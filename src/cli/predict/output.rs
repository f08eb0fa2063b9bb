//! Printing each row's answer as it comes, and progress until then.

use std::io::{self, IsTerminal, Read, Write};
use std::process::ExitCode;

use serde_json::json;

use super::Echo;
use crate::analysis::Prediction;
use crate::cli::progress::Progress;
use crate::cli::render::prediction::{self, Layout};
use crate::cli::{stdout, text};
use crate::game::Position;
use crate::proto;

/// Where answers go.
pub(super) struct Printer {
    out: Box<dyn Write>,
    is_terminal: bool,
    is_json: bool,
    /// The line of JSON that is being put together.
    line: Vec<u8>,
    /// Present when rows come from a file, so that each answer is one line with its number.
    progress: Option<Progress>,
    pub(super) rows: u64,
    failures: u64,
}

impl Printer {
    pub(super) fn new(is_json: bool, progress: Option<Progress>) -> Self {
        Self {
            out: stdout::open(is_json),
            is_terminal: io::stdout().is_terminal(),
            is_json,
            line: Vec::new(),
            progress,
            rows: 0,
            failures: 0,
        }
    }

    /// Lets reading `input` move the progress bar.
    pub(super) fn watch(&self, input: Box<dyn Read + Send>) -> Box<dyn Read + Send> {
        match &self.progress {
            Some(progress) => Box::new(progress.bar().wrap_read(input)),
            None => input,
        }
    }

    pub(super) fn answer(
        &mut self,
        echo: &Echo,
        position: &Position,
        prediction: &Prediction,
    ) -> io::Result<()> {
        self.start_row();
        if self.is_json {
            self.start_json(echo)?;
            proto::json::write_prediction(&mut self.line, position, prediction);
            self.end_json()?;
        } else {
            let layout = Layout {
                is_one_line: self.progress.is_some(),
                tells_line: echo.tells_line,
                method: echo.method,
            };
            let place = self.place(echo);
            write!(self.out, "{place}")?;
            prediction::write(&mut self.out, position, prediction, layout)?;
        }
        stdout::flush_if_overdue()
    }

    pub(super) fn error(&mut self, echo: &Echo, problem: &str) -> io::Result<()> {
        self.start_row();
        self.failures += 1;
        if self.is_json {
            self.start_json(echo)?;
            let error = json!({"line": echo.line, "message": text::printable(problem)});
            write!(self.line, r#""error":{error}"#)?;
            self.end_json()?;
            return stdout::flush_if_overdue();
        }
        text::report_error(self.place(echo) + problem)
    }

    /// Opens a row's object with the keys that echo the row.
    fn start_json(&mut self, echo: &Echo) -> io::Result<()> {
        self.line.clear();
        self.line.push(b'{');
        if let Some(id) = &echo.id {
            write!(self.line, r#""id":{id},"#)?;
        }
        if let Some(nums) = &echo.nums {
            self.line.extend(br#""nums":"#);
            serde_json::to_writer(&mut self.line, nums)?;
            self.line.push(b',');
        }
        Ok(())
    }

    fn end_json(&mut self) -> io::Result<()> {
        self.line.extend(b"}\n");
        self.out.write_all(&self.line)
    }

    fn start_row(&mut self) {
        self.rows += 1;
        // On a terminal, the answers show the progress from here on.
        if let Some(progress) = self.progress.as_ref().filter(|_| self.is_terminal) {
            progress.stop();
        }
    }

    /// Such as "line 3: ", if the row came from a file.
    fn place(&self, echo: &Echo) -> String {
        match (&self.progress, &echo.id) {
            (None, _) => String::new(),
            (Some(_), None) => format!("line {}: ", echo.line),
            (Some(_), Some(id)) => format!("line {} (id {}): ", echo.line, text::printable(id)),
        }
    }

    pub(super) fn finish(self) -> ExitCode {
        drop(self.progress);
        if self.failures == 0 {
            return ExitCode::SUCCESS;
        }
        if self.rows > 1 {
            text::report_error(format!("{} of {} rows failed", self.failures, self.rows)).ok();
        }
        ExitCode::FAILURE
    }
}
