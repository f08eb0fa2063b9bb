//! Parsing a list of client names and their tokens.

use std::collections::HashMap;
use std::str::FromStr;

use crate::net::Token;

const MAX_NAME_LENGTH: usize = 64;

/// Bearer tokens, each with the name of its client. Calls under one name share one client's memory
/// and CPU time, however many connections they come on.
///
/// It is parsed from text with a name and a token on each line. A name may have several tokens.
/// Text with no such line admits nobody. The default is no list at all, which requires no token.
///
/// ```
/// let clients: coinrow::server::NamedTokens = "# Our bots\nred 8c1f07\nblue 52e9ab".parse()?;
/// # Ok::<(), coinrow::server::BadNamedTokens>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct NamedTokens(pub(super) Option<Vec<(String, Token)>>);

/// Why a list of [`NamedTokens`] cannot be used. It never quotes a token.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("{0}")]
pub struct BadNamedTokens(String);

impl NamedTokens {
    /// Refuses a shared token that is also in the list, since it would outlast its name's removal.
    pub(crate) fn check_against(&self, shared: Option<&Token>) -> Result<(), BadNamedTokens> {
        let shared = shared.map(Token::digest);
        let mut listed = self.0.iter().flatten();
        match listed.find(|(_, token)| Some(token.digest()) == shared) {
            Some((name, _)) => Err(BadNamedTokens(format!(
                "the shared token is also the token of {name}, so removing {name} would not revoke it"
            ))),
            None => Ok(()),
        }
    }
}

impl FromStr for NamedTokens {
    type Err = BadNamedTokens;

    fn from_str(text: &str) -> Result<Self, BadNamedTokens> {
        let mut tokens = Vec::new();
        let mut lines_by_token = HashMap::new();
        for (number, line) in (1_u64..).zip(text.replace("\r\n", "\n").split(['\n', '\r'])) {
            let fail = |problem: &str| BadNamedTokens(format!("line {number}: {problem}"));
            let words = line
                .split_whitespace()
                .take_while(|word| !word.starts_with('#'));
            let (name, token) = match words.collect::<Vec<_>>()[..] {
                [] => continue,
                [name, token] => (name, token),
                _ => return Err(fail("write a name and a token, with a space between them")),
            };
            check(name, token).map_err(fail)?;
            if let Some(earlier) = lines_by_token.insert(token.to_owned(), number) {
                return Err(fail(&format!("this token is on line {earlier} too")));
            }
            let token = Token::new(token).map_err(|error| fail(&error.to_string()))?;
            tokens.push((name.to_owned(), token));
        }
        Ok(Self(Some(tokens)))
    }
}

/// Refuses a name that logs could not show plainly, and a token that is probably not meant as one.
fn check(name: &str, token: &str) -> Result<(), &'static str> {
    let is_plain = |c: char| c.is_alphanumeric() || "._-@/".contains(c);
    if !name.chars().all(is_plain) || name.chars().count() > MAX_NAME_LENGTH {
        Err("a name is up to 64 letters, digits and the signs . _ - @ /")
    } else if ["token", "tokens", "secret"].contains(&token.to_lowercase().as_str()) {
        Err("this looks like a header; remove it, or start it with #")
    } else if token.starts_with(['"', '\'']) {
        Err("write the token without quotes")
    } else {
        Ok(())
    }
}
