//! Where the commands get their token.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use super::text;
use crate::net::Token;

/// The token in `file`, or else in `COINROW_TOKEN`. No flag takes it, since `ps` would show it.
pub(super) fn read(file: Option<&Path>) -> Result<Option<Token>> {
    let (text, source) = match (file, env::var_os("COINROW_TOKEN")) {
        (Some(path), _) => (text::read_file(path)?, path.display().to_string()),
        (None, Some(value)) => (value.to_string_lossy().into(), "COINROW_TOKEN".into()),
        (None, None) => return Ok(None),
    };
    Token::new(&text).map(Some).context(source)
}

/// A client's error, and where the token comes from if that is what the server refused.
pub(super) fn with_advice(message: &str, is_about_token: bool) -> String {
    match is_about_token {
        true => format!("{message}; coinrow reads the token from --token-file or COINROW_TOKEN"),
        false => message.into(),
    }
}
