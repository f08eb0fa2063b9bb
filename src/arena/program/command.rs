//! The command that starts a user's program, and the usual mistakes in one.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use tokio::process::Command;

/// How much of a script's first line is looked at. No system reads more of it than this.
const MAX_SHEBANG_BYTES: u64 = 512;

/// How to start a user's program.
#[derive(Clone, Debug)]
pub(crate) struct CommandLine {
    /// The command as the user gave it.
    pub(crate) text: String,
    name: String,
    arguments: Vec<String>,
    /// What each line of its standard error is marked with, if other programs run beside it.
    pub(crate) label: Option<String>,
    /// Shows the user one line of its standard error.
    show_stderr: fn(&str),
}

impl CommandLine {
    /// Splits `command` as a Unix shell does, or as Windows programs do, where `\` divides a path.
    pub(crate) fn new(command: &str, show_stderr: fn(&str)) -> Result<Self> {
        #[cfg(windows)]
        let mut words = winsplit::split(command);
        #[cfg(not(windows))]
        let mut words = shlex::split(command)
            .ok_or_else(|| anyhow!("the command has a quote that is never closed"))?;
        ensure!(!words.is_empty(), "the command is empty");
        Ok(Self {
            text: command.into(),
            name: words.remove(0),
            arguments: words,
            label: None,
            show_stderr,
        })
    }

    /// The same program, with the number of a copy in its label.
    pub(super) fn numbered(&self, copy: usize) -> Self {
        Self {
            label: self.label.as_ref().map(|label| format!("{label} {copy}")),
            ..self.clone()
        }
    }

    /// The same program, with its standard error hidden.
    pub(super) fn silenced(&self) -> Self {
        Self {
            show_stderr: |_| {},
            ..self.clone()
        }
    }

    /// A function that shows the user a line of the program's standard error.
    pub(super) fn stderr_relay(&self) -> impl Fn(&str) + Send + use<> {
        let (label, show) = (self.label.clone(), self.show_stderr);
        move |line| match &label {
            Some(label) => show(&format!("[{label}] {line}")),
            None => show(line),
        }
    }

    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.name);
        // The token is for the arena's server, and the program may be someone else's.
        command.args(&self.arguments).env_remove("COINROW_TOKEN");
        command
    }

    /// Says why the program could not be started. The system's own error often misleads.
    pub(super) fn cannot_start(&self, error: &io::Error) -> anyhow::Error {
        let cause = self.likely_mistake().or_else(|| self.explain(error));
        let cause = cause.unwrap_or_else(|| error.to_string());
        anyhow!("cannot start {}: {cause}", self.name)
    }

    /// A mistake in the command or its script that is likely to make the program fail at start-up.
    pub(super) fn likely_mistake(&self) -> Option<String> {
        let mut words = [&self.name].into_iter().chain(&self.arguments);
        if words.any(|word| word.starts_with("~/")) {
            return Some(
                "no shell runs the command, so ~ is not your home folder; write the whole path, or $HOME in double quotes".into(),
            );
        }
        self.shebang()?.ends_with('\r').then(|| {
            "the script has Windows line endings (CRLF), which spoil its #! line; save it with LF".into()
        })
    }

    fn explain(&self, error: &io::Error) -> Option<String> {
        let name = &self.name;
        let path = Path::new(name);
        let is_bare = path.components().count() == 1;
        match error.kind() {
            ErrorKind::NotFound if name.contains('=') => {
                Some("no shell runs the command, so put env before it to set a variable".into())
            }
            ErrorKind::NotFound if is_bare && path.is_file() => Some(format!(
                "it is not on the PATH; to run the file in this folder, write ./{name}"
            )),
            ErrorKind::NotFound => Some(format!(
                "its first line, {}, names an interpreter that does not exist",
                self.shebang()?
            )),
            ErrorKind::PermissionDenied if path.is_dir() => Some("it is a folder".into()),
            ErrorKind::PermissionDenied if path.is_file() => Some(format!(
                "it is not executable; run chmod +x {name}, or put its interpreter before it"
            )),
            _ if path.is_file() && self.shebang().is_none() => Some(format!(
                "{error}; a script needs a #! line, or its interpreter before it"
            )),
            _ => None,
        }
    }

    /// The first line of the program's file, if it starts with `#!`.
    fn shebang(&self) -> Option<String> {
        // Opening anything else, such as a named pipe, could wait for ever.
        let path = Some(Path::new(&self.name)).filter(|path| path.is_file())?;
        let mut start = BufReader::new(File::open(path).ok()?.take(MAX_SHEBANG_BYTES));
        let mut line = String::new();
        start.read_line(&mut line).ok()?;
        let line = line.trim_end_matches('\n');
        line.starts_with("#!").then(|| line.into())
    }
}
