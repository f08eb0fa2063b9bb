//! Where the commands get their token.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

use super::text;
use crate::net::Token;

/// What is added to a server's refusal of the token.
pub(super) const ADVICE: &str = "; coinrow reads the token from --token-file or COINROW_TOKEN";

/// The token in `file`, or else in `COINROW_TOKEN`. No flag takes it, since `ps` would show it.
pub(super) fn read(file: Option<&Path>) -> Result<Option<Token>> {
    let (text, source) = match (file, env::var_os("COINROW_TOKEN")) {
        (Some(path), _) => (text::read_file(path)?, path.display().to_string()),
        (None, Some(value)) => (value.to_string_lossy().into(), "COINROW_TOKEN".into()),
        (None, None) => return Ok(None),
    };
    Token::new(&text).map(Some).context(source)
}
