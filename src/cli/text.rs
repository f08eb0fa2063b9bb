//! Text on its way in from files, and out to standard error.

use std::error::Error;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Write};
use std::iter;
use std::path::Path;

use anyhow::{Context, Result};
use encoding_rs_io::DecodeReaderBytesBuilder;

use super::progress;
use super::render::{BAD, FAINT};

/// Reads `bytes` as UTF-8, or as their byte order mark says.
pub(super) fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes)
}

pub(super) fn read_file(path: &Path) -> Result<String> {
    let text = File::open(path).and_then(|file| io::read_to_string(decoded(file)));
    text.with_context(|| format!("cannot read {}", path.display()))
}

/// An error and its causes on one line, leaving out those that repeat.
pub(super) fn causes(error: &(dyn Error + 'static)) -> String {
    let mut line = error.to_string();
    for cause in iter::successors(error.source(), |&cause| cause.source()).map(ToString::to_string)
    {
        if !line.contains(&cause) {
            line = format!("{line}: {cause}");
        }
    }
    line
}

pub(super) fn report_error(message: impl Display) {
    report(format!("{BAD}error:{BAD:#} {}\n", printable(message)));
}

pub(super) fn report_note(message: impl Display) {
    report(format!("{FAINT}note:{FAINT:#} {}\n", printable(message)));
}

fn report(line: String) {
    progress::suspend(|| anstream::stderr().write_all(line.as_bytes())).ok();
}

/// Text from a file or a server, with whatever could steer a terminal spelled out.
pub(super) fn printable(text: impl Display) -> String {
    let spell = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    text.to_string().chars().map(spell).collect()
}
