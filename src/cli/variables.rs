//! Errors in the environment variables that stand in for flags.

use std::env;

use clap::error::{ContextKind, ErrorKind};
use clap::{Command, Error};

/// Names the variable in an error about a value that came from one, since clap names only the flag.
pub(super) fn blame_variable(error: Error, command: &Command) -> Error {
    let context = |kind: ContextKind| error.get(kind).map(ToString::to_string);
    let (Some(flag), Some(value)) = (
        context(ContextKind::InvalidArg),
        context(ContextKind::InvalidValue),
    ) else {
        return error;
    };
    let arguments = command.get_subcommands().flat_map(Command::get_arguments);
    let variable = arguments
        .filter(|argument| argument.get_env().is_some() && argument.to_string() == flag)
        .filter_map(|argument| argument.get_env())
        .find(|name| env::var_os(name).is_some_and(|set| set == *value));
    let Some(name) = variable.map(|name| name.display()) else {
        return error;
    };
    let message = if value.is_empty() {
        format!("{name} is empty; give it a value, or unset it\n")
    } else {
        let usual = error.to_string();
        let problem = usual.trim_start_matches("error: ");
        format!("{name}: {problem}")
    };
    Error::raw(ErrorKind::InvalidValue, message).with_cmd(command)
}
