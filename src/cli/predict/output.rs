//! Printing each row's answer as it comes, and progress until then.

use std::io::{self, IsTerminal, Read, Stdout, Write};
use std::process::ExitCode;

use anstream::AutoStream;
use serde_json::json;

use crate::cli::progress::Progress;
use crate::cli::render::prediction::{self, Question};
use crate::cli::{render, text};
use crate::wire::pb;

/// Where answers go.
pub(super) struct Output {
    out: AutoStream<Stdout>,
    is_terminal: bool,
    is_json: bool,
    /// Present when rows come from a file, so that each answer is one line with its number.
    progress: Option<Progress>,
    rows: u64,
    failures: u64,
}

impl Output {
    pub(super) fn for_arguments(is_json: bool) -> Self {
        Self {
            out: anstream::stdout(),
            is_terminal: io::stdout().is_terminal(),
            is_json,
            progress: None,
            rows: 0,
            failures: 0,
        }
    }

    pub(super) fn for_file(is_json: bool, size: Option<u64>) -> Self {
        Self {
            progress: Some(Progress::of_bytes(size)),
            ..Self::for_arguments(is_json)
        }
    }

    /// Lets reading `input` move the progress bar.
    pub(super) fn watch(&self, input: Box<dyn Read + Send>) -> Box<dyn Read + Send> {
        match &self.progress {
            Some(progress) => Box::new(progress.bar().wrap_read(input)),
            None => input,
        }
    }

    pub(super) fn write(
        &mut self,
        line: u64,
        question: Question,
        answer: Result<pb::PredictResponse, String>,
    ) -> io::Result<()> {
        self.rows += 1;
        self.failures += u64::from(answer.is_err());
        // On a terminal, the answers show the progress from here on.
        if let Some(progress) = self.progress.as_ref().filter(|_| self.is_terminal) {
            progress.stop();
        }
        match (answer, &self.progress) {
            (Ok(answer), _) if self.is_json => render::json(&mut self.out, &answer)?,
            (Err(message), _) if self.is_json => {
                let message = text::printable(message);
                render::json(
                    &mut self.out,
                    &json!({"error": {"line": line, "message": message}}),
                )?;
            }
            (Ok(answer), None) => prediction::write(&mut self.out, question, &answer, '\n')?,
            (Ok(answer), Some(_)) => {
                write!(self.out, "line {line}: ")?;
                prediction::write(&mut self.out, question, &answer, ' ')?;
            }
            (Err(message), None) => text::report_error(message),
            (Err(message), Some(_)) => text::report_error(format!("line {line}: {message}")),
        }
        Ok(())
    }

    pub(super) fn finish(self) -> ExitCode {
        drop(self.progress);
        if self.failures == 0 {
            return ExitCode::SUCCESS;
        }
        if self.rows > 1 {
            text::report_error(format!("{} of {} rows failed", self.failures, self.rows));
        }
        ExitCode::FAILURE
    }
}
