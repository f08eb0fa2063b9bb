//! Printing each row's answer as it comes, and progress until then.

use std::io::{self, IsTerminal, Read, Stdout, Write};
use std::process::ExitCode;

use anstream::AutoStream;
use serde::Serialize;
use serde_json::{Value, json};

use crate::cli::progress::Progress;
use crate::cli::render::prediction::{self, Question};
use crate::cli::{render, text};
use crate::proto::pb;

/// A row to solve, or one that could not be read.
pub(super) struct Job {
    pub(super) echo: Echo,
    pub(super) request: Result<pb::PredictRequest, String>,
}

/// What is printed of a row beside its answer. In JSON, that is the fields that are not skipped.
#[derive(Serialize)]
pub(super) struct Echo {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) id: Option<Box<Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) nums: Option<Vec<i64>>,
    #[serde(skip)]
    pub(super) line: u64,
    #[serde(skip)]
    pub(super) question: Question,
}

/// The keys of two JSON objects, as one object.
#[derive(Serialize)]
struct Merged<'a, T> {
    #[serde(flatten)]
    echo: &'a Echo,
    #[serde(flatten)]
    answer: T,
}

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
        echo: &Echo,
        answer: Result<pb::PredictResponse, String>,
    ) -> io::Result<()> {
        self.rows += 1;
        self.failures += u64::from(answer.is_err());
        // On a terminal, the answers show the progress from here on.
        if let Some(progress) = self.progress.as_ref().filter(|_| self.is_terminal) {
            progress.stop();
        }
        let (out, line) = (&mut self.out, echo.line);
        let place = match (&self.progress, echo.id.as_deref()) {
            (None, _) => String::new(),
            (Some(_), None) => format!("line {line}: "),
            (Some(_), Some(id)) => format!("line {line} (id {}): ", text::printable(id)),
        };
        match answer {
            Ok(answer) if self.is_json => render::json(out, &Merged { echo, answer }),
            Err(message) if self.is_json => {
                let answer = json!({"error": {"line": line, "message": text::printable(message)}});
                render::json(out, &Merged { echo, answer })
            }
            Ok(answer) => {
                write!(out, "{place}")?;
                prediction::write(out, &echo.question, &answer, self.progress.is_some())
            }
            Err(message) => text::report_error(place + &message),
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
