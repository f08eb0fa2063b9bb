//! Each row's answer or error, as JSON or as text.

use std::fmt::{self, Display};
use std::io::{self, Write};

use serde_json::json;

use super::query::Echo;
use crate::analysis::Prediction;
use crate::cli::bulk::Output;
use crate::cli::render::prediction::{self, Layout};
use crate::cli::render::{self, Colour};
use crate::cli::text;
use crate::game::Position;
use crate::proto;

#[derive(Clone, Copy)]
pub(super) struct Printer {
    pub(super) is_json: bool,
    /// Whether rows come from a file, so that each answer is one line with its number.
    pub(super) is_from_file: bool,
    pub(super) colour: Colour,
}

impl Printer {
    pub(super) fn answer(
        self,
        output: &mut Output,
        echo: &Echo,
        position: &Position,
        prediction: &Prediction,
    ) -> io::Result<()> {
        output.count_row(false);
        let out = output.bytes();
        if self.is_json {
            start_json(out, echo)?;
            proto::write_json::append_prediction(out, position, prediction);
            return out.write_all(b"}\n");
        }
        let layout = Layout {
            is_one_line: self.is_from_file,
            tells_line: echo.tells_line,
            method: echo.method,
            colour: self.colour,
        };
        write!(out, "{}", self.place(echo))?;
        prediction::write(out, position, prediction, layout)
    }

    pub(super) fn error(self, output: &mut Output, echo: &Echo, problem: &str) -> io::Result<()> {
        output.count_row(true);
        if !self.is_json {
            output.error(format!("{}{problem}", self.place(echo)));
            return Ok(());
        }
        start_json(output.bytes(), echo)?;
        let error = json!({"line": echo.line, "message": text::printable(problem)});
        writeln!(output.bytes(), r#""error":{error}}}"#)
    }

    /// Such as "line 3: ", if the row came from a file.
    fn place(self, echo: &Echo) -> impl Display {
        fmt::from_fn(move |f| match &echo.id {
            _ if !self.is_from_file => Ok(()),
            None => write!(f, "line {}: ", echo.line),
            Some(id) => write!(f, "line {} (id {}): ", echo.line, text::printable(id)),
        })
    }
}

/// Opens a row's object with the keys that echo the row.
fn start_json(out: &mut Vec<u8>, echo: &Echo) -> io::Result<()> {
    out.push(b'{');
    if let Some(id) = &echo.id {
        render::json_member(out, "id", id)?;
    }
    if let Some(nums) = &echo.nums {
        render::json_member(out, "nums", nums)?;
    }
    Ok(())
}
