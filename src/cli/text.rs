//! Reading text files, and writing messages to standard error.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::render::{BAD, FAINT};
use super::{progress, stdout};
use crate::rows::decoded;

/// The text of the PEM file that a flag names, if the flag was given.
pub(super) fn read_pem(path: Option<&Path>) -> Result<Option<String>> {
    let Some(path) = path else {
        return Ok(None);
    };
    let contents = fs::read(path).with_context(|| cannot_read(path))?;
    // DER starts with the tag of a sequence, and is not text.
    ensure!(
        contents.first() != Some(&0x30) || contents.is_ascii(),
        "{} is in binary DER form, and PEM is needed; convert a certificate with `openssl x509 \
         -inform der`, a key with `openssl pkey -inform der`, or a bundle with `openssl pkcs12`",
        path.display()
    );
    let text = io::read_to_string(decoded(&contents[..]));
    text.map(Some).with_context(|| cannot_read(path))
}

pub(super) fn read_file(path: &Path) -> Result<String> {
    let text = File::open(path).and_then(|file| io::read_to_string(decoded(file)));
    text.with_context(|| cannot_read(path))
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read {}", path.display())
}

/// Prints an error. It fails if standard error is closed, so that an endless command can stop.
pub(super) fn report_error(message: impl Display) -> io::Result<()> {
    // This is not passed on as a broken pipe, which would count as success.
    report(format!("{BAD}error:{BAD:#} {}\n", printable(message))).map_err(io::Error::other)
}

pub(super) fn report_note(message: impl Display) {
    report(format!("{FAINT}note:{FAINT:#} {}\n", printable(message))).ok();
}

/// Shows a line of a bot's standard error.
pub(super) fn relay(line: &str) {
    report(printable(line) + "\n").ok();
}

fn report(line: String) -> io::Result<()> {
    // An error here is ignored, because writing the next answer will fail too.
    stdout::flush().ok();
    progress::suspend(|| anstream::stderr().write_all(line.as_bytes()))
}

/// Text from a file or a server, with control characters escaped so that it is safe to print.
pub(super) fn printable(text: impl Display) -> String {
    let spell = |c: char| match c {
        '"' | '\'' | '\\' => c.to_string(),
        _ => c.escape_debug().to_string(),
    };
    text.to_string().chars().map(spell).collect()
}
