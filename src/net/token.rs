//! The bearer token.

use std::fmt;

#[cfg(feature = "server")]
use subtle::ConstantTimeEq;

/// A secret that clients send as `authorization: Bearer <token>`. It never prints.
#[derive(Clone)]
pub struct Token(String);

/// Text that cannot be sent as a [`Token`].
#[derive(Clone, Copy, Debug, Eq, PartialEq, thiserror::Error)]
#[error("a token must be one word of printable ASCII")]
#[non_exhaustive]
pub struct BadToken;

impl Token {
    /// Takes `text`, less any space or line break around it, as the token.
    pub fn new(text: &str) -> Result<Self, BadToken> {
        let word = text.trim();
        if word.is_empty() || !word.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(BadToken);
        }
        Ok(Self(word.into()))
    }

    /// The value of the header that carries it.
    #[cfg(feature = "client")]
    pub(crate) fn header(&self) -> String {
        format!("Bearer {}", self.0)
    }

    /// Whether it is the token in `text`. The time that this takes reveals at most its length.
    #[cfg(feature = "server")]
    pub(crate) fn matches(&self, text: &str) -> bool {
        text.as_bytes().ct_eq(self.0.as_bytes()).into()
    }
}

impl fmt::Debug for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Token").finish_non_exhaustive()
    }
}
